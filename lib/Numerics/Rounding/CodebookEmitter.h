//===- CodebookEmitter.h - Codebooks as arith ops ---------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_NUMERICS_ROUNDING_CODEBOOKEMITTER_H
#define FMT_MLIR_LIB_NUMERICS_ROUNDING_CODEBOOKEMITTER_H

#include "fmt-mlir/Numerics/Emitters.h"

namespace mlir::fmt {

/// What emitRounding, emitEncode and emitDecode do for a spec with a codebook.
/// Its values are f32, and its codes i32.
EmittedRounding emitCodebookRounding(const FloatSpec &spec, Expr x,
                                     Expr random);
Expr emitCodebookEncode(const Codebook &book, Expr value);
Expr emitCodebookDecode(const Codebook &book, Expr code);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_NUMERICS_ROUNDING_CODEBOOKEMITTER_H
