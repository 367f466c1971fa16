//===- LoadedCode.h - A program's kernels on one GPU ------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CUDA_LOADEDCODE_H
#define FMT_MLIR_LIB_CUDA_LOADEDCODE_H

#include "Launcher.h"
#include "fmt-mlir/Cuda/Stream.h"
#include "llvm/ADT/DenseMap.h"
#include <list>

namespace mlir::fmt::cuda {

/// What one call needs until it is read. Each is slow to make, so a later call
/// takes it over.
struct Mailbox {
  /// The call's state, which Layout.h describes, on the GPU. A fixed address
  /// spares each replay an update of every launch.
  std::shared_ptr<char> state;
  /// Its copy, in pinned memory.
  uint64_t *copy = nullptr;
  /// The events before and after the call.
  Handle start = nullptr, end = nullptr;
  bool isTaken = false;
};

/// Several threads may use it at once.
class LoadedCode {
public:
  /// The driver compiles `ptx`, or finds it in its own cache.
  static llvm::Expected<std::unique_ptr<LoadedCode>>
  load(const Stream &own, const std::string &ptx, int64_t stateBytes);

  /// Waits for the calls that still run.
  ~LoadedCode();

  // These take constants of the host's code, and know them by their addresses.

  llvm::Expected<Handle> getFunction(const char *name);
  llvm::Expected<void *> getCopy(const void *constant, int64_t bytes);

  /// The mailbox is given back with the last copy of the pointer, and is free
  /// once its `end` has passed too.
  llvm::Expected<std::shared_ptr<Mailbox>> takeMailbox();

  const Device &device;
  const int64_t stateBytes;
  Launcher launcher;

private:
  LoadedCode(const Stream &own, int64_t stateBytes)
      : device(own.getDevice()), stateBytes(stateBytes), launcher(device),
        own(own) {}

  llvm::Error fill(Mailbox &mailbox);

  Stream own;
  Handle module = nullptr;
  std::mutex mutex;
  llvm::DenseMap<const char *, Handle> functions;
  llvm::DenseMap<const void *, std::shared_ptr<char>> copies;
  std::list<Mailbox> mailboxes;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_LIB_CUDA_LOADEDCODE_H
