//===- Resources.h - What a process may use ---------------------*- C++ -*-===//

#ifndef FMT_MLIR_RUNTIME_RESOURCES_H
#define FMT_MLIR_RUNTIME_RESOURCES_H

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>

namespace mlir::fmt {

/// What is installed, or the lowest limit of a control group around a process.
struct Resources {
  unsigned cores;
  uint64_t bytes;

  /// Reads version 1 or 2 of control groups. `membership` lists the process's
  /// groups, and those that `mount` does not show are skipped.
  static Resources
  read(const std::filesystem::path &mount = "/sys/fs/cgroup",
       const std::filesystem::path &membership = "/proc/self/cgroup");

  /// This process's, as they were within the last second.
  static Resources get();
};

/// How many threads to use if at most `requested` are wanted. 0 stands for
/// OMP_NUM_THREADS, or else for any number. There are never more than cores.
unsigned getNumThreads(int64_t requested);

/// Calls `work` with each index below `count`, on up to getNumThreads(threads)
/// threads. The caller is one of them, so it does not matter if no other can
/// start. Returns false if it was interrupted, which `work` can ask too.
bool forEachInParallel(size_t count, unsigned threads,
                       const std::function<void(size_t)> &work);

} // namespace mlir::fmt

#endif // FMT_MLIR_RUNTIME_RESOURCES_H
