//===- ForeignOp.h - Read the ops of other projects' dialects ---*- C++ -*-===//
//
// StableHLO, CHLO and torch-mlir are not linked in, so their ops arrive
// unregistered. Nothing has verified them: each rewrite checks what it relies
// on.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_IMPORT_FOREIGNOPS_FOREIGNOP_H
#define FMT_MLIR_LIB_IMPORT_FOREIGNOPS_FOREIGNOP_H

#include "../Builders.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringMap.h"

#include <functional>

namespace mlir::fmt {

using Integers = SmallVector<int64_t>;

/// An unregistered op whose operands and results are ranked tensors, and whose
/// regions each have one block that is not empty.
class ForeignOp {
public:
  explicit ForeignOp(Operation *op) : op(op) {}
  Operation *operator->() const { return op; }
  Operation *getOperation() const { return op; }

  /// Starts the message that the op cannot be imported.
  InFlightDiagnostic emitError() const;

  /// Checks the numbers of operands, results and regions.
  LogicalResult expect(size_t operands, size_t results, size_t regions) const;

  /// Checks that a region takes and yields scalars of the given types, or
  /// tensors of rank 0 that hold them.
  LogicalResult expectScalarRegion(unsigned region, TypeRange arguments,
                                   TypeRange results) const;

  Block &getBlock(unsigned region) const {
    return op->getRegion(region).front();
  }

  /// Whether an operand was unsigned before it was made signless.
  bool isUnsigned(unsigned operand) const;

  /// Whether this custom call is one of JAX's callbacks.
  bool callsPython() const;

  /// A property or an attribute, or null.
  Attribute get(StringRef name) const;

  /// The fields of an attribute such as `#stablehlo.scatter<a = [1], b = 2>`.
  FailureOr<DictionaryAttr> getFields(StringRef name) const;

  /// The integers in a list of any kind. An absent list gives `fallback`.
  FailureOr<Integers> getIntegers(Attribute list, StringRef name,
                                  ArrayRef<int64_t> fallback = {}) const;

  /// The `dimension` along which the op works on its first operand.
  FailureOr<int64_t> getDimension(int64_t fallback) const;

private:
  Operation *op;
};

SmallVector<Type> getElementTypes(ValueRange tensors);

/// Builds the values that replace an op's results, or emits an error.
using ForeignRewrite =
    std::function<FailureOr<Values>(ImplicitLocOpBuilder &, ForeignOp)>;

/// The rewrites, by the name of the op.
using ForeignRewrites = llvm::StringMap<ForeignRewrite>;

void addControlFlowRewrites(ForeignRewrites &rewrites);
void addElementwiseRewrites(ForeignRewrites &rewrites);
void addPoolingRewrites(ForeignRewrites &rewrites);
void addReduceRewrites(ForeignRewrites &rewrites);
void addScanRewrites(ForeignRewrites &rewrites);
void addScatterRewrites(ForeignRewrites &rewrites);
void addSortRewrites(ForeignRewrites &rewrites);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_IMPORT_FOREIGNOPS_FOREIGNOP_H
