//===- Validate.h - Grades, from evidence -----------------------*- C++ -*-===//
//
// The one place that decides a grade. It compares the compiled rounding with an
// implementation that shares no code with it.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_VALIDATION_VALIDATE_H
#define FMT_MLIR_VALIDATION_VALIDATE_H

#include "fmt-mlir/Driver/Rounder.h"

namespace mlir::fmt {

/// Compares bit for bit, except that all NaNs are alike.
bool isSameValue(double lhs, double rhs);

/// The compiled rounding beside an independent one, value by value.
struct Comparison {
  struct Divergence {
    double input, expected, actual;
  };

  /// What gave the expected values, as a phrase.
  std::string oracle;
  uint64_t compared = 0;
  uint64_t mismatched = 0;
  std::optional<Divergence> first;

  /// Compares as isSameValue does.
  void add(double input, double expected, double actual);

  /// Such as `matches LLVM's APFloat on 1,024 values`.
  std::string describe() const;
};

/// Compares the kernels for `format` with each oracle for `target`, on the test
/// values of both, from f32 and from f64.
llvm::Expected<std::vector<Comparison>>
compareWithOracles(const Format &format, const FloatSpec &target,
                   const CompileOptions &options);

/// The contents of evidence files, as f64.
struct Recording {
  std::vector<double> inputs, outputs;
  /// Whether a file is f32. Such outputs show 2^128 as infinity.
  bool inputsAreF32 = false, outputsAreF32 = false;

  static llvm::Expected<Recording> read(const Evidence &evidence);

  /// What the outputs' file would hold for the device's `result`.
  double store(double result) const {
    return outputsAreF32 ? static_cast<float>(result) : result;
  }
};

/// Compares the kernels for `format` with a device's recorded outputs.
llvm::Expected<Comparison> compareWithEvidence(const Format &format,
                                               const Evidence &evidence,
                                               const CompileOptions &options);

/// C if one of `comparisons` failed, else A if one compared anything, else B.
GradedFormat getGrade(const AnyFormat &format,
                      llvm::ArrayRef<Comparison> comparisons);

/// The quick comparisons that apply to `format`, with kernels for `cpu`.
llvm::Expected<std::vector<Comparison>>
runQuickComparisons(const AnyFormat &format, llvm::StringRef cpu = "host");

/// Grades `format` by its quick comparisons.
llvm::Expected<GradedFormat> gradeFormat(const AnyFormat &format,
                                         llvm::StringRef cpu = "host");

/// A report on a program with its formats graded, but no counts or timing yet.
llvm::Expected<Report> startReport(const ProgramInfo &info,
                                   llvm::StringRef cpu = "host");

} // namespace mlir::fmt

#endif // FMT_MLIR_VALIDATION_VALIDATE_H
