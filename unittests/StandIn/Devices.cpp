//===- Devices.cpp - Devices, contexts and modules ------------------------===//

#include "Driver.h"
#include <cstring>
#include <fstream>
#include <iostream>
#include <list>
#include <mutex>
#include <unistd.h>

using namespace stand_in;

struct CUmod_st {
  Module module;
  std::list<CUfunc_st> functions = {};
};

static thread_local std::vector<CUcontext> contexts;
static pid_t initializer = 0;
static char lastFault[1024];

int64_t stand_in::getSetting(const char *name, int64_t otherwise) {
  const char *text = std::getenv((std::string("FMT_STAND_IN_") + name).c_str());
  return text ? std::stoll(text) : otherwise;
}

void stand_in::trace(const std::string &line) {
  if (const char *path = std::getenv("FMT_STAND_IN_TRACE"))
    std::ofstream(path, std::ios::app) << line << "\n";
}

CUresult stand_in::respond(const char *name,
                           const std::function<void()> &body) {
  static std::mutex mutex;
  if (initializer != getpid())
    return CUDA_ERROR_NOT_INITIALIZED;
  std::scoped_lock lock(mutex);
  trace(name);
  try {
    body();
    return CUDA_SUCCESS;
  } catch (CUresult result) {
    return result;
  } catch (const std::exception &fault) {
    std::snprintf(lastFault, sizeof(lastFault), "stand-in: %s", fault.what());
    std::cerr << lastFault << "\n";
    if (!contexts.empty())
      contexts.back()->isDead = true;
    return CUDA_ERROR_LAUNCH_FAILED;
  }
}

CUcontext stand_in::getContext() {
  require(!contexts.empty(), CUDA_ERROR_INVALID_CONTEXT);
  require(!contexts.back()->isDead, CUDA_ERROR_LAUNCH_FAILED);
  return contexts.back();
}

CUresult cuDriverGetVersion(int *version) {
  *version = getSetting("VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned) {
  if (!initializer)
    initializer = getpid();
  return respond(__func__, [] {
    require(getSetting("DEVICES", 2) > 0, CUDA_ERROR_NO_DEVICE);
  });
}

CUresult cuGetErrorString(CUresult result, const char **text) {
  *text = result == CUDA_ERROR_LAUNCH_FAILED ? lastFault
                                             : "stand-in: a call is invalid";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  return respond(__func__, [&] { *count = getSetting("DEVICES", 2); });
}

CUresult cuDeviceGet(CUdevice *device, int number) {
  return respond(__func__, [&] {
    require(number >= 0 && number < getSetting("DEVICES", 2),
            CUDA_ERROR_INVALID_DEVICE);
    *device = number;
  });
}

CUresult cuDeviceGetName(char *name, int size, CUdevice) {
  return respond(__func__, [&] { std::snprintf(name, size, "Stand-in"); });
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice) {
  return respond(__func__, [&] {
    bool isMajor = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
    require(isMajor ||
            attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    int64_t capability = getSetting("CAPABILITY", 80);
    *value = isMajor ? capability / 10 : capability % 10;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return respond(__func__, [&] {
    static auto *primaries = new std::map<CUdevice, CUctx_st>;
    *context = &(*primaries)[device];
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  if (initializer != getpid())
    return CUDA_ERROR_NOT_INITIALIZED;
  contexts.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  if (contexts.empty())
    return CUDA_ERROR_INVALID_CONTEXT;
  *context = contexts.back();
  contexts.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **) {
  return respond(__func__, [&] {
    getContext();
    for (CUjit_option option : std::span(options, count))
      require(option == CU_JIT_ERROR_LOG_BUFFER ||
              option == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    *module = new CUmod_st{parse(static_cast<const char *>(image))};
  });
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  return respond(__func__, [&] {
    require(module->module.functions.contains(name), CUDA_ERROR_NOT_FOUND);
    module->functions.push_back(
        {std::make_shared<Kernel>(link(module->module, name)), getContext()});
    *function = &module->functions.back();
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return respond(__func__, [&] {
    std::unique_ptr<CUmod_st> owner(module);
    for (const CUfunc_st &function : module->functions)
      if (function.kernel.use_count() > 1 && !function.context->isDead)
        throw Fault("a module is unloaded before " + function.kernel->name +
                    " has run");
  });
}
