//===- Call.h - What the host's code of a model calls -----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CUDA_CALL_H
#define FMT_MLIR_LIB_CUDA_CALL_H

#include "DeviceHeap.h"
#include "LoadedCode.h"

namespace mlir::fmt::cuda {

/// Runs a model's entry function, which only works out sizes, addresses and
/// launches. Those are collected, and go to the stream together.
class Call : FmtThreadState {
public:
  /// `state` is the call's, on the GPU.
  Call(const Executable &executable, LoadedCode &code, const FmtCall &call,
       const Stream &stream, ScratchAllocator provide, char *state)
      : FmtThreadState{}, executable(executable), code(code), call(call),
        stream(stream), heap(stream, provide), state(state) {}

  llvm::Error run();

private:
  friend std::span<const RuntimeSymbol> getDeviceSymbols();

  /// Keeps the first failure, after which nothing more is launched. Returns the
  /// reason so far, or null.
  const char *note(llvm::Error outcome);
  void *note(llvm::Expected<void *> memory);

  llvm::Error flush();
  llvm::Error launch(const char *name, llvm::ArrayRef<uint64_t> parameters,
                     int64_t blocks, int64_t threads);
  llvm::Error readBack(void *to, const void *from, int64_t bytes);

  const Executable &executable;
  LoadedCode &code;
  const FmtCall &call;
  Stream stream;
  DeviceHeap heap;
  char *state;
  void *arena = nullptr;
  std::vector<Launch> launches;
  std::string failure;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_LIB_CUDA_CALL_H
