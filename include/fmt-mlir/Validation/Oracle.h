//===- Oracle.h - Roundings that share no code with ours --------*- C++ -*-===//

#ifndef FMT_MLIR_VALIDATION_ORACLE_H
#define FMT_MLIR_VALIDATION_ORACLE_H

#include "fmt-mlir/Format/FloatSpec.h"
#include <memory>
#include <vector>

namespace mlir::fmt {

class Oracle {
public:
  /// The implementations of exactly `spec` on this machine: LLVM's APFloat,
  /// and then the CPU's conversion instruction. The last is the fastest.
  static std::vector<std::unique_ptr<Oracle>> getAll(const FloatSpec &spec);

  virtual ~Oracle() = default;

  /// A phrase, such as `LLVM's APFloat`.
  virtual llvm::StringRef getName() const = 0;

  /// False for an input that it cannot take, or has its own convention for.
  virtual bool covers(double value) const = 0;
  virtual double round(double value) const = 0;

  /// Rounds consecutive f32 values of one sign, a multiple of kRunUnit of them.
  /// What is not covered gives any result.
  virtual void roundRun(llvm::ArrayRef<float> run, float *results) const = 0;
  static constexpr size_t kRunUnit = 16;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_VALIDATION_ORACLE_H
