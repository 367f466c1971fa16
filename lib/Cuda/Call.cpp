//===- Call.cpp - What the host's code of a model calls -------------------===//

#include "Call.h"

#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Runtime/Interrupt.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

const char *Call::note(Error outcome) {
  if (std::string text = toString(std::move(outcome)); failure.empty())
    failure = std::move(text);
  return failure.empty() ? nullptr : failure.c_str();
}

void *Call::note(Expected<void *> memory) {
  if (memory)
    return *memory;
  note(memory.takeError());
  return nullptr;
}

Error Call::flush() {
  return code.launcher.launch(std::exchange(launches, {}), stream.getHandle());
}

Error Call::launch(const char *name, ArrayRef<uint64_t> parameters,
                   int64_t blocks, int64_t threads) {
  // A long loop would otherwise keep the GPU waiting for its end.
  constexpr size_t kMaxLaunches = 2048;
  if (blocks <= 0 || !failure.empty())
    return Error::success();
  if (blocks > INT32_MAX)
    return createStringError(
        "an op has more elements than a GPU can run at once");
  Expected<Handle> function = code.getFunction(name);
  if (!function)
    return function.takeError();
  launches.push_back({*function, static_cast<unsigned>(blocks),
                      static_cast<unsigned>(threads), parameters});
  if (launches.size() < kMaxLaunches)
    return Error::success();
  return isInterrupted() ? createStringError(kInterrupted) : flush();
}

Error Call::readBack(void *to, const void *from, int64_t bytes) {
  if (!failure.empty())
    return Error::success();
  uint64_t number = 0;
  if (Error error = flush())
    return error;
  if (Error error =
          stream.download(&number, state + kFailureSlot * 8, sizeof(number)))
    return error;
  if (Error error = executable.checkFailure(number))
    return error;
  return isInterrupted() ? createStringError(kInterrupted)
                         : stream.download(to, from, bytes);
}

Error Call::run() {
  const FmtModel &model = executable.getModel();
  if (Error problem = heap.reserve(model.arenaBytes).moveInto(arena))
    return problem;
  model.entry(reinterpret_cast<FmtContext *>(this));
  if (!failure.empty())
    return createStringError(failure);
  return error ? createStringError(Twine("the model failed: ") + error)
               : flush();
}

std::span<const RuntimeSymbol> cuda::getDeviceSymbols() {
  auto define = [](const char *name, auto function) {
    return RuntimeSymbol{name, reinterpret_cast<void *>(+function)};
  };
  static const RuntimeSymbol symbols[] = {
      // Those of Runtime/Symbols.h. The caller has checked the arguments.
      define("fmtCheckCall",
             [](Call *, const int64_t *, int64_t, int64_t) -> const char * {
               return nullptr;
             }),
      define("fmtGetArguments",
             [](Call *self) { return self->call.arguments; }),
      define("fmtGetArena", [](Call *self) { return self->arena; }),
      define("fmtGetThreadState",
             [](Call *self) -> FmtThreadState * { return self; }),
      define("fmtGetSeed", [](Call *self) { return self->call.seed; }),
      define("fmtGetCallNumber",
             [](Call *self) { return self->call.callNumber; }),
      define("fmtGetBiasShift",
             [](Call *self) { return self->call.biasShift; }),
      define("fmtPoll",
             [](FmtThreadState *state) {
               return static_cast<Call *>(state)->note(
                   isInterrupted() ? createStringError(kInterrupted)
                                   : Error::success());
             }),
      define("fmtAllocate",
             [](Call *self, int64_t bytes) {
               return self->note(self->heap.allocate(bytes));
             }),
      define("fmtAllocateResult",
             [](Call *self, int64_t index, const int64_t *shape, int64_t rank,
                int64_t bytes) -> void * {
               if (bytes < 0)
                 return nullptr;
               void *memory = self->call.allocateResult(self->call.user, index,
                                                        shape, rank, bytes);
               return memory || bytes ? memory : self->arena;
             }),
      define("fmtFree",
             [](Call *self, void *memory) { self->heap.free(memory); }),
      define("fmtMarkHeap", [](Call *self) { return self->heap.getMark(); }),
      define("fmtFreeSince",
             [](Call *self, int64_t mark, void *const *kept, int64_t count) {
               self->heap.freeSince(mark, ArrayRef(kept, count));
             }),

      // Those that the GPU's passes add. The last two give the reason to stop.
      define("fmtGetDeviceState", [](Call *self) { return self->state; }),
      define("fmtGetDeviceCopy",
             [](Call *self, const void *constant, int64_t bytes) {
               return self->note(self->code.getCopy(constant, bytes));
             }),
      define("fmtLaunchOnDevice",
             [](Call *self, const char *name, const uint64_t *slots,
                int64_t count, int64_t blocks, int64_t threads) {
               return self->note(
                   self->launch(name, ArrayRef(slots, count), blocks, threads));
             }),
      define("fmtReadBack",
             [](Call *self, void *to, const void *from, int64_t bytes) {
               return self->note(self->readBack(to, from, bytes));
             })};
  return symbols;
}
