//===- Dialects.h - The dialects that passes emit ---------------*- C++ -*-===//
//
// Declares those that Dialects.td lists.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_DIALECTS_H
#define FMT_MLIR_DIALECT_DIALECTS_H

#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#endif // FMT_MLIR_DIALECT_DIALECTS_H
