//===- Device.h - One GPU, shared with the frameworks -----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CUDA_DEVICE_H
#define FMT_MLIR_LIB_CUDA_DEVICE_H

#include "Driver.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::fmt::cuda {

/// It uses the primary context, as PyTorch and JAX do, and is never destroyed.
class Device {
public:
  static llvm::Expected<const Device &> get(unsigned number);

  /// Calls a function of the driver in this device's context, and leaves the
  /// thread the context that it had.
  template <typename Function, typename... Arguments>
  Status tryCall(Function Driver::*function, Arguments... arguments) const {
    if (Status status = driver.pushContext(context); status != Status::Success)
      return status;
    Status status = (driver.*function)(arguments...);
    Handle popped = nullptr;
    driver.popContext(&popped);
    return status;
  }

  /// `action` continues "cannot ".
  template <typename Function, typename... Arguments>
  llvm::Error call(const llvm::Twine &action, Function Driver::*function,
                   Arguments... arguments) const {
    return driver.check(tryCall(function, arguments...), action);
  }

  /// Asks `query` until the stream or event `handle` is ready. Unlike the
  /// driver's own ways to wait, this can be interrupted.
  llvm::Error waitFor(Status (*Driver::*query)(Handle), Handle handle) const;

  const Driver &driver;
  std::string name = {};
  Handle context = nullptr;
  /// For the calls whose tensors come from the host.
  Handle stream = nullptr;
  /// For the memory that no framework provides.
  Handle pool = nullptr;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_LIB_CUDA_DEVICE_H
