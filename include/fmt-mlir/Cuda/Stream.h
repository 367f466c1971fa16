//===- Stream.h - A GPU's memory and its order of work ----------*- C++ -*-===//

#ifndef FMT_MLIR_CUDA_STREAM_H
#define FMT_MLIR_CUDA_STREAM_H

#include "llvm/Support/Error.h"
#include <memory>
#include <optional>

namespace mlir::fmt::cuda {

class Device;

/// Reads `cpu`, `cuda` or `cuda:N`. Gives the number of the GPU, if it is one.
llvm::Expected<std::optional<unsigned>> parseDevice(llvm::StringRef name);

/// A stream of one GPU. Unless said otherwise, a function only adds work to it.
class Stream {
public:
  /// The library's own. The first use of either function loads the driver.
  static llvm::Expected<Stream> get(unsigned gpu);
  /// The caller's CUstream, of the GPU's primary context. Null is the default.
  static llvm::Expected<Stream> borrow(unsigned gpu, void *handle);

  /// The library's own stream on the same GPU.
  Stream getOwn() const;
  const Device &getDevice() const { return *device; }
  /// As in `cuda:0 (NVIDIA H100)`.
  llvm::StringRef getDeviceName() const;
  void *getHandle() const { return handle; }

  /// Once the last copy of the pointer is gone, the stream frees the memory
  /// after the work that it has by then.
  llvm::Expected<std::shared_ptr<char>> allocate(int64_t bytes) const;

  /// The source may change as soon as this returns.
  llvm::Error upload(void *to, const void *from, int64_t bytes) const;
  /// Waits for the values.
  llvm::Error download(void *to, const void *from, int64_t bytes) const;
  llvm::Error copy(void *to, const void *from, int64_t bytes) const;

  llvm::Error wait() const;

private:
  Stream(const Device &device, void *handle)
      : device(&device), handle(handle) {}

  const Device *device;
  void *handle;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_CUDA_STREAM_H
