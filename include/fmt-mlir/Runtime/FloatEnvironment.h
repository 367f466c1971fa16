//===- FloatEnvironment.h - The FPU as IEEE 754 has it ----------*- C++ -*-===//

#ifndef FMT_MLIR_RUNTIME_FLOATENVIRONMENT_H
#define FMT_MLIR_RUNTIME_FLOATENVIRONMENT_H

#include <cfenv>

namespace mlir::fmt {

/// Sets aside the calling thread's rounding mode and flush-to-zero setting for
/// as long as it lives. Compiling and grading need this as much as kernels do,
/// since they compute a format's limits in the host's floats.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&callers); }

  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  DefaultFloatEnvironment &operator=(const DefaultFloatEnvironment &) = delete;

private:
  std::fenv_t callers;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_RUNTIME_FLOATENVIRONMENT_H
