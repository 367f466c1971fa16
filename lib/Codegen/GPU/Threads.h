//===- Threads.h - What each gpu.func has -----------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_THREADS_H
#define FMT_MLIR_LIB_CODEGEN_GPU_THREADS_H

#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace mlir::fmt {

inline constexpr int64_t kWarpSize = 32;
/// Of a block. A multiprocessor then has 255 registers for each.
inline constexpr int64_t kMaxThreads = 256;

/// The module of kernels that fmt-gpu-distribute made. Emits an error before.
FailureOr<gpu::GPUModuleOp> getKernels(ModuleOp module);

/// Blocks and grids have one dimension. `Op` is such as gpu::ThreadIdOp.
template <typename Op>
Expr emitId(ImplicitLocOpBuilder &builder, Type type) {
  return Expr(builder, Op::create(builder, gpu::Dimension::x))
      .cast<arith::IndexCastUIOp>(type);
}

// The last two parameters of a kernel.

/// Points to the row of counters that each of the kernel's sites has.
inline Value getSiteTable(gpu::GPUFuncOp kernel) {
  return kernel.getArgument(kernel.getNumArguments() - 2);
}
/// Points to the call's state, which Cuda/Layout.h describes.
inline Value getCallState(gpu::GPUFuncOp kernel) {
  return kernel.getArgument(kernel.getNumArguments() - 1);
}

/// The address of new shared memory, aligned for wide loads. It is named after
/// `kernel` and `purpose`.
Value createSharedMemory(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
                         StringRef purpose, int64_t bytes);

/// Emits `body` to run if `condition` holds.
void emitIf(Expr condition, function_ref<void()> body);

/// Emits a loop that counts up from `first` in `step`s, below `end`.
void emitLoop(Expr first, Expr::Operand end, int64_t step,
              function_ref<void(Expr)> body);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_THREADS_H
