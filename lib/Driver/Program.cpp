//===- Program.cpp - A model that is ready to run -------------------------===//

#include "fmt-mlir/Driver/Program.h"
#include "DeviceTensors.h"
#include "Origins.h"
#include "fmt-mlir/Jit/Jit.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Support/Memory.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/MathExtras.h"
#include <chrono>
#include <map>

using namespace mlir::fmt;
using namespace llvm;

Expected<Program> Program::compile(const Model &model,
                                   const CompileOptions &options) {
  // Linking checks this too, but only after the time for compiling is spent.
  Expected<Cpu> cpu = Cpu::get(options.cpu);
  if (!cpu)
    return cpu.takeError();
  if (Error error = cpu->checkRunsHere())
    return error;
  if (options.gpu)
    if (Error error = cuda::Stream::get(*options.gpu).takeError())
      return error;
  Expected<CompiledProgram> compiled = model.compile(options);
  if (!compiled)
    return compiled.takeError();
  return load(std::move(*compiled));
}

/// The system would lend more memory than it has, and end the process later.
static Error checkMemory(const FmtModel &model, const Signature &signature) {
  uint64_t needed = model.arenaBytes;
  for (const Port &port :
       concat<const Port>(signature.arguments, signature.results)) {
    uint64_t bytes = getInfo(port.dtype).bytes;
    for (int64_t size : port.shape)
      bytes = SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(size, 0));
    needed = SaturatingAdd(needed, bytes);
  }
  uint64_t limit = getMemoryLimit();
  if (needed <= limit)
    return Error::success();
  return createStringError("the model needs " + spellCount(needed >> 20) +
                           " MiB of memory, but this machine has " +
                           spellCount(limit >> 20) +
                           " MiB; export it with a smaller batch");
}

Expected<Program> Program::load(CompiledProgram compiled) {
  Program program;
  std::optional<DeviceCode> &device = compiled.device;
  if (Error error = linkModel(compiled.code, device ? cuda::getDeviceSymbols()
                                                    : getRuntimeSymbols())
                        .moveInto(program.model))
    return error;
  if (compiled.preparation)
    if (Error error = linkModel(*compiled.preparation, getRuntimeSymbols())
                          .moveInto(program.preparation))
      return error;
  if (device) {
    program.executable = std::make_shared<cuda::Executable>(
        program.model, std::move(device->ptx), std::move(device->failures));
    program.gpu = device->gpu;
  } else if (Error error =
                 checkMemory(*program.model, compiled.info.signature)) {
    return error;
  }
  program.info = std::make_shared<ProgramInfo>(std::move(compiled.info));
  return program;
}

static Expected<Tensor> findMemory(DType dtype, ArrayRef<int64_t> shape,
                                   const Tensor *given) {
  if (given && (given->getDType() != dtype || given->getShape() != shape))
    return createStringError("it is " + spellType(dtype, shape) +
                             ", but its destination is " + given->spellType());
  // Nothing is written to an empty one, which may have no address.
  if (!given || given->getNumElements() == 0)
    return Tensor::allocate(dtype, shape);
  if (!given->getBytes().data() ||
      !isAddrAligned(Align(getInfo(dtype).bytes), given->getBytes().data()))
    return createStringError("its destination is not aligned");
  return *given;
}

/// The tensor on the host that result `index` goes into.
static Expected<Tensor> findResultMemory(ArrayRef<Port> ports,
                                         ArrayRef<Tensor> destinations,
                                         size_t index,
                                         ArrayRef<int64_t> shape) {
  Expected<Tensor> tensor =
      findMemory(ports[index].dtype, shape,
                 destinations.empty() ? nullptr : &destinations[index]);
  if (tensor)
    return tensor;
  return createStringError("result '" + ports[index].name +
                           "': " + toString(tensor.takeError()));
}

