//===- EntrySignature.h - The ports of a module's entry ---------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_DRIVER_ENTRYSIGNATURE_H
#define FMT_MLIR_LIB_DRIVER_ENTRYSIGNATURE_H

#include "fmt-mlir/Artifact/Signature.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Fills an empty `signature` from the entry function of a module that is not
/// yet imported, and so still has its unsigned types.
LogicalResult readSignature(ModuleOp module, Signature &signature);

/// Updates the types of `signature` after a pass has changed them.
LogicalResult readTypes(func::FuncOp entry, Signature &signature);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_DRIVER_ENTRYSIGNATURE_H
