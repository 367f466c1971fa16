//===- ThreadPool.h - Threads that start a job quickly ---------*- C++ -*-===//
//
// A model launches hundreds of kernels that each take microseconds, so workers
// spin between jobs and sleep only when none has come for a while.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_RUNTIME_THREADPOOL_H
#define FMT_MLIR_LIB_RUNTIME_THREADPOOL_H

#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

namespace mlir::fmt {

class ThreadPool {
public:
  /// Does the items from `begin` up to `end`. The caller's `thread` is 0.
  using Job = void (*)(void *data, int64_t begin, int64_t end, unsigned thread);

  /// `size` includes the caller.
  explicit ThreadPool(unsigned size);
  ~ThreadPool();
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;

  unsigned getSize() const { return size; }

  /// Does all `items` in at most `maxChunks` pieces, and returns when they are
  /// done. While the caller waits for that, it does jobs of no items. One
  /// caller at a time.
  void run(Job job, void *data, int64_t items, int64_t maxChunks);

private:
  /// A thread takes its own chunks first, so that consecutive kernels find
  /// their data in its cache, and then helps the others.
  struct alignas(64) Queue {
    /// The next chunk in the low half, and the end in the high half.
    std::atomic<uint64_t> range{0};
  };

  void work(unsigned thread);
  void serve(unsigned thread);

  const unsigned size;
  std::unique_ptr<Queue[]> queues;
  std::vector<std::thread> workers;

  // Only a thread that holds a chunk reads these.
  Job job = nullptr;
  void *data = nullptr;
  int64_t items = 0, chunks = 0;

  alignas(64) std::atomic<uint32_t> generation{0};
  std::atomic<bool> stopping{false};
  alignas(64) std::atomic<int64_t> unfinished{0};
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_RUNTIME_THREADPOOL_H
