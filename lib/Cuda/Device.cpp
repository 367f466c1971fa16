//===- Device.cpp - One GPU, shared with the frameworks -------------------===//

#include "Device.h"

#include "fmt-mlir/Runtime/Interrupt.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <mutex>
#include <thread>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

/// Finds the device's name, and checks that it can run our kernels.
static Error identify(Device &device, unsigned number, int id) {
  constexpr int kMajor = 75, kMinor = 76, kMinMajor = 8;
  const Driver &driver = device.driver;
  char name[256] = {};
  int major = 0, minor = 0;
  for (Status status : {driver.getName(name, sizeof(name) - 1, id),
                        driver.getAttribute(&major, kMajor, id),
                        driver.getAttribute(&minor, kMinor, id)})
    if (Error error = driver.check(status, "identify the GPU"))
      return error;
  device.name = formatv("cuda:{0} ({1})", number, name);
  if (major >= kMinMajor)
    return Error::success();
  return createStringError(formatv(
      "the GPU {0} has compute capability {1}.{2}, and fmt-mlir needs 8.0; "
      "use an A100 or a later one, or the device cpu",
      name, major, minor));
}

static Error open(Device &device, unsigned number) {
  constexpr unsigned kNonBlocking = 1;
  constexpr int kReleaseThreshold = 4;
  const Driver &driver = device.driver;
  int count = 0, id = 0;
  if (Error error = driver.check(driver.countDevices(&count), "count the GPUs"))
    return error;
  if (std::cmp_greater_equal(number, count))
    return createStringError(formatv("there is no device cuda:{0}; NVIDIA's "
                                     "driver finds {1}, numbered from 0",
                                     number, count));
  if (Error error = driver.check(driver.getDevice(&id, number), "find the GPU"))
    return error;
  if (Error error = identify(device, number, id))
    return error;
  size_t bytes = 0;
  for (Status status : {driver.getTotalMemory(&bytes, id),
                        driver.retainContext(&device.context, id)})
    if (Error error = driver.check(status, "open the GPU"))
      return error;

  PoolProperties properties{.device = id};
  if (Error error = device.call("create a stream", &Driver::createStream,
                                &device.stream, kNonBlocking))
    return error;
  if (Error error = device.call("create a pool of memory", &Driver::createPool,
                                &device.pool, &properties))
    return error;
  // By default, each wait would give all memory back, and each call ask again.
  uint64_t kept = bytes / 8;
  return device.call("create a pool of memory", &Driver::setPoolAttribute,
                     device.pool, kReleaseThreshold, &kept);
}

Expected<const Device &> Device::get(unsigned number) {
  Expected<const Driver &> driver = Driver::get();
  if (!driver)
    return driver.takeError();
  static std::mutex mutex;
  // Other threads may still use them when the process exits.
  static auto *devices = new std::map<unsigned, Device>;
  std::scoped_lock lock(mutex);
  if (!devices->contains(number)) {
    Device device{*driver};
    if (Error error = open(device, number))
      return error;
    devices->emplace(number, device);
  }
  return devices->at(number);
}

Error Device::waitFor(Status (*Driver::*query)(Handle), Handle handle) const {
  using namespace std::chrono;
  steady_clock::time_point start = steady_clock::now();
  Status status;
  while ((status = tryCall(query, handle)) == Status::NotReady) {
    if (isInterrupted())
      return createStringError(kInterrupted);
    if (steady_clock::now() - start > 20ms)
      std::this_thread::sleep_for(200us);
  }
  return driver.check(status, "run on the GPU");
}
