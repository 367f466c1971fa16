//===- Symbols.h - What compiled models call --------------------*- C++ -*-===//

#ifndef FMT_MLIR_RUNTIME_SYMBOLS_H
#define FMT_MLIR_RUNTIME_SYMBOLS_H

#include "fmt-mlir/Runtime/Runtime.h"
#include <span>

extern "C" {

/// What one thread counts in. Kernels know this layout.
struct FmtThreadState {
  uint64_t *counts;
  uint64_t *histograms;
  /// The reason for the call's failure, once there is one.
  const char *error;
};

/// Computes the tiles from `begin` up to `end`.
using FmtKernel = void (*)(const void *arguments, int64_t begin, int64_t end,
                           FmtThreadState *state);

/// Runs a kernel's `tiles`, each of which takes about `tileCost` cycles, on as
/// many threads as pays. Returns the reason for a failure, or null.
const char *fmtLaunch(FmtContext *context, FmtKernel kernel,
                      const void *arguments, int64_t tiles, int64_t tileCost);

/// Fails the call if it is interrupted, and then returns the reason.
const char *fmtPoll(FmtThreadState *state);

/// Returns why the call does not fit the model, or null. `shapes` holds each
/// argument's rank and then its sizes, of which the dynamic ones are negative.
const char *fmtCheckCall(FmtContext *context, const int64_t *shapes,
                         int64_t numArguments, int64_t numResults);

const FmtArgument *fmtGetArguments(FmtContext *context);
void *fmtGetArena(FmtContext *context);
FmtThreadState *fmtGetThreadState(FmtContext *context);
uint64_t fmtGetSeed(FmtContext *context);
uint64_t fmtGetCallNumber(FmtContext *context);
int32_t fmtGetBiasShift(FmtContext *context);

/// These give null when memory runs out. What is not freed is freed when the
/// call ends.
void *fmtAllocate(FmtContext *context, int64_t bytes);
void *fmtAllocateResult(FmtContext *context, int64_t index,
                        const int64_t *shape, int64_t rank, int64_t bytes);
void fmtFree(FmtContext *context, void *memory);

/// fmtFreeSince frees what fmtAllocate has given since fmtMarkHeap gave `mark`,
/// except for the `count` blocks in `kept`.
int64_t fmtMarkHeap(FmtContext *context);
void fmtFreeSince(FmtContext *context, int64_t mark, void *const *kept,
                  int64_t count);

/// Adds one to `histogram` at each of `length` indices in `bins`.
void fmtTallyBins(uint64_t *histogram, const int32_t *bins, int64_t length);
}

namespace mlir::fmt {

/// Memory for std::free, aligned to a cache line, or null. A large block is in
/// huge pages, which are far quicker to touch for the first time.
void *allocateAligned(int64_t bytes);

/// `data` is aligned in that way, and `base` is for std::free.
struct Allocation {
  void *base, *data;
};

/// The same for memory that is freed and asked for again and again. glibc's
/// aligned_alloc cannot reuse a block for one of its own size, so with that the
/// process would grow.
Allocation allocateReusable(int64_t bytes);

struct RuntimeSymbol {
  const char *name;
  void *address;
};

/// The functions above, for a JIT to link against.
std::span<const RuntimeSymbol> getRuntimeSymbols();

} // namespace mlir::fmt

#endif // FMT_MLIR_RUNTIME_SYMBOLS_H
