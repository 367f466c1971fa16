//===- Stream.cpp - A GPU's memory and its order of work ------------------===//

#include "fmt-mlir/Cuda/Stream.h"

#include "Device.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

Expected<std::optional<unsigned>> cuda::parseDevice(StringRef name) {
  if (name == "cpu")
    return std::nullopt;
  unsigned number = 0;
  if (StringRef rest = name; name == "cuda" || (rest.consume_front("cuda:") &&
                                                !rest.getAsInteger(10, number)))
    return number;
  return createStringError("unknown device '" + name +
                           "'; expected cpu, cuda, or such as cuda:1");
}

Expected<Stream> Stream::get(unsigned gpu) {
  Expected<const Device &> device = Device::get(gpu);
  if (!device)
    return device.takeError();
  return Stream(*device, device->stream);
}

Expected<Stream> Stream::borrow(unsigned gpu, void *handle) {
  Expected<const Device &> device = Device::get(gpu);
  if (!device)
    return device.takeError();
  int status = 0;
  if (Error error = device->call("use the caller's stream",
                                 &Driver::isCapturing, handle, &status))
    return error;
  if (status != 0)
    return createStringError("a CUDA graph is being captured on this stream, "
                             "and its replays would not be "
                             "counted; call the model outside of the capture, "
                             "as it replays a graph of its own");
  return Stream(*device, handle);
}

Stream Stream::getOwn() const { return {*device, device->stream}; }

StringRef Stream::getDeviceName() const { return device->name; }

Expected<std::shared_ptr<char>> Stream::allocate(int64_t bytes) const {
  void *memory = nullptr;
  if (Error error =
          device->call("allocate " + Twine(divideCeil(bytes, 1 << 20)) + " MiB",
                       &Driver::allocate, &memory, std::max<int64_t>(bytes, 1),
                       device->pool, handle))
    return error;
  return std::shared_ptr<char>(
      static_cast<char *>(memory), [self = *this](char *memory) {
        self.device->tryCall(&Driver::free, memory, self.handle);
      });
}

Error Stream::upload(void *to, const void *from, int64_t bytes) const {
  if (bytes == 0)
    return Error::success();
  return device->call("copy to the GPU", &Driver::upload, to, from, bytes,
                      handle);
}

Error Stream::download(void *to, const void *from, int64_t bytes) const {
  // A copy into ordinary memory would wait too, but not for Ctrl-C.
  if (Error error = wait(); error || bytes == 0)
    return error;
  if (Error error = device->call("copy from the GPU", &Driver::download, to,
                                 from, bytes, handle))
    return error;
  return wait();
}

Error Stream::copy(void *to, const void *from, int64_t bytes) const {
  if (bytes == 0)
    return Error::success();
  return device->call("copy on the GPU", &Driver::copy, to, from, bytes,
                      handle);
}

Error Stream::wait() const {
  return device->waitFor(&Driver::queryStream, handle);
}
