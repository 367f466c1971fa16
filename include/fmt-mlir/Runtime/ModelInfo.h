/*===- ModelInfo.h - Describing a compiled model ------------------*- C -*-===*\
|*                                                                            *|
|* The types in the headers that `fmt-run --emit-object` writes.              *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef FMT_MLIR_RUNTIME_MODELINFO_H
#define FMT_MLIR_RUNTIME_MODELINFO_H

#include "fmt-mlir/Runtime/Runtime.h"

/// Where each count is among a site's FMT_COUNTERS_PER_SITE counters.
enum {
  FMT_TOTAL,
  FMT_UNDERFLOW,
  FMT_SUBNORMAL,
  FMT_OVERFLOW,
  FMT_NAN,
  FMT_INEXACT,
  FMT_CUT_TERMS,
  /// With `--absorption`, at a site that is no matrix unit.
  FMT_ABSORBED = FMT_CUT_TERMS
};

/// A size that each call chooses.
enum { FMT_DYNAMIC = -1 };

/// An argument or a result.
typedef struct FmtPortInfo {
  const char *name;
  /// As MLIR spells it, such as `f32`.
  const char *elementType;
  int64_t elementBytes;
  int64_t rank;
  const int64_t *shape;
} FmtPortInfo;

/// A place that rounds, as in fmt-run's report. What is not known is empty.
typedef struct FmtSiteInfo {
  const char *name;
  /// `file:line:column`.
  const char *location;
  const char *op;
  const char *role;
  const char *format;
  /// The argument or result that the value is.
  const char *tensor;
} FmtSiteInfo;

typedef struct FmtModelInfo {
  const FmtModel *model;
  /// LLVM's name of the CPU that the code needs.
  const char *cpu;
  int64_t numArguments;
  const FmtPortInfo *arguments;
  int64_t numResults;
  const FmtPortInfo *results;
  /// In the order of the counters.
  int64_t numSites;
  const FmtSiteInfo *sites;
  /// Each format's grade, and where its parameters come from, as lines of text.
  const char *provenance;
} FmtModelInfo;

#endif // FMT_MLIR_RUNTIME_MODELINFO_H
