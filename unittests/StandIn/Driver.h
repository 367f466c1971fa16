//===- Driver.h - What the stand-in's functions share -----------*- C++ -*-===//
//
// NVIDIA's own header declares the functions, so a test also shows that
// lib/Cuda calls them with the right names, numbers and layouts.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_UNITTESTS_STANDIN_DRIVER_H
#define FMT_MLIR_UNITTESTS_STANDIN_DRIVER_H

#include "Machine.h"
#include <chrono>
#include <cuda.h>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

/// Work runs as late as the rules allow, so that a missing wait shows.
struct CUstream_st {
  /// Runs work until `isEnough`, or else all.
  void drain(const std::function<bool()> &isEnough = nullptr);

  CUcontext context;
  std::deque<std::function<void()>> work = {};
  bool isCapturing = false, wasAsked = false;
};

struct CUctx_st {
  CUstream_st defaultStream{this};
  /// After a fault in a kernel, every call in the context fails.
  bool isDead = false;
};

struct CUfunc_st {
  std::shared_ptr<const stand_in::Kernel> kernel;
  CUcontext context;
};

namespace stand_in {

/// The environment variable `FMT_STAND_IN_<name>`, as a number.
int64_t getSetting(const char *name, int64_t otherwise);

/// Appends a line to the file that FMT_STAND_IN_TRACE names.
void trace(const std::string &line);

/// Runs the body of one of the driver's functions, alone. It may throw a
/// CUresult or a Fault.
CUresult respond(const char *name, const std::function<void()> &body);

/// The thread's context, which must exist and be alive.
CUcontext getContext();
/// Null is the context's default stream.
CUstream_st &getStream(CUstream stream);

inline void require(bool condition,
                    CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition)
    throw otherwise;
}

} // namespace stand_in

#endif // FMT_MLIR_UNITTESTS_STANDIN_DRIVER_H
