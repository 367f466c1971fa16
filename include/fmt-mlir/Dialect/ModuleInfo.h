//===- ModuleInfo.h - What a module says about itself -----------*- C++ -*-===//
//
// The entry function and the table of sites. Both are recorded in builtin
// attributes, so they survive lowering and tools that lack the dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_MODULEINFO_H
#define FMT_MLIR_DIALECT_MODULEINFO_H

#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// The function that `fmt.entry` names, else `main`, else the only public
/// function. Emits an error if there is none.
FailureOr<func::FuncOp> getEntryFunction(ModuleOp module);

/// The entry function, if it is one block, as the back ends need. Emits an
/// error otherwise.
FailureOr<func::FuncOp> getStraightEntry(ModuleOp module);

/// Whether JAX wrote the module. Where `arith` and `linalg` differ from XLA,
/// its ops mean what XLA makes of them.
bool isFromJax(ModuleOp module);

/// The number of sites, which is 0 before fmt-instrument.
int64_t getNumSites(ModuleOp module);

/// The rows of counters: one for each site, and then those of fmt-watch.
int64_t getNumCounterRows(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_MODULEINFO_H
