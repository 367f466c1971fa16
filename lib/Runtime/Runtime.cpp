//===- Runtime.cpp - Running a compiled model -----------------------------===//

#include "fmt-mlir/Runtime/Runtime.h"

#include "ThreadPool.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Runtime/Symbols.h"
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <sched.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <unordered_set>
#include <utility>

using namespace mlir::fmt;

void *mlir::fmt::allocateAligned(int64_t bytes) {
  constexpr size_t kCacheLine = 64, kHugePage = size_t{2} << 20;
  if (bytes < 0)
    return nullptr;
  auto size = static_cast<size_t>(bytes);
  size_t alignment = size >= kHugePage ? kHugePage : kCacheLine;
  size = (size / alignment + 1) * alignment;
  void *memory = std::aligned_alloc(alignment, size);
  if (memory && alignment == kHugePage)
    madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

namespace {
/// The threads and scratch memory of one call, kept for the next one.
struct Workspace {
  std::unique_ptr<ThreadPool> pool;
  std::unique_ptr<void, decltype(&std::free)> arena{nullptr, std::free};
  int64_t arenaBytes = 0;
};

/// The workspaces that no call is using.
class WorkspaceCache {
public:
  static WorkspaceCache &get() {
    // Never destroyed, as other threads may still run when the process exits.
    static auto *cache = new WorkspaceCache;
    return *cache;
  }

  std::unique_ptr<Workspace> take() {
    std::scoped_lock lock(mutex);
    // A forked child has none of its parent's threads, so it cannot join them.
    if (std::exchange(process, getpid()) != getpid())
      for (std::unique_ptr<Workspace> &workspace : idle)
        std::ignore = workspace->pool.release();
    if (idle.empty())
      return std::make_unique<Workspace>();
    std::unique_ptr<Workspace> workspace = std::move(idle.back());
    idle.pop_back();
    return workspace;
  }

  void put(std::unique_ptr<Workspace> workspace) {
    std::scoped_lock lock(mutex);
    idle.push_back(std::move(workspace));
  }

private:
  std::mutex mutex;
  std::vector<std::unique_ptr<Workspace>> idle;
  pid_t process = getpid();
};

struct alignas(64) ThreadState : FmtThreadState {
  std::vector<uint64_t> storage;
};
} // namespace

struct FmtContext {
  const FmtCall &call;
  Workspace &workspace;
  std::vector<ThreadState> threads;
  std::unordered_set<void *> allocations;
};

static unsigned getNumThreads(int64_t requested) {
  constexpr int64_t kMaxThreads = 1024;
  if (requested > 0)
    return std::min(requested, kMaxThreads);
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
}

static const char *getError(const FmtContext &context) {
  for (const ThreadState &thread : context.threads)
    if (thread.error)
      return thread.error;
  return nullptr;
}

static const char *run(const FmtModel &model, const FmtCall &call,
                       Workspace &workspace) {
  if (!workspace.arena || workspace.arenaBytes < model.arenaBytes) {
    workspace.arena.reset();
    workspace.arena.reset(allocateAligned(model.arenaBytes));
    workspace.arenaBytes = model.arenaBytes;
    if (!workspace.arena)
      return "there is not enough memory for the model's intermediate values";
  }
  unsigned numThreads = getNumThreads(call.threads);
  if (!workspace.pool || workspace.pool->getSize() != numThreads)
    workspace.pool = std::make_unique<ThreadPool>(numThreads);

  FmtContext context{call, workspace, std::vector<ThreadState>(numThreads), {}};
  for (ThreadState &thread : context.threads) {
    thread.storage.resize(model.numCounters + model.numHistogramBins);
    thread.counts = thread.storage.data();
    thread.histograms = thread.counts + model.numCounters;
  }

  model.entry(&context);

  for (void *memory : context.allocations)
    std::free(memory);
  if (const char *error = getError(context))
    return error;
  auto addTo = [](uint64_t *sums, const uint64_t *terms, int64_t length) {
    if (sums)
      std::transform(terms, terms + length, sums, sums, std::plus<>());
  };
  for (const ThreadState &thread : context.threads) {
    addTo(call.counts, thread.counts, model.numCounters);
    addTo(call.histograms, thread.histograms, model.numHistogramBins);
  }
  return nullptr;
}

const char *fmtRun(const FmtModel *model, const FmtCall *call) {
  DefaultFloatEnvironment environment;
  std::unique_ptr<Workspace> workspace = WorkspaceCache::get().take();
  const char *error = run(*model, *call, *workspace);
  WorkspaceCache::get().put(std::move(workspace));
  return error;
}

const char *fmtLaunch(FmtContext *context, FmtKernel kernel,
                      const void *arguments, int64_t tiles, int64_t tileCost) {
  // Handing over a chunk takes about a tenth of this.
  constexpr int64_t kMinChunkCycles = 4000;
  struct Launch {
    FmtKernel kernel;
    const void *arguments;
    ThreadState *threads;
  } launch{kernel, arguments, context->threads.data()};
  auto job = [](void *data, int64_t begin, int64_t end, unsigned thread) {
    auto *self = static_cast<Launch *>(data);
    self->kernel(self->arguments, begin, end, &self->threads[thread]);
  };

  int64_t chunks =
      tiles / (kMinChunkCycles / std::max<int64_t>(tileCost, 1) + 1);
  if (chunks > 1 && context->threads.size() > 1)
    context->workspace.pool->run(job, &launch, tiles, chunks);
  else if (tiles > 0)
    job(&launch, 0, tiles, 0);
  return getError(*context);
}

/// What is wrong with `argument`, or null.
static const char *checkArgument(FmtArgument argument,
                                 std::span<const int64_t> shape) {
  bool isEmpty = false;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    int64_t size = argument.shape ? argument.shape[dim] : shape[dim];
    if (size < 0)
      return "needs its real size in place of each FMT_DYNAMIC";
    if (shape[dim] >= 0 && size != shape[dim])
      return "does not have the shape that the model was compiled for";
    isEmpty |= size == 0;
  }
  return argument.data || isEmpty ? nullptr : "has no data";
}

