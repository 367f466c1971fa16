//===- Metric.h - One number for the error of results -----------*- C++ -*-===//

#ifndef FMT_MLIR_COMPARISON_METRIC_H
#define FMT_MLIR_COMPARISON_METRIC_H

#include "fmt-mlir/Tensor/Tensor.h"
#include <vector>

namespace mlir::fmt {

enum class Metric : uint8_t {
  /// The relative 2-norm over all float results.
  Norm,
  /// The mean KL divergence from the reference, in nats, of each call's first
  /// float result. That holds logits along its last dimension.
  KL
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Metric);

/// Adds up the error of several calls. It is infinite if a shape has changed,
/// or a value has newly become infinite or NaN.
class ErrorSum {
public:
  explicit ErrorSum(Metric metric) : metric(metric) {}

  llvm::Error addCall(llvm::ArrayRef<Tensor> actual,
                      llvm::ArrayRef<Tensor> reference);
  double get() const;

private:
  template <typename T>
  void add(const Tensor &actual, const Tensor &reference);

  Metric metric;
  /// The squares of f64 values need a wider range than f64's.
  long double numerator = 0, denominator = 0;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_COMPARISON_METRIC_H