namespace {
/// Gives a running model the memory for its results.
struct ResultAllocator {
  static void *allocate(void *user, int64_t index, const int64_t *shape,
                        int64_t rank, int64_t /*bytes*/) {
    auto &self = *static_cast<ResultAllocator *>(user);
    Expected<Tensor> tensor = findResultMemory(self.ports, self.destinations,
                                               index, ArrayRef(shape, rank));
    if (tensor)
      return const_cast<char *>(
          self.tensors[index].emplace(*tensor).getBytes().data());
    self.error = toString(tensor.takeError());
    return nullptr;
  }

  ArrayRef<Port> ports;
  ArrayRef<Tensor> destinations;
  std::vector<std::optional<Tensor>> tensors;
  std::string error;
};
} // namespace

static std::vector<SiteCounts> splitBySite(ArrayRef<SiteInfo> known,
                                           size_t numSites,
                                           ArrayRef<uint64_t> counters,
                                           ArrayRef<uint64_t> histograms) {
  std::vector<SiteCounts> sites(numSites);
  for (auto [index, site] : enumerate(sites)) {
    static const SiteInfo watch;
    site.read(index < known.size() ? known[index] : watch,
              counters.drop_front(index * FMT_COUNTERS_PER_SITE));
    if (!histograms.empty())
      site.histogram = histograms.slice(index * HistogramLayout::kNumBins,
                                        HistogramLayout::kNumBins);
  }
  return sites;
}

void Program::readCounts(ArrayRef<uint64_t> counters,
                         ArrayRef<uint64_t> histograms,
                         RunResult &result) const {
  size_t numRows = info->sites.size() + info->watches.size();
  if (counters.size() < numRows * FMT_COUNTERS_PER_SITE)
    return;
  std::vector<SiteCounts> rows =
      splitBySite(info->sites, numRows, counters, histograms);
  result.origins = readOrigins(*info, rows);
  rows.resize(info->sites.size());
  result.counts = std::move(rows);
}

Error Program::checkNumArguments(size_t count) const {
  size_t expected = getSignature().arguments.size();
  if (count == expected)
    return Error::success();
  return createStringError("the model takes " +
                           spellCount(expected, "argument") + ", but got " +
                           spellCount(count));
}

Expected<RunResult> Program::runOnDevice(ArrayRef<Tensor> arguments,
                                         const RunOptions &options) const {
  Expected<cuda::Stream> stream = cuda::Stream::get(gpu);
  if (!stream)
    return stream.takeError();
  std::vector<Tensor> copies;
  for (const Tensor &argument : arguments) {
    Expected<Tensor> copy = upload(argument, *stream);
    if (!copy)
      return copy.takeError();
    copies.push_back(std::move(*copy));
  }
  Expected<StartedRun> started = start(copies, options, {*stream});
  if (!started)
    return started.takeError();
  Expected<RunResult> result = finish(started->run);
  if (!result)
    return result;
  for (auto [index, made] : enumerate(started->results)) {
    Expected<Tensor> tensor =
        findResultMemory(getSignature().results, options.destinations, index,
                         made.tensor.getShape());
    if (!tensor)
      return tensor.takeError();
    StringRef bytes = made.tensor.getBytes();
    if (Error error =
            stream->download(const_cast<char *>(tensor->getBytes().data()),
                             bytes.begin(), bytes.size()))
      return error;
    result->results.push_back({made.name, std::move(*tensor)});
  }
  return result;
}

Expected<std::vector<Tensor>>
Program::bindArguments(ArrayRef<Tensor> arguments) const {
  if (Error error = checkNumArguments(arguments.size()))
    return error;
  std::vector<Tensor> bound;
  for (auto [port, data] : zip_equal(getSignature().arguments, arguments)) {
    Expected<Tensor> tensor = bindArgument(port, data, {}, "the call");
    if (!tensor)
      return tensor.takeError();
    bound.push_back(std::move(*tensor));
  }
  return bound;
}

