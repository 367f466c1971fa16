//===- CompiledProgram.h - A model as machine code --------------*- C++ -*-===//

#ifndef FMT_MLIR_ARTIFACT_COMPILEDPROGRAM_H
#define FMT_MLIR_ARTIFACT_COMPILEDPROGRAM_H

#include "fmt-mlir/Artifact/Signature.h"
#include "fmt-mlir/Format/BlockFormat.h"
#include "fmt-mlir/Format/SiteInfo.h"
#include "fmt-mlir/Format/Watch.h"
#include "fmt-mlir/Jit/ObjectCode.h"
#include "fmt-mlir/Policy/Choice.h"
#include "fmt-mlir/Policy/History.h"
#include "fmt-mlir/Support/DiagnosticRecord.h"

namespace mlir::fmt {

/// What a program says about itself, apart from its code.
struct ProgramInfo {
  /// The name of the model's file.
  std::string name;
  Signature signature;
  std::vector<SiteInfo> sites;
  /// Every format that the program rounds to. Their names differ.
  std::vector<AnyFormat> formats;
  /// What the compiler had to say, each as `file:line:column: warning: text`.
  std::vector<std::string> warnings;
  /// The rows of counters after those of the sites.
  Watch watch = Watch::None;
  std::vector<WatchInfo> watches = {};
  /// The `warnings` as data.
  std::vector<DiagnosticRecord> diagnostics = {};
  /// Whether the last argument is the layout of every format.
  bool variesLayout = false;
  /// What each element of the last argument decides, if that makes choices.
  std::optional<std::vector<ChoicePoint>> choices = {};
  /// If there are any, the last argument and the last result are theirs.
  std::vector<HistoryInfo> histories = {};
  /// The positions of the arguments that Program::freeze takes as they are.
  std::vector<uint64_t> frozen = {};
};

/// The kernels of a program for a GPU.
struct DeviceCode {
  std::string ptx;
  /// Those of the mark `fmt.failures`.
  std::vector<std::string> failures;
  /// The GPU for the calls whose tensors are on the host.
  unsigned gpu = 0;
};

/// All that it takes to run a model and to report on it, without MLIR.
struct CompiledProgram {
  ProgramInfo info;
  ObjectCode code;
  /// With this, `code` only launches kernels.
  std::optional<DeviceCode> device = {};
  /// Takes the same arguments. `code` takes its results after those.
  std::optional<ObjectCode> preparation = {};

  void serialize(llvm::raw_ostream &os) const;

  /// Reads what serialize wrote. A checksum makes damage an error. The blob
  /// holds machine code, so it deserves the trust that a shared library does.
  static llvm::Expected<CompiledProgram> deserialize(llvm::StringRef blob);
};

} // namespace mlir::fmt

#endif // FMT_MLIR_ARTIFACT_COMPILEDPROGRAM_H
