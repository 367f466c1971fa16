//===- ModelSearch.h - Blame and tune on a model's file ---------*- C++ -*-===//

#ifndef FMT_MLIR_LAB_MODELSEARCH_H
#define FMT_MLIR_LAB_MODELSEARCH_H

#include "fmt-mlir/Comparison/Metric.h"
#include "fmt-mlir/Lab/Lab.h"
#include "fmt-mlir/Search/Search.h"

namespace mlir::fmt::lab {

/// What a search runs, and where its results go.
struct SearchSetup {
  /// Gives a tensor for each argument.
  using Batch =
      std::function<llvm::Expected<std::vector<Tensor>>(const Signature &)>;

  Model model;
  /// Gives all that the model runs under, from a search's policy.
  std::function<llvm::Expected<Policy>(Policy)> complete;
  std::vector<Batch> batches, heldOut;
  /// Errors are against f64.
  Metric metric;
  KernelOptions options;
  /// Whether to end with the best result so far.
  std::function<bool()> isInterrupted;
  /// Where to write the policy and a page, unless empty.
  std::string output, html;
};

llvm::Expected<Finding> blame(const SearchSetup &setup,
                              const BlameOptions &options);
llvm::Expected<Finding> tune(const SearchSetup &setup,
                             const TuneOptions &options);

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_MODELSEARCH_H
