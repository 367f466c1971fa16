//===- ModuleInfo.h - What a module says about itself -----------*- C++ -*-===//
//
// The entry function and the table of sites. Both are recorded in builtin
// attributes, so they survive lowering and tools that lack the dialect.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_MODULEINFO_H
#define FMT_MLIR_DIALECT_MODULEINFO_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Module attribute: the name of the entry function, where the user chose one.
inline constexpr llvm::StringLiteral kEntryAttrName = "fmt.entry";

/// Module attribute: an array with one dictionary for each site, in the order
/// of their numbers.
inline constexpr llvm::StringLiteral kSitesAttrName = "fmt.sites";

/// Module attribute: the names of the results that fmt-lower added.
inline constexpr llvm::StringLiteral kAddedResultsAttrName =
    "fmt.added_results";

/// Argument or result attribute: the signless integers were unsigned.
inline constexpr llvm::StringLiteral kUnsignedAttrName = "fmt.unsigned";

/// Argument attribute: `weight`, `activation` or `gradient`.
inline constexpr llvm::StringLiteral kOperandRoleAttrName = "fmt.operand_role";

/// Attribute of an argument that has a proxy type: the float type in which its
/// values arrive, instead of the carrier.
inline constexpr llvm::StringLiteral kArrivesAttrName = "fmt.arrives";

/// Unit attribute of a module whose exporter kept Python's numbers out of the
/// proxy types, so that none has overflowed there.
inline constexpr llvm::StringLiteral kWideLiteralsAttrName =
    "fmt.wide_literals";

/// Module attribute: an array with one dictionary for each row of counters that
/// fmt-watch added after the sites'.
inline constexpr llvm::StringLiteral kWatchesAttrName = "fmt.watches";

/// Attributes of an `scf.for` that stands for one op, with the loops inside it.
/// The op is a reduction, or it only moves and chooses values.
inline constexpr llvm::StringLiteral kReductionAttrName = "fmt.reduction";
inline constexpr llvm::StringLiteral kMoveAttrName = "fmt.move";

/// Attribute of such a reduction that is one of JAX's cumulative ops: the
/// length of the dimension that it runs along.
inline constexpr llvm::StringLiteral kScanAttrName = "fmt.scan";

/// Attribute of an elementwise linalg op whose body evaluates one function,
/// such as lgamma. Its steps are not the model's, so only its result is
/// rounded.
inline constexpr llvm::StringLiteral kFunctionAttrName = "fmt.function";

/// Unit attribute of a model's cast from float to integer. Where `arith` leaves
/// the result undefined, fmt-to-cpu does as JAX: it saturates, and NaN gives 0.
inline constexpr llvm::StringLiteral kSaturatesAttrName = "fmt.saturates";

/// Unit attribute of a fmt.quantize that only changes the type of its input,
/// which is a value of the format, or an infinite or NaN constant. A
/// fmt.bitcast that has it keeps the sign and the payload of a NaN.
inline constexpr llvm::StringLiteral kExactAttrName = "fmt.exact";

/// The function that `fmt.entry` names, else `main`, else the only public
/// function. Emits an error if there is none.
FailureOr<func::FuncOp> getEntryFunction(ModuleOp module);

/// Whether JAX wrote the module. Where `arith` and `linalg` differ from XLA,
/// its ops mean what XLA makes of them.
bool isFromJax(ModuleOp module);

/// The number of sites, which is 0 before fmt-instrument.
int64_t getNumSites(ModuleOp module);

/// The rows of counters: one for each site, and then those of fmt-watch.
int64_t getNumCounterRows(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_MODULEINFO_H
