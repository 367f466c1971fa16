//===- Driver.h - NVIDIA's driver, loaded when first used -------*- C++ -*-===//
//
// The build needs nothing of CUDA, so this declares the little that we call.
// The tests' stand-in implements it as NVIDIA's own header declares it.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_CUDA_DRIVER_H
#define FMT_MLIR_LIB_CUDA_DRIVER_H

#include "llvm/Support/Error.h"

namespace mlir::fmt::cuda {

using Handle = void *;

/// The values of CUresult that get words of our own.
enum class Status : int {
  Success = 0,
  OutOfMemory = 2,
  NotInitialized = 3,
  NoDevice = 100,
  NotReady = 600
};

/// CUmemPoolProps, for pinned memory of a device.
struct PoolProperties {
  int allocationType = 1, handleTypes = 0, locationType = 1, device = 0;
  char unused[72] = {};
};

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
  Handle function;
  unsigned blocks[3], threads[3], sharedBytes;
  void **parameters, **extra;
};

struct Driver {
  /// Fails, with the way out, unless a driver that is new enough is installed.
  static llvm::Expected<const Driver &> get();

  /// `action` continues "cannot ".
  llvm::Error check(Status status, const llvm::Twine &action) const;

#define FUNCTION(member, symbol, ...) Status (*member)(__VA_ARGS__) = nullptr;
#include "Driver.def"
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_LIB_CUDA_DRIVER_H
