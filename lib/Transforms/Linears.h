//===- Linears.h - The products of linear layers ----------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_LINEARS_H
#define FMT_MLIR_LIB_TRANSFORMS_LINEARS_H

#include "ModelOps.h"
#include "Roles.h"

namespace mlir::fmt {

/// Sets `info.product`, `info.weight` and `roles` of the ops that are products
/// of a linear layer. An exporter may have set `info.weight` already.
void findLinears(MutableArrayRef<ModelOp> ops, const Roles &roles);

/// Makes a product of two matrices of `op`, so that blocks run through all of
/// its tokens or features. If this gives true, `op` is gone.
bool flattenProduct(Operation *op);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_LINEARS_H
