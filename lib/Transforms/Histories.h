//===- Histories.h - The ports of delayed scaling ---------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_HISTORIES_H
#define FMT_MLIR_LIB_TRANSFORMS_HISTORIES_H

#include "SiteBuilder.h"
#include "fmt-mlir/Policy/History.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::fmt {

class Histories {
public:
  explicit Histories(func::FuncOp entry) : entry(entry) {}

  /// Whether `op` runs once in a call, as it must to have a history.
  bool reaches(Operation *op) const { return op->getParentOp() == entry; }

  /// Gives the history's `past_amax`. If it records, `findAmax` gives the bits
  /// of what to record.
  Value exchange(SiteBuilder &rounder, const HistoryInfo &wanted,
                 function_ref<Value()> findAmax);

  /// If there are any histories, completes their argument and adds their
  /// result.
  void finish();

private:
  func::FuncOp entry;
  Value argument;
  std::vector<HistoryInfo> histories;
  llvm::StringMap<size_t> positions;
  /// What each has to record.
  std::vector<SmallVector<Value, 1>> records;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_HISTORIES_H
