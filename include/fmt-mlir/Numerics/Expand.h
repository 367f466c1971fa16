//===- Expand.h - Steps that are also functions -----------------*- C++ -*-===//

#ifndef FMT_MLIR_NUMERICS_EXPAND_H
#define FMT_MLIR_NUMERICS_EXPAND_H

#include "fmt-mlir/Dialect/Casts.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::fmt {

/// Loads the dialects that the functions below emit.
void getExpansionDialects(DialectRegistry &registry);

/// The zero of an integer, a float or a `!fmt.float`. It is no site.
Value createZero(OpBuilder &builder, Location loc, Type element);

/// Fills each tensor.empty with zeros for the ops that can see its elements,
/// and makes ub.poison zero.
void zeroUnwrittenElements(ModuleOp module);

/// Makes JAX's contractions and long sums of builtin floats narrower than f32
/// accumulate in f32.
void widenSums(ModuleOp module);

/// Moves all arithmetic on tensors into the bodies of linalg.generic ops, and
/// makes contractions use fma.
LogicalResult moveArithmeticIntoBodies(ModuleOp module);

/// The same for one op, which this may replace.
LogicalResult moveIntoBody(RewriterBase &rewriter, Operation *op);

/// Emits an error at the first op that still computes on whole tensors.
LogicalResult verifyArithmeticIsScalar(ModuleOp module);

/// Rewrites `affine` ops with `arith` and `scf`.
LogicalResult lowerAffineOps(Operation *root);

/// Replaces `!fmt.float` by its carrier type, and all ops of the dialect by
/// `arith`, fmt.round and fmt.tally. Needs moveArithmeticIntoBodies first.
LogicalResult expandToCarriers(ModuleOp module);

/// Emits an error at the first rounding that is no fmt.round on a scalar.
LogicalResult verifyRoundsScalars(Operation *root);

} // namespace mlir::fmt

#endif // FMT_MLIR_NUMERICS_EXPAND_H