static std::vector<FmtArgument> describe(ArrayRef<Tensor> tensors) {
  std::vector<FmtArgument> descriptors;
  for (const Tensor &tensor : tensors)
    descriptors.push_back(
        {tensor.getBytes().begin(), tensor.getShape().data()});
  return descriptors;
}

namespace {
/// What runs add to.
struct Tallies {
  explicit Tallies(const FmtModel &model)
      : counters(model.numCounters), histograms(model.numHistogramBins) {}

  std::vector<uint64_t> counters, histograms;
};
} // namespace

static Error runModel(const FmtModel &model, ArrayRef<FmtArgument> arguments,
                      decltype(FmtCall::allocateResult) allocate, void *user,
                      Tallies &counts, const RunOptions &options) {
  FmtCall call{.arguments = arguments.data(),
               .allocateResult = allocate,
               .user = user,
               .counts = counts.counters.data(),
               .histograms = counts.histograms.data(),
               .seed = options.seed,
               .callNumber = options.callNumber,
               .threads = options.threads,
               .biasShift = options.biasShift};
  if (const char *failure = fmtRun(&model, &call))
    return createStringError(Twine("the model failed: ") + failure);
  return Error::success();
}

/// The results and the counts of a preparation.
struct Program::Prepared {
  static void *allocate(void *user, int64_t index, const int64_t * /*shape*/,
                        int64_t /*rank*/, int64_t bytes) {
    std::optional<Tensor> memory =
        expectedToOptional(Tensor::allocate(DType::I8, bytes));
    if (!memory)
      return nullptr;
    auto &results = static_cast<Prepared *>(user)->results;
    return const_cast<char *>(
        results.emplace(index, *memory).first->second.getBytes().data());
  }

  Tallies counts;
  std::map<int64_t, Tensor> results = {};
};

Expected<Program> Program::freeze(ArrayRef<Tensor> arguments,
                                  const RunOptions &options) const {
  if (!preparation)
    return *this;
  Expected<std::vector<Tensor>> bound = bindArguments(arguments);
  if (!bound)
    return bound.takeError();
  auto made = std::make_shared<Prepared>(Tallies(*preparation));
  if (Error error = runModel(*preparation, describe(*bound), Prepared::allocate,
                             made.get(), made->counts, options))
    return error;
  Program frozen = *this;
  frozen.prepared = std::move(made);
  return frozen;
}

Expected<RunResult> Program::run(ArrayRef<Tensor> arguments,
                                 const RunOptions &options) const {
  const Signature &signature = getSignature();
  assert((options.destinations.empty() ||
          options.destinations.size() == signature.results.size()) &&
         "each result needs a destination");
  if (preparation && !prepared) {
    Expected<Program> frozen = freeze(arguments, options);
    return frozen ? frozen->run(arguments, options) : frozen.takeError();
  }
  Expected<std::vector<Tensor>> bound = bindArguments(arguments);
  if (!bound)
    return bound.takeError();
  if (executable)
    return runOnDevice(*bound, options);

  std::vector<FmtArgument> descriptors = describe(*bound);
  if (prepared)
    for (const Tensor &kept : make_second_range(prepared->results))
      descriptors.push_back({kept.getBytes().begin(), /*shape=*/nullptr});
  Tallies counts = prepared ? prepared->counts : Tallies(*model);
  ResultAllocator allocator{signature.results, options.destinations, {}, {}};
  allocator.tensors.resize(signature.results.size());
  auto start = std::chrono::steady_clock::now();
  Error failure = runModel(*model, descriptors, ResultAllocator::allocate,
                           &allocator, counts, options);
  std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  if (!allocator.error.empty()) {
    consumeError(std::move(failure));
    return createStringError(allocator.error);
  }
  if (failure)
    return failure;

  RunResult result;
  result.seconds = elapsed.count();
  for (auto [port, tensor] : zip_equal(signature.results, allocator.tensors))
    result.results.push_back({port.name, std::move(tensor.value())});
  readCounts(counts.counters, counts.histograms, result);
  return result;
}
