//===- Passes.td - The passes that only the GPU has --------*- tablegen -*-===//

#ifndef FMT_MLIR_CODEGEN_GPU_PASSES_TD
#define FMT_MLIR_CODEGEN_GPU_PASSES_TD

include "fmt-mlir/Dialect/Dialects.td"
include "mlir/Pass/PassBase.td"

defvar Fmt_GpuDialects = !listconcat(Fmt_StructuredDialects, [
  "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect",
  "::mlir::gpu::GPUDialect"]);

def GpuMatchNaNsPass : Pass<"fmt-gpu-match-nans", "::mlir::ModuleOp"> {
  let summary = "Give each NaN that can be seen the bits that x86 gives it";
  let description = [{
    A GPU's arithmetic forgets a NaN's sign and payload. So does rounding, so
    this changes only ops whose result reaches a result of the model, a bitcast
    or a copysign without one. A loop or a function runs as it is, and again
    with that care if it has given a NaN.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def GpuExpandOpsPass : Pass<"fmt-gpu-expand-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite the ops for which a GPU would give other bits";
  let description = [{
    LLVM would compute `arith.remf` as x - trunc(x / y) * y, which is far from
    exact. `arith.maxnumf` and `arith.minnumf` would choose another of two
    zeros, and a cast from a float to `i1` would only compare its bits with zero.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def GpuParallelizeLoopsPass
    : Pass<"fmt-gpu-parallelize-loops", "::mlir::ModuleOp"> {
  let summary = "Spread the loops of scatters and scans over threads";
  let description = [{
    A loop whose iterations update different elements becomes an `scf.forall`.
    Where the data choose the element, each one gets an owner. A first
    `scf.forall` marks the updates of each owner in a bitmap. In a second, each
    owner applies its own in their order, so no bit changes.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def GpuGatherScalarsPass : Pass<"fmt-gpu-gather-scalars", "::mlir::ModuleOp"> {
  let summary = "Bring scalar code together, to share its launches";
  let description = [{
    A model rounds hundreds of constants, and each would cost a launch. So a
    kernel of one point becomes scalar code, and the scalar code that depends on
    no tensor moves to the start of its block.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def GpuMoveScalarsPass : Pass<"fmt-gpu-move-scalars", "::mlir::ModuleOp"> {
  let summary = "Leave the host only sizes and control flow";
  let description = [{
    Code between the kernels that touches a buffer or a float moves into an
    `scf.forall` of one point. It hands its values on through buffers, and the
    host takes those that it needs with `fmt.read_back`.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def GpuFlattenKernelsPass
    : Pass<"fmt-gpu-flatten-kernels", "::mlir::ModuleOp"> {
  let summary = "Join the dimensions of kernels, and the loops of contractions";
  let description = [{
    Two dimensions become one where that needs no division. The loops of a
    convolution become one, which is long enough to be cut into tiles.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def GpuDistributePass : Pass<"fmt-gpu-distribute", "::mlir::ModuleOp"> {
  let summary = "Give each point of a kernel to a thread";
  let description = [{
    A `fmt.kernel_func` becomes a `gpu.func`, and `fmt.schedule` shows how.
    Neighbouring threads take neighbouring elements, four at a time where those
    are aligned. A contraction is tiled through shared memory and registers.
    Each point keeps its own loops, so no sum changes its order.
  }];
  let dependentDialects = Fmt_GpuDialects;
}

def GpuCountPass : Pass<"fmt-gpu-count", "::mlir::ModuleOp"> {
  let summary = "Emit the roundings, counts and checks of each gpu.func";
  let description = [{
    A thread counts in registers. At its end, each warp and then the block add
    those up, and one atomic op adds each sum to the call's. A failed assertion
    leaves its number for the host, as a trap would end the process's context.
  }];
  let dependentDialects = Fmt_GpuDialects;
}

def GpuToNVVMPass : Pass<"fmt-gpu-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Lower the gpu.module to the LLVM and NVVM dialects";
  let description = [{
    Unlike upstream's pass, this calls nothing of libdevice, which approximates.
  }];
  let dependentDialects = Fmt_GpuDialects;
}

def GpuCallDriverPass : Pass<"fmt-gpu-call-driver", "::mlir::ModuleOp"> {
  let summary = "Have the runtime launch kernels and move values";
  let description = [{
    Each `gpu.launch_func` and `fmt.read_back` becomes a call, and each constant
    buffer the address of its copy on the GPU. What is left is code for the
    host, which the CPU's passes finish.
  }];
  let dependentDialects = Fmt_GpuDialects;
}

#endif // FMT_MLIR_CODEGEN_GPU_PASSES_TD
