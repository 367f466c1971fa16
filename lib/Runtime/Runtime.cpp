//===- Runtime.cpp - Running a compiled model -----------------------------===//

#include "fmt-mlir/Runtime/Runtime.h"

#include "Heap.h"
#include "ThreadPool.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include "fmt-mlir/Runtime/Resources.h"
#include "fmt-mlir/Runtime/Symbols.h"
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <pthread.h>
#include <string>
#include <unordered_set>

using namespace mlir::fmt;

namespace {
/// The threads and scratch memory of one call, kept for the next one.
struct Workspace {
  std::unique_ptr<ThreadPool> pool;
  std::unique_ptr<void, decltype(&std::free)> arena{nullptr, std::free};
  int64_t arenaBytes = 0;
};

/// What all calls share.
class Shared {
public:
  Shared();

  std::unique_ptr<Workspace> take() {
    std::scoped_lock lock(mutex);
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

  /// A copy of `text` that is never freed.
  const char *intern(std::string text) {
    std::scoped_lock lock(mutex);
    return texts.insert(std::move(text)).first->c_str();
  }

private:
  std::mutex mutex;
  std::vector<std::unique_ptr<Workspace>> idle;
  std::unordered_set<std::string> texts;
};

struct alignas(64) ThreadState : FmtThreadState {
  FmtContext *context;
  std::vector<uint64_t> storage;
};
} // namespace

/// Made before any constructor of a static object can run a model. Never
/// destroyed, as other threads may still run when the process exits.
static Shared *shared;
[[gnu::constructor(101)]] static void createShared() { shared = new Shared; }

Shared::Shared() {
  // A forked child has none of its parent's threads, so it cannot join them.
  pthread_atfork([] { shared->mutex.lock(); }, [] { shared->mutex.unlock(); },
                 [] {
                   for (std::unique_ptr<Workspace> &workspace : shared->idle)
                     std::ignore = workspace->pool.release();
                   shared->mutex.unlock();
                 });
}

struct FmtContext {
  const FmtCall &call;
  Workspace &workspace;
  std::vector<ThreadState> threads;
  Heap heap;
  std::atomic<bool> isStopped = false;
};

static const char *getError(const FmtContext &context) {
  for (const ThreadState &thread : context.threads)
    if (thread.error)
      return thread.error;
  return nullptr;
}

static const char *run(const FmtModel &model, const FmtCall &call,
                       Workspace &workspace) {
  static constexpr char kNoMemory[] =
      "there is not enough memory for the model's intermediate values";
  unsigned numThreads = getNumThreads(call.threads);
  FmtContext context{call, workspace, std::vector<ThreadState>(numThreads),
                     Heap(Resources::get().bytes)};
  if (!context.heap.reserve(model.arenaBytes))
    return kNoMemory;
  if (!workspace.arena || workspace.arenaBytes < model.arenaBytes) {
    workspace.arena.reset();
    workspace.arena.reset(allocateAligned(model.arenaBytes));
    workspace.arenaBytes = model.arenaBytes;
    if (!workspace.arena)
      return kNoMemory;
  }
  if (!workspace.pool || workspace.pool->getSize() != numThreads)
    workspace.pool = std::make_unique<ThreadPool>(numThreads);

  for (ThreadState &thread : context.threads) {
    thread.context = &context;
    thread.storage.resize(model.numCounters + model.numHistogramBins);
    thread.counts = thread.storage.data();
    thread.histograms = thread.counts + model.numCounters;
  }

  model.entry(&context);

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
  try {
    std::unique_ptr<Workspace> workspace = shared->take();
    const char *error = run(*model, *call, *workspace);
    shared->put(std::move(workspace));
    return error;
  } catch (const std::bad_alloc &) {
    return "there is not enough memory";
  }
}

const char *fmtPoll(FmtThreadState *state) {
  FmtContext &context = *static_cast<ThreadState *>(state)->context;
  if (state == context.threads.data() && isInterrupted())
    context.isStopped = true;
  return context.isStopped ? state->error = kInterrupted : nullptr;
}

const char *fmtLaunch(FmtContext *context, FmtKernel kernel,
                      const void *arguments, int64_t tiles, int64_t tileCost) {
  // Handing over a chunk takes about a tenth of this.
  constexpr int64_t kMinChunkCycles = 4000;
  // Few, since the cost of a dynamic loop is a guess.
  constexpr int64_t kCyclesBetweenPolls = 500'000;
  tileCost = std::max<int64_t>(tileCost, 1);
  struct Launch {
    FmtKernel kernel;
    const void *arguments;
    ThreadState *threads;
    int64_t slice;
  } launch{kernel, arguments, context->threads.data(),
           kCyclesBetweenPolls / tileCost + 1};
  auto job = [](void *data, int64_t begin, int64_t end, unsigned thread) {
    auto *self = static_cast<Launch *>(data);
    ThreadState *state = &self->threads[thread];
    for (; !fmtPoll(state) && begin < end; begin += self->slice)
      self->kernel(self->arguments, begin, std::min(begin + self->slice, end),
                   state);
  };

  int64_t chunks = tiles / (kMinChunkCycles / tileCost + 1);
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

static const char *checkCall(const FmtCall &call, const int64_t *shapes,
                             int64_t numArguments, int64_t numResults) {
  if (numResults && !call.allocateResult)
    return "the call has no allocateResult";
  if (numArguments && !call.arguments)
    return "the call has no arguments";
  for (int64_t index = 0; index < numArguments; ++index) {
    std::span<const int64_t> shape(shapes + 1, *shapes);
    if (const char *fault = checkArgument(call.arguments[index], shape))
      return shared->intern("argument " + std::to_string(index) + " " + fault);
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
  return context->heap.allocate(bytes);
}

void *fmtAllocateResult(FmtContext *context, int64_t index,
                        const int64_t *shape, int64_t rank, int64_t bytes) {
  const FmtCall &call = context->call;
  if (!context->heap.reserve(bytes))
    return nullptr;
  void *memory = call.allocateResult(call.user, index, shape, rank, bytes);
  // An empty result needs no memory, so null is no failure there.
  return memory || bytes ? memory : fmtGetArena(context);
}

void fmtFree(FmtContext *context, void *memory) { context->heap.free(memory); }

int64_t fmtMarkHeap(FmtContext *context) { return context->heap.getMark(); }

void fmtFreeSince(FmtContext *context, int64_t mark, void *const *kept,
                  int64_t count) {
  context->heap.freeSince(mark, std::span(kept, count));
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
      SYMBOL(fmtGetBiasShift), SYMBOL(fmtCheckCall),
      SYMBOL(fmtPoll),         SYMBOL(fmtMarkHeap),
      SYMBOL(fmtFreeSince)};
#undef SYMBOL
  return symbols;
}
