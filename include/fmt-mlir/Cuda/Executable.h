//===- Executable.h - Running what fmt-to-gpu compiled ----------*- C++ -*-===//

#ifndef FMT_MLIR_CUDA_EXECUTABLE_H
#define FMT_MLIR_CUDA_EXECUTABLE_H

#include "fmt-mlir/Cuda/Stream.h"
#include "fmt-mlir/Runtime/Symbols.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <map>
#include <mutex>

namespace mlir::fmt::cuda {

class Executable;
class LoadedCode;
struct Mailbox;

/// What the host's code of such a model links against, in place of
/// getRuntimeSymbols().
std::span<const RuntimeSymbol> getDeviceSymbols();

/// Gives memory on the GPU that the stream's work so far, and the call, can
/// use. If it gives null, the library looks for some itself.
using ScratchAllocator = llvm::function_ref<void *(int64_t bytes)>;

/// A call that a stream has been given. Dropping it does not wait.
class Run {
public:
  struct Outcome {
    /// As in a FmtCall. They live as long as the run.
    llvm::ArrayRef<uint64_t> counters, histograms;
    /// From the call's first work on the GPU to its last.
    double seconds;
  };

  bool isDone() const;

  /// Waits. A failed assertion is an error, after which the GPU works as
  /// before.
  llvm::Expected<Outcome> finish() const;

private:
  friend class Executable;

  std::shared_ptr<const Executable> executable;
  const Device *device = nullptr;
  std::shared_ptr<Mailbox> mailbox;
};

/// A model's code for the host, and its kernels. Several threads may use it at
/// once, on any GPUs.
class Executable : public std::enable_shared_from_this<Executable> {
public:
  /// `failures` are those of the mark `fmt.failures`.
  Executable(std::shared_ptr<const FmtModel> model, std::string ptx,
             std::vector<std::string> failures);
  ~Executable();

  /// The tensors of `call` are on the GPU, and aligned as Layout.h says. Its
  /// counts are not used. This waits only where the host needs a value.
  llvm::Expected<Run> start(const FmtCall &call, const Stream &stream,
                            ScratchAllocator provide);

  const FmtModel &getModel() const { return *model; }

  /// The error that a call's kFailureSlot stands for, if any.
  llvm::Error checkFailure(uint64_t number) const;

private:
  llvm::Expected<LoadedCode &> load(const Stream &stream);

  std::shared_ptr<const FmtModel> model;
  std::string ptx;
  std::vector<std::string> failures;
  std::mutex mutex;
  std::map<const Device *, std::unique_ptr<LoadedCode>> loaded;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_CUDA_EXECUTABLE_H
