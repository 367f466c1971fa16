//===- ThreadPool.cpp - Threads that start a job quickly ------------------===//

#include "ThreadPool.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <exception>

using namespace mlir::fmt;

/// Spins until `isDone`, for at most `patience`.
template <typename Predicate>
static bool spinUntil(Predicate isDone, std::chrono::microseconds patience) {
  auto deadline = std::chrono::steady_clock::now() + patience;
  while (!isDone()) {
    if (std::chrono::steady_clock::now() > deadline)
      return false;
  }
  return true;
}

ThreadPool::ThreadPool(unsigned size)
    : size(size), queues(std::make_unique<Queue[]>(size)) {
  for (unsigned thread = 1; thread < size; ++thread) {
    try {
      workers.emplace_back([this, thread] { serve(thread); });
    } catch (const std::exception &) {
      // The system has no more threads. The others empty the idle queues.
      break;
    }
  }
}

ThreadPool::~ThreadPool() {
  stopping = true;
  ++generation;
  generation.notify_all();
  for (std::thread &worker : workers)
    worker.join();
}

void ThreadPool::serve(unsigned thread) {
  std::fesetenv(FE_DFL_ENV);
  for (uint32_t seen = 0;;) {
    if (!spinUntil([&] { return generation != seen; },
                   std::chrono::microseconds(500)))
      generation.wait(seen);
    seen = generation;
    if (stopping)
      return;
    work(thread);
  }
}

void ThreadPool::work(unsigned thread) {
  for (unsigned offset = 0; offset < size; ++offset) {
    std::atomic<uint64_t> &queue = queues[(thread + offset) % size].range;
    uint64_t range = queue;
    while (static_cast<uint32_t>(range) < range >> 32) {
      // The owner takes from the front, and helpers from the back.
      uint64_t rest = offset == 0 ? range + 1 : range - (uint64_t{1} << 32);
      if (!queue.compare_exchange_weak(range, rest))
        continue;
      int64_t chunk = static_cast<uint32_t>(offset == 0 ? range : rest >> 32);
      job(data, items * chunk / chunks, items * (chunk + 1) / chunks, thread);
      --unfinished;
      range = rest;
    }
  }
}

void ThreadPool::run(Job newJob, void *newData, int64_t newItems,
                     int64_t maxChunks) {
  constexpr int64_t kChunksPerThread = 8;
  job = newJob;
  data = newData;
  items = newItems;
  chunks = std::min({items, maxChunks, kChunksPerThread * size});
  if (chunks > size)
    chunks -= chunks % size;
  unfinished = chunks;
  for (uint64_t thread = 0; thread < size; ++thread)
    queues[thread].range =
        chunks * thread / size | (chunks * (thread + 1) / size) << 32;
  ++generation;
  generation.notify_all();

  work(0);
  // A worker that is slow to finish may be waiting for this core.
  while (!spinUntil([&] { return unfinished == 0; },
                    std::chrono::microseconds(50))) {
    job(data, 0, 0, 0);
    std::this_thread::yield();
  }
}
