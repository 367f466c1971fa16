//===- ThreadCounts.h - The counts of a kernel on a GPU ---------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_THREADCOUNTS_H
#define FMT_MLIR_LIB_CODEGEN_GPU_THREADCOUNTS_H

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Runtime/Runtime.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/MapVector.h"
#include <map>

namespace mlir::fmt {

/// The lanes of a vector, or 1.
int64_t getNumLanes(Value value);

/// The most values that one thread brings to `op`. Infinite if that is unknown.
double boundValues(Operation *op);

/// How many lanes of `mask`, which may be a scalar, are set, as an i32.
Expr countLanes(Expr mask);

/// The address of a site's first counter in an array of `length` for each row.
Value emitRowAddress(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
                     Value site, int64_t firstSlot, int64_t length);

void emitAtomicAdd(Value address, Expr amount);

/// Keeps one thread's counts in registers, each as narrow as its bound allows.
class ThreadCounts {
public:
  /// `counting` are the kernel's ops that have a site.
  ThreadCounts(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
               ArrayRef<Operation *> counting);

  /// Counts the values of `op` in its site's total.
  void addTotal(RoundOp op);
  /// Takes any unsigned integer.
  void add(uint64_t site, unsigned column, Expr amount);
  /// `events` has a byte for each count from Underflow to NaN.
  void addRare(uint64_t site, Expr events);

  /// Adds the counts to the call's. All threads of a block must come here.
  void flush();

private:
  struct Site {
    double bound = 0;
    std::array<Value, FMT_COUNTERS_PER_SITE> columns;
    /// As addRare takes them, if no byte can overflow.
    Value rare;
    /// How many values each run of a block brings.
    llvm::MapVector<Block *, int64_t> totals;
  };

  void increase(Value &counter, double bound, Expr amount);
  Expr read(Value counter);
  Expr sumInWarp(Expr count);
  SmallVector<Expr> sumInWarp(const Site &site,
                              DenseMap<Block *, Expr> &runSums);

  ImplicitLocOpBuilder &builder;
  gpu::GPUFuncOp kernel;
  std::map<uint64_t, Site> sites;
  /// How often each block with roundings has run.
  DenseMap<Block *, Value> runs;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_THREADCOUNTS_H
