//===- Lab.h - Inspecting, grading and identifying formats ------*- C++ -*-===//
//
// One function for each subcommand of fmt-lab, which docs/fmt-lab.md describes.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LAB_LAB_H
#define FMT_MLIR_LAB_LAB_H

#include "fmt-mlir/Lab/Workload.h"

namespace mlir::fmt::lab {

/// An answer, for a program and for a person. Both forms carry the grade and
/// the provenance of the formats.
struct Finding {
  llvm::json::Object json;
  std::string text;
  /// Whether a check that the caller asked for failed.
  bool failed = false;
};

/// Describes a format, and decodes `codes`, or with `listAll` every code.
llvm::Expected<Finding> show(const AnyFormat &format,
                             llvm::ArrayRef<std::string> codes, bool listAll,
                             const KernelOptions &options);

/// The policy file of a recipe or, without a name, the names of all.
llvm::Expected<Finding> recipe(llvm::StringRef name);

/// Rounds each of `numbers`, which are text, once to each of `formats`.
llvm::Expected<Finding> round(llvm::ArrayRef<std::string> numbers,
                              llvm::ArrayRef<Format> formats,
                              const KernelOptions &options);

/// Lists the values that break `format`, with `numRandom` of each seeded kind,
/// and writes them to the tensor file `output` unless that is empty.
llvm::Expected<Finding> values(const Format &format, unsigned numRandom,
                               llvm::StringRef output,
                               const KernelOptions &options);

/// Compares `format` with its evidence, and with the independent
/// implementations of `against`, or else of itself.
llvm::Expected<Finding> validate(const Format &format,
                                 const std::optional<Format> &against,
                                 bool exhaustive, const KernelOptions &options);

/// Compares an accumulator, written as in a policy, with the dot products of
/// factors in `inputs` that the tensor file `recording` holds.
llvm::Expected<Finding> validateUnit(const Format &inputs,
                                     llvm::StringRef accumulate,
                                     llvm::StringRef recording,
                                     const KernelOptions &options);

struct SweepOptions {
  /// Each is `parameter=values`, as in `bias=24..40` or `rounding=up,down`.
  std::vector<std::string> vary;
  /// Predicts every bias from the histograms of one run.
  bool predict = false;
  /// Where to write a page, unless empty.
  std::string html;
};

/// Runs `workload` at each combination of the varied parameters.
llvm::Expected<Finding> sweep(const AnyFormat &format, const Workload &workload,
                              const SweepOptions &options);

/// Checks that a bias higher by `shift` equals scaling by 2^shift.
llvm::Expected<Finding> equiv(const Format &format, int shift,
                              const Workload &workload);

/// Runs `workload` under the alternatives to each parameter that is a guess.
llvm::Expected<Finding> sensitivity(const Format &format,
                                    const Workload &workload);

/// Writes the values that `infer` needs a device to round.
llvm::Expected<Finding> probe(llvm::StringRef output);

struct InferOptions {
  /// Either a device's recorded outputs, or published pairs, as `6.0=0x5900`.
  std::optional<Evidence> evidence;
  std::vector<std::string> pairs;
  /// What is known already, as in `e6m9` or `e6m9:signed=true`.
  std::string known;
  /// Where `known` and `pairs` were published, if anywhere.
  std::string source;
  /// Where to write a format file, unless empty.
  std::string output;
};

/// Finds the formats that fit the data, or else the nearest.
llvm::Expected<Finding> infer(const InferOptions &request,
                              const KernelOptions &options);

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_LAB_H
