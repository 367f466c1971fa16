//===- Streams.cpp - Streams, events and memory ---------------------------===//

#include "Driver.h"
#include <cstring>
#include <list>
#include <utility>

using namespace stand_in;
using Clock = std::chrono::steady_clock;

struct CUevent_st {
  /// Where it was last recorded, and when that stream came to it.
  CUstream stream = nullptr;
  std::shared_ptr<std::optional<Clock::time_point>> time;
  bool wasAsked = false;
};

namespace {
struct Resources {
  std::list<CUstream_st> streams;
  std::map<const char *, size_t> pinned;
  int64_t usedBytes = 0;
};
} // namespace

static Resources &getResources() {
  static auto *resources = new Resources;
  return *resources;
}

void CUstream_st::drain(const std::function<bool()> &isEnough) {
  wasAsked = false;
  while (!work.empty() && !(isEnough && isEnough())) {
    std::function<void()> next = std::move(work.front());
    work.pop_front();
    next();
  }
}

CUstream_st &stand_in::getStream(CUstream stream) {
  require(!stream || stream->context == getContext(),
          CUDA_ERROR_INVALID_HANDLE);
  return stream ? *stream : getContext()->defaultStream;
}

//===----------------------------------------------------------------------===//
// Streams and events
//
// Unfinished work is not ready when first asked about, and runs when asked
// again.
//===----------------------------------------------------------------------===//

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return respond(__func__, [&] {
    *stream = &getResources().streams.emplace_back(CUstream_st{getContext()});
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return respond(__func__, [&] {
    CUstream_st &stream = getStream(handle);
    require(stream.work.empty() || std::exchange(stream.wasAsked, true),
            CUDA_ERROR_NOT_READY);
    stream.drain();
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return respond(__func__, [&] { getStream(stream).drain(); });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return respond(__func__, [&] { getStream(stream).isCapturing = true; });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  return respond(__func__, [&] {
    *status = getStream(stream).isCapturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                            : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return respond(__func__, [&] {
    require(getContext() && flags == CU_EVENT_DEFAULT);
    *event = new CUevent_st;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return respond(__func__, [&] { delete event; });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return respond(__func__, [&] {
    *event = {&getStream(stream),
              std::make_shared<std::optional<Clock::time_point>>()};
    event->stream->work.emplace_back(
        [time = event->time] { *time = Clock::now(); });
  });
}

static void waitFor(CUevent event) {
  if (getContext() && event->time)
    event->stream->drain([&] { return event->time->has_value(); });
}

CUresult cuEventQuery(CUevent event) {
  return respond(__func__, [&] {
    require(!event->time || *event->time ||
                std::exchange(event->wasAsked, true),
            CUDA_ERROR_NOT_READY);
    waitFor(event);
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return respond(__func__, [&] { waitFor(event); });
}

// The header means later versions by these names.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start,
                                       CUevent end) {
  return respond(__func__, [&] {
    require(start->time && *start->time && end->time && *end->time,
            CUDA_ERROR_NOT_READY);
    *milliseconds =
        std::chrono::duration<float, std::milli>(**end->time - **start->time)
            .count();
  });
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static int64_t getTotalBytes() {
  return getSetting("MEMORY", int64_t{8} << 30);
}

static char *reach(CUdeviceptr address, size_t bytes) {
  findAllocation(address, bytes);
  return reinterpret_cast<char *>(getOffset(address));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
  return respond(__func__, [&] { *bytes = getTotalBytes(); });
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  return respond(__func__, [&] {
    CUmemPoolProps expected;
    std::memset(&expected, 0, sizeof(expected));
    expected.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    expected.location = {CU_MEM_LOCATION_TYPE_DEVICE, properties->location.id};
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): all else must be
    // 0.
    require(std::memcmp(properties, &expected, sizeof(expected)) == 0);
    *pool = reinterpret_cast<CUmemoryPool>(getContext());
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute attribute,
                               void *) {
  return respond(__func__, [&] {
    require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  return respond(__func__, [&] {
    constexpr size_t kAlignment = 256;
    require(bytes > 0 &&
            pool == reinterpret_cast<CUmemoryPool>(getStream(stream).context));
    auto fits = [&] {
      return std::cmp_less_equal(bytes,
                                 getTotalBytes() - getResources().usedBytes);
    };
    getStream(stream).drain(fits);
    require(fits(), CUDA_ERROR_OUT_OF_MEMORY);
    // The gap keeps a small overrun from landing in the next allocation.
    void *memory =
        std::aligned_alloc(kAlignment, (bytes / kAlignment + 2) * kAlignment);
    require(memory, CUDA_ERROR_OUT_OF_MEMORY);
    std::memset(memory, 0xa5, bytes);
    *address = makeAddress(Space::Global, reinterpret_cast<uint64_t>(memory));
    getAllocations()[*address] = bytes;
    getResources().usedBytes += bytes;
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return respond(__func__, [&] {
    require(getAllocations().contains(address));
    getStream(stream).work.emplace_back([address] {
      getResources().usedBytes -= getAllocations().at(address);
      std::free(reach(address, 0));
      getAllocations().erase(address);
    });
  });
}

/// Lets a test pass a framework's memory on the host for memory of a GPU.
CUresult cuMemHostRegister(void *memory, size_t bytes, unsigned) {
  return respond(__func__, [&] {
    auto start = reinterpret_cast<uint64_t>(memory);
    std::erase_if(getAllocations(), [&](auto &old) {
      return old.first > start && old.first + old.second <= start + bytes;
    });
    getAllocations()[start] = bytes;
  });
}

CUresult cuMemAllocHost(void **memory, size_t bytes) {
  return respond(__func__, [&] {
    getContext();
    *memory = std::memset(new char[bytes], 0xa5, bytes);
    getResources().pinned[static_cast<char *>(*memory)] = bytes;
  });
}

CUresult cuMemFreeHost(void *memory) {
  return respond(__func__, [&] {
    require(getResources().pinned.erase(static_cast<char *>(memory)));
    delete[] static_cast<char *>(memory);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream stream) {
  return respond(__func__, [&] {
    getStream(stream).work.emplace_back(
        [to, staged = std::string(static_cast<const char *>(from), bytes)] {
          staged.copy(reach(to, staged.size()), staged.size());
        });
  });
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  return respond(__func__, [&] {
    getStream(stream).work.emplace_back(
        [=] { std::memcpy(to, reach(from, bytes), bytes); });
    if (!getResources().pinned.contains(static_cast<char *>(to)))
      getStream(stream).drain();
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  return respond(__func__, [&] {
    getStream(stream).work.emplace_back(
        [=] { std::memcpy(reach(to, bytes), reach(from, bytes), bytes); });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes,
                         CUstream stream) {
  return respond(__func__, [&] {
    getStream(stream).work.emplace_back(
        [=] { std::memset(reach(to, bytes), value, bytes); });
  });
}