/// A copy of `text` that is never freed.
static const char *intern(std::string text) {
  static std::mutex mutex;
  static auto *texts = new std::unordered_set<std::string>;
  std::scoped_lock lock(mutex);
  return texts->insert(std::move(text)).first->c_str();
}

static const char *checkCall(const FmtCall &call, const int64_t *shapes,
                             int64_t numArguments, int64_t numResults) {
  if (numResults && !call.allocateResult)
    return "the call has no allocateResult";
  if (numArguments && !call.arguments)
    return "the call has no arguments";
  for (int64_t index = 0; index < numArguments; ++index) {
    std::span<const int64_t> shape(shapes + 1, *shapes);
    if (const char *fault = checkArgument(call.arguments[index], shape))
      return intern("argument " + std::to_string(index) + " " + fault);
    shapes += 1 + shape.size();
  }
  return nullptr;
}

const char *fmtCheckCall(FmtContext *context, const int64_t *shapes,
                         int64_t numArguments, int64_t numResults) {
  const char *&error = context->threads.front().error;
  error = checkCall(context->call, shapes, numArguments, numResults);
  return error;
}

const FmtArgument *fmtGetArguments(FmtContext *context) {
  return context->call.arguments;
}

void *fmtGetArena(FmtContext *context) {
  return context->workspace.arena.get();
}

FmtThreadState *fmtGetThreadState(FmtContext *context) {
  return context->threads.data();
}

uint64_t fmtGetSeed(FmtContext *context) { return context->call.seed; }

uint64_t fmtGetCallNumber(FmtContext *context) {
  return context->call.callNumber;
}

int32_t fmtGetBiasShift(FmtContext *context) { return context->call.biasShift; }

void *fmtAllocate(FmtContext *context, int64_t bytes) {
  void *memory = allocateAligned(bytes);
  context->allocations.insert(memory);
  return memory;
}

void *fmtAllocateResult(FmtContext *context, int64_t index,
                        const int64_t *shape, int64_t rank, int64_t bytes) {
  const FmtCall &call = context->call;
  if (bytes < 0)
    return nullptr;
  void *memory = call.allocateResult(call.user, index, shape, rank, bytes);
  // An empty result needs no memory, so null is no failure there.
  return memory || bytes ? memory : fmtGetArena(context);
}

void fmtFree(FmtContext *context, void *memory) {
  if (context->allocations.erase(memory))
    std::free(memory);
}

std::span<const RuntimeSymbol> mlir::fmt::getRuntimeSymbols() {
#define SYMBOL(name)                                                           \
  {                                                                            \
    #name, reinterpret_cast<void *>(&(name))                                   \
  }
  static const RuntimeSymbol symbols[] = {
      SYMBOL(fmtLaunch),       SYMBOL(fmtGetArguments),
      SYMBOL(fmtGetArena),     SYMBOL(fmtGetThreadState),
      SYMBOL(fmtGetSeed),      SYMBOL(fmtGetCallNumber),
      SYMBOL(fmtAllocate),     SYMBOL(fmtAllocateResult),
      SYMBOL(fmtFree),         SYMBOL(fmtTallyBins),
      SYMBOL(fmtGetBiasShift), SYMBOL(fmtCheckCall)};
#undef SYMBOL
  return symbols;
}
