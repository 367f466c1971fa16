//===- Workload.h - Data to try formats on ----------------------*- C++ -*-===//

#ifndef FMT_MLIR_LAB_WORKLOAD_H
#define FMT_MLIR_LAB_WORKLOAD_H

#include "fmt-mlir/Driver/Program.h"
#include <functional>

namespace mlir::fmt::lab {

struct KernelOptions {
  CompileOptions compile;
  RunOptions run;
};

struct TrialOptions {
  bool histogram = false;
  /// Runs under a loss scale of two to this power, and unscales the results.
  std::optional<int> scale;
};

/// One run in one format. The report has counts and grades.
struct Trial {
  Report report;
  std::vector<NamedTensor> results;
};

/// A model, and where the format under study goes in it.
struct ModelSetup {
  Policy policy;
  /// A trial's format replaces each of the policy's that has this one's name.
  AnyFormat subject;
  /// Gives a tensor for each argument.
  std::function<llvm::Expected<std::vector<Tensor>>(const Signature &)> bind;
  /// The argument that takes the loss scale, for trials that have one.
  std::string scaleArgument;
  /// Globs for the results that do not carry that scale.
  std::vector<std::string> unscaledResults;
};

class Workload {
public:
  /// Rounds each tensor once, at a site of its own.
  static llvm::Expected<std::unique_ptr<Workload>>
  ofValues(llvm::StringRef name, llvm::ArrayRef<NamedTensor> tensors,
           const KernelOptions &options);

  static llvm::Expected<std::unique_ptr<Workload>>
  ofModel(Model model, ModelSetup setup, const KernelOptions &options);

  virtual ~Workload() = default;

  /// Announces plain trials of `formats`, so that those that differ only in
  /// their bias can share one compilation. Their reports lack its warnings.
  virtual llvm::Error prepare(llvm::ArrayRef<AnyFormat> formats) const {
    return llvm::Error::success();
  }

  virtual llvm::Expected<Trial> run(const AnyFormat &format,
                                    const TrialOptions &trial = {}) const = 0;

  /// Gives the report of a trial of `format` the warnings that it lacks if it
  /// shared a compilation.
  virtual llvm::Error addWarnings(const AnyFormat &format,
                                  Report &report) const {
    return llvm::Error::success();
  }

  /// The results with no emulation, in f64 where they are computed.
  virtual llvm::Expected<std::vector<NamedTensor>> runReference() const = 0;

  const KernelOptions &getOptions() const { return options; }

protected:
  explicit Workload(KernelOptions options) : options(std::move(options)) {}

  /// Multiplies by 2^power as a loss scaler does: in f32 if the tensor is f32,
  /// and else in f64.
  static llvm::Expected<Tensor> scaleBy(const Tensor &tensor, int power);

  KernelOptions options;
};

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_WORKLOAD_H
