//===- ObjectCode.h - From LLVM IR to object files --------------*- C++ -*-===//

#ifndef FMT_MLIR_JIT_OBJECTCODE_H
#define FMT_MLIR_JIT_OBJECTCODE_H

#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::fmt {

/// A CPU of this machine's architecture.
struct Cpu {
  std::string name;
  /// The features that code for it may use, as LLVM spells them.
  std::vector<std::string> features;

  /// Looks up one of LLVM's names, or `host`.
  static llvm::Expected<Cpu> get(llvm::StringRef name);

  /// Fails if this machine lacks one of the features.
  llvm::Error checkRunsHere() const;
};

/// Position-independent object files that link with each other, the runtime
/// library and libm.
struct ObjectCode {
  Cpu cpu;
  std::vector<std::string> objects;
};

/// Splits `module`, and optimises and compiles the parts on `threads` threads;
/// 0 means one for each core. The module must be vectorised already: nothing
/// here vectorises, unrolls, or fuses a multiplication with an addition.
llvm::Expected<ObjectCode> compileToObjects(llvm::Module &module,
                                            const Cpu &cpu, unsigned threads);

/// As compileToObjects, but gives one object, whose only global symbol is the
/// module's `fmt_model` under the name `symbol`.
llvm::Expected<ObjectCode>
compileForLinker(llvm::Module &module, const Cpu &cpu, llvm::StringRef symbol);

/// Makes LLVM's back end for this machine available. Any thread may call this.
void initializeNativeTarget();

} // namespace mlir::fmt

#endif // FMT_MLIR_JIT_OBJECTCODE_H
