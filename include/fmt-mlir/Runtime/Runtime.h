/*===- Runtime.h - Running a compiled model -----------------------*- C -*-===*\
|*                                                                            *|
|* The C interface between a model that fmt-to-cpu compiled and its caller.   *|
|* The library behind it does not use LLVM.                                   *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef FMT_MLIR_RUNTIME_RUNTIME_H
#define FMT_MLIR_RUNTIME_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The state of one call, which the runtime owns.
typedef struct FmtContext FmtContext;

/// What fmt-to-cpu exports, as the global `fmt_model`.
typedef struct FmtModel {
  void (*entry)(FmtContext *context);
  /// The size of the intermediate values whose shapes are static.
  int64_t arenaBytes;
  /// The lengths of FmtCall's `counts` and `histograms`; 0 if not compiled in.
  int64_t numCounters;
  int64_t numHistogramBins;
} FmtModel;

/// A dense row-major tensor, at any address. A scalar has rank 0, an `i1` takes
/// a byte and an `index` takes eight.
typedef struct FmtArgument {
  const void *data;
  /// The real sizes. May be NULL if the model's are all static.
  const int64_t *shape;
} FmtArgument;

/// Each site has this many counters: its six counts, then the terms that a
/// matrix unit cut to nothing, or that another sum absorbed.
enum { FMT_COUNTERS_PER_SITE = 7 };

typedef struct FmtCall {
  /// One for each argument of the entry function, of exactly its type.
  const FmtArgument *arguments;
  /// Gives the memory for result `index`, or NULL if there is none. It is
  /// called once for each result, on the calling thread, in any order.
  void *(*allocateResult)(void *user, int64_t index, const int64_t *shape,
                          int64_t rank, int64_t bytes);
  void *user;
  /// The call adds its counts and histograms to these, site by site.
  uint64_t *counts;
  uint64_t *histograms;
  /// The key of stochastic rounding.
  uint64_t seed;
  uint64_t callNumber;
  /// The most threads to use; 0 means OMP_NUM_THREADS, or else one for each
  /// core that the process may use.
  int64_t threads;
  /// Added to every format's bias, if the model was compiled with `shift-bias`.
  /// From 0 to 126. The formats must be below 2^127, and still fit f32 after
  /// it.
  int32_t biasShift;
} FmtCall;

/// Runs `model`. Returns NULL, or the reason for a failure, which lives as long
/// as the model. Several threads may call this at once.
const char *fmtRun(const FmtModel *model, const FmtCall *call);

/// Makes long calls on this thread ask `check` about every 50 ms, and fail if
/// it gives anything but 0. NULL turns that off. Returns the earlier check.
typedef int (*FmtStopCheck)(void);
FmtStopCheck fmtSetStopCheck(FmtStopCheck check);

#ifdef __cplusplus
}
#endif

#endif // FMT_MLIR_RUNTIME_RUNTIME_H
