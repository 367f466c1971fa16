//===- DeviceRun.cpp - Calls whose tensors stay on a GPU ------------------===//

#include "DeviceTensors.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Driver/Program.h"
#include "llvm/Support/Alignment.h"

using namespace mlir::fmt;
using namespace llvm;

namespace {
/// Gives a running model the memory for its results.
class DeviceResults {
public:
  DeviceResults(ArrayRef<Port> ports, const DeviceOptions &device)
      : ports(ports), device(device), results(ports.size()) {}

  /// A FmtCall's `allocateResult`.
  static void *allocate(void *user, int64_t index, const int64_t *shape,
                        int64_t rank, int64_t bytes) {
    auto &self = *static_cast<DeviceResults *>(user);
    if (Error error = self.place(index, ArrayRef(shape, rank), bytes)) {
      self.error = "result '" + self.ports[index].name +
                   "': " + toString(std::move(error));
      return nullptr;
    }
    const Result &result = self.results[index];
    return const_cast<char *>(
        (result.own ? result.own : result.given)->getBytes().data());
  }

  /// Call it once the stream has the model's kernels.
  Expected<std::vector<NamedTensor>> take() const;

  std::string error;

private:
  /// Kernels write to memory of our own if the caller's is not aligned.
  struct Result {
    std::optional<Tensor> given, own;
  };

  Error place(size_t index, ArrayRef<int64_t> shape, int64_t bytes);

  ArrayRef<Port> ports;
  const DeviceOptions &device;
  std::vector<Result> results;
};
} // namespace

Error DeviceResults::place(size_t index, ArrayRef<int64_t> shape,
                           int64_t bytes) {
  DType dtype = ports[index].dtype;
  if (Error error = countElements(shape).takeError())
    return error;
  if (device.allocateResult) {
    void *memory = device.allocateResult(index, shape, bytes);
    if (!memory && bytes)
      return createStringError("the caller has no memory for a " +
                               spellType(dtype, shape));
    results[index].given = Tensor::view(dtype, shape, memory);
    if (isAddrAligned(Align(cuda::kAlignment), memory))
      return Error::success();
  }
  return allocateOnDevice(dtype, shape, device.stream)
      .moveInto(results[index].own);
}

Expected<std::vector<NamedTensor>> DeviceResults::take() const {
  std::vector<NamedTensor> named;
  for (auto [port, result] : zip_equal(ports, results)) {
    named.push_back(
        {port.name, result.given ? *result.given : result.own.value()});
    if (!result.given || !result.own)
      continue;
    StringRef to = result.given->getBytes();
    if (Error error =
            device.stream.copy(const_cast<char *>(to.begin()),
                               result.own->getBytes().begin(), to.size()))
      return error;
  }
  return named;
}

Expected<StartedRun> Program::start(ArrayRef<Tensor> arguments,
                                    const RunOptions &options,
                                    const DeviceOptions &device) const {
  if (!executable)
    return createStringError("this program was compiled for the CPU");
  if (Error error = checkNumArguments(arguments.size()))
    return error;
  std::vector<Tensor> bound;
  for (auto [port, data] : zip_equal(getSignature().arguments, arguments)) {
    Expected<Tensor> tensor = bindOnDevice(port, data, device.stream);
    if (!tensor)
      return tensor.takeError();
    bound.push_back(std::move(*tensor));
  }
  auto descriptors = to_vector(map_range(bound, [](const Tensor &tensor) {
    return FmtArgument{tensor.getBytes().begin(), tensor.getShape().data()};
  }));

  DeviceResults results(getSignature().results, device);
  FmtCall call{.arguments = descriptors.data(),
               .allocateResult = DeviceResults::allocate,
               .user = &results,
               .counts = nullptr,
               .histograms = nullptr,
               .seed = options.seed,
               .callNumber = options.callNumber,
               .threads = 0,
               .biasShift = options.biasShift};
  Expected<cuda::Run> run =
      executable->start(call, device.stream, device.allocateScratch);
  if (!run) {
    std::string reason = toString(run.takeError());
    return createStringError(results.error.empty() ? reason : results.error);
  }
  Expected<std::vector<NamedTensor>> named = results.take();
  if (!named)
    return named.takeError();
  return StartedRun{std::move(*named), std::move(*run)};
}

Expected<RunResult> Program::finish(const cuda::Run &run) const {
  Expected<cuda::Run::Outcome> outcome = run.finish();
  if (!outcome)
    return outcome.takeError();
  RunResult result;
  result.seconds = outcome->seconds;
  readCounts(outcome->counters, outcome->histograms, result);
  return result;
}
