//===- FmtOps.h - Ops of the fmt dialect ------------------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_FMTOPS_H
#define FMT_MLIR_DIALECT_FMTOPS_H

#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "fmt-mlir/Dialect/FmtInterfaces.h.inc"

#define GET_OP_CLASSES
#include "fmt-mlir/Dialect/FmtOps.h.inc"

namespace mlir::fmt {

/// The row that `op` counts in, if it is a site or a fmt.tally.
std::optional<uint64_t> getSiteOf(Operation *op);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_FMTOPS_H
