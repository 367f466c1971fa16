//===- Scope.h - What the name of an op says --------------------*- C++ -*-===//

#ifndef FMT_MLIR_FORMAT_SCOPE_H
#define FMT_MLIR_FORMAT_SCOPE_H

#include "fmt-mlir/Format/FloatSpec.h"
#include <string>

namespace mlir::fmt {

enum class Direction : uint8_t { Forward, Backward };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Direction);

/// The part of a model that an op or a tensor belongs to.
struct Scope {
  /// The path of its module, such as `blocks.0.attn` or `block0/attn`. It is
  /// empty at the top level.
  std::string module;
  /// What a checkpoint computes again is forward.
  Direction pass = Direction::Forward;

  /// Reads PyTorch's `backward/blocks.0.attn/mm`, JAX's
  /// `jit(loss)/transpose(jvp(block0))/attn/dot_general`, or `layer/mul`.
  static Scope ofOp(llvm::StringRef name);

  /// Reads `blocks.0.attn.weight`, `blocks.0.attn.weight.grad` or
  /// `params['block0']['attn']['w']`.
  static Scope ofTensor(llvm::StringRef name);
};

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_SCOPE_H
