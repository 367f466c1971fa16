//===- Counters.h - Rounding that counts ------------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_CPU_COUNTERS_H
#define FMT_MLIR_LIB_CODEGEN_CPU_COUNTERS_H

#include "fmt-mlir/Codegen/CPU/Externals.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fmt {

/// Emits the roundings of one function, on scalars or vectors. What goes up
/// often is summed in local variables until `flush`. One test sends the values
/// outside of the normal range to code that counts the rest.
///
/// A `site` is an i64 that the entry block defines, or null for no counting.
/// `active` tells which lanes count, and null means all of them.
class Counters {
public:
  /// `state` points to a FmtThreadState. `builder` stands in the entry block.
  Counters(ImplicitLocOpBuilder &builder, Value state, bool histogram,
           Externals &externals);

  /// Rounds as `op` does, with other operands.
  Value round(RoundOp op, Value site, Value input, Value random, Value layout,
              Value active);

  void tally(Value site, unsigned column, Value amount, Value active);

  /// Adds the local sums to the thread's.
  void flush();

private:
  Expr getConstant(int64_t value);
  Expr countLanes(Value lanes, Value active);
  Value createSum();
  Value getSum(Value site, unsigned column);
  Value getCounter(Value site, unsigned column);
  Value getHistogram(Value site);
  void add(Value address, Value amount);
  void countTotal(RoundOp op, Value site, Value input, Value active);
  void sample(Value site, Expr input, Value active);
  void emptyBins(Value site);
  bool isCrowded(Block *block);
  Value roundInHelper(FormatAttr format, Value site, Value input, Value random,
                      Value layout, Value active);

  ImplicitLocOpBuilder &builder;
  Block &entry;
  Externals &externals;
  Value counts, histograms;
  llvm::MapVector<std::pair<Value, unsigned>, Value> sums;
  DenseMap<Block *, bool> crowded;

  /// The roundings of a block run equally often, so the first counts for all.
  struct Total {
    Operation *first = nullptr;
    Value sum;
    llvm::MapVector<Operation *, Value> sites;
  };
  llvm::MapVector<std::pair<Block *, int64_t>, Total> totals;

  /// The bins that a site has yet to add to its histogram, and how many.
  llvm::MapVector<Value, std::pair<Value, Value>> pendingBins;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_CPU_COUNTERS_H
