//===- Scalars.h - Rewrites the scalar operations in a model op -*- C++ -*-===//
//
// An op is rewritten in three steps: its scalar operations are told their
// formats, while their types still show the proxies; the proxies in it become
// builtin types; and the operations become ops that round once.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_SCALARS_H
#define FMT_MLIR_LIB_TRANSFORMS_SCALARS_H

#include "SiteBuilder.h"

namespace mlir::fmt {

/// Asks for the float results of `op` to be rounded once to `format`, or, if
/// that is null, to be computed in their own type.
void setTarget(Operation *op, FormatAttr format, StringRef role);
bool hasTarget(Operation *op);

/// Whether `root` or an op in it has a target.
bool holdsTarget(Operation *root);

/// Whether `root` is or holds an arith or math op on a `!fmt.float`, which is
/// what a proxy's replacement leaves.
bool computesOnProxy(Operation *root);

/// Gives each scalar operation in `root` the format `compute`, or else that of
/// its type.
void setComputeTargets(Operation *root, FormatAttr compute);

/// Lets the operations in `root` compute in their own types again.
void clearComputeTargets(Operation *root);

/// Makes `root` work on the types that `widen` gives for element types, and
/// converts what it reads. Its users are left with results of the wrong type.
void widenTypes(SiteBuilder &rounder, Operation *root,
                function_ref<Type(Type)> widen);

/// Rewrites the operations in `root` that have a target. `results` are those of
/// `root`, and are updated if `root` itself is replaced.
LogicalResult rewriteScalars(SiteBuilder &rounder, Operation *root,
                             SmallVectorImpl<Value> &results);

/// Lets each arithmetic op of the dialect see which formats its operands have.
void exposeOperandFormats(Operation *root);

/// The format of a value that is not known to be rounded: that of its type
/// before any widening.
FormatAttr getNativeFormat(Value value);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_SCALARS_H
