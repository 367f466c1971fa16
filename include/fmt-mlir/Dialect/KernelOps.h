//===- KernelOps.h - The ops of the back ends -------------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_KERNELOPS_H
#define FMT_MLIR_DIALECT_KERNELOPS_H

#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

#define GET_OP_CLASSES
#include "fmt-mlir/Dialect/KernelOps.h.inc"

#endif // FMT_MLIR_DIALECT_KERNELOPS_H
