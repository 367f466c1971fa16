//===- Driver.cpp - NVIDIA's driver, loaded when first used ---------------===//

#include "Driver.h"

#include "llvm/Support/FormatVariadic.h"
#include <dlfcn.h>
#include <mutex>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

Error Driver::check(Status status, const Twine &action) const {
  const char *reason = "an unknown error";
  switch (status) {
  case Status::Success:
    return Error::success();
  case Status::OutOfMemory:
    reason = "the GPU has not enough free memory; use a smaller batch, or let "
             "other programs and frameworks hold less of it";
    break;
  case Status::NotInitialized:
    return createStringError(
        "CUDA does not work in a process that was forked after using it; "
        "start workers with `spawn`");
  case Status::NoDevice:
    reason = "NVIDIA's driver finds no GPU; check CUDA_VISIBLE_DEVICES, or use "
             "the device cpu";
    break;
  default:
    if (const char *text = nullptr;
        getErrorString(status, &text) == Status::Success)
      reason = text;
    return createStringError("cannot " + action + ": " + reason +
                             " (CUDA error " + Twine(static_cast<int>(status)) +
                             ")");
  }
  return createStringError("cannot " + action + ": " + reason);
}

static Error load(Driver &driver) {
  // This one brought cuGraphInstantiateWithFlags.
  constexpr int kMinVersion = 11040;
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return createStringError(Twine("cannot load NVIDIA's driver (") +
                             dlerror() +
                             "); install it, or use the device cpu");
  const char *missing = nullptr;
#define FUNCTION(member, symbol, ...)                                          \
  driver.member =                                                              \
      reinterpret_cast<decltype(driver.member)>(dlsym(library, #symbol));      \
  missing = driver.member ? missing : #symbol;
#include "Driver.def"

  int version = 0;
  if (driver.getVersion && driver.getVersion(&version) == Status::Success &&
      version < kMinVersion)
    return createStringError(
        formatv("NVIDIA's driver is for CUDA {0}.{1}, and fmt-mlir needs 11.4; "
                "install driver 470 or later",
                version / 1000, version % 1000 / 10));
  if (missing)
    return createStringError(Twine("libcuda.so.1 lacks ") + missing +
                             "; install NVIDIA's driver 470 or later");
  return driver.check(driver.init(0), "start CUDA");
}

Expected<const Driver &> Driver::get() {
  static std::mutex mutex;
  static Driver driver;
  static bool isLoaded = false;
  std::scoped_lock lock(mutex);
  if (!isLoaded)
    if (Error error = load(driver))
      return error;
  isLoaded = true;
  return driver;
}
