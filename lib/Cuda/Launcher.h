//===- Launcher.h - Many launches for the price of one ----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CUDA_LAUNCHER_H
#define FMT_MLIR_LIB_CUDA_LAUNCHER_H

#include "Device.h"
#include <map>
#include <mutex>
#include <vector>

namespace mlir::fmt::cuda {

struct Launch {
  Handle function;
  unsigned blocks, threads;
  /// Each in the first bytes of its slot.
  std::vector<uint64_t> parameters;

  bool operator==(const Launch &) const = default;
};

/// From the second time that it gets a sequence of kernels, this replays it as
/// a CUDA graph, in which it updates the launches that have changed. Several
/// threads may use it at once.
class Launcher {
public:
  explicit Launcher(const Device &device) : device(device) {}

  llvm::Error launch(std::vector<Launch> launches, Handle stream);

private:
  struct Graph {
    /// The instance is null until the sequence has come again.
    std::shared_ptr<void> graph, instance;
    std::vector<Handle> nodes;
    std::vector<Launch> launches;
  };

  llvm::Error launchEach(std::vector<Launch> &launches, Handle stream) const;
  llvm::Error build(Graph &graph, std::vector<Launch> &launches) const;
  llvm::Error update(Graph &graph, std::vector<Launch> &launches) const;

  const Device &device;
  std::mutex mutex;
  std::map<std::vector<Handle>, Graph> graphs;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_LIB_CUDA_LAUNCHER_H
