//===- Passes.td - The passes that only the CPU has --------*- tablegen -*-===//

#ifndef FMT_MLIR_CODEGEN_CPU_PASSES_TD
#define FMT_MLIR_CODEGEN_CPU_PASSES_TD

include "fmt-mlir/Dialect/Dialects.td"
include "mlir/Pass/PassBase.td"

defvar Fmt_CpuDialects = !listconcat(Fmt_StructuredDialects,
                                     ["::mlir::LLVM::LLVMDialect"]);

def CpuSelectTargetPass : Pass<"fmt-cpu-select-target", "::mlir::ModuleOp"> {
  let summary = "Choose the CPU, and what its kernels count";
  let description = [{
    Writes the mark `fmt.cpu`, which the other passes read, so they cannot
    disagree.
  }];
  let dependentDialects = ["::mlir::fmt::FmtDialect"];
  let options = [
    Option<"cpu", "cpu", "std::string", [{"host"}],
           "LLVM's name of the CPU to compile for">,
    Option<"counters", "counters", "bool", "true",
           "Have counters for the sites">,
    Option<"histogram", "histogram", "bool", "false",
           "Also count the exponents that arrive at each site">,
  ];
}

def CpuPackOperandsPass : Pass<"fmt-cpu-pack-operands", "::mlir::ModuleOp"> {
  let summary = "Copy operands into the order in which loops read them";
  let description = [{
    An operand that a loop reads many times, or with a stride, is first copied
    into panels as wide as a tile. The kernel notes that tiling in its `lanes`.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def CpuCallRuntimePass : Pass<"fmt-cpu-call-runtime", "::mlir::ModuleOp"> {
  let summary = "Take arguments and memory from the runtime";
  let description = [{
    The entry function then takes only the runtime's context. It starts by
    having the call's shapes checked.
  }];
  let dependentDialects = Fmt_CpuDialects;
}

def CpuVectorizePass : Pass<"fmt-cpu-vectorize", "::mlir::ModuleOp"> {
  let summary = "Emit each kernel as tiled vector code";
  let description = [{
    A `fmt.kernel_func` becomes a function that rounds and counts on a range of
    tiles, and `fmt.schedule` shows its tiling. A `fmt.launch` hands those to
    the runtime's threads.
  }];
  let dependentDialects = Fmt_CpuDialects;
}

def CpuEmitEntryPass : Pass<"fmt-cpu-emit-entry", "::mlir::ModuleOp"> {
  let summary = "Emit the roundings and polls outside of kernels";
  let description = [{
    A long loop asks the runtime now and then whether the call was interrupted.
  }];
  let dependentDialects = Fmt_CpuDialects;
}

def CpuToLLVMPass : Pass<"fmt-cpu-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower what is left to the LLVM dialect";
  let description = [{
    A failed assertion returns from its function. The global `fmt_model`
    describes the result to `fmtRun` of the runtime library.
  }];
  let dependentDialects = Fmt_CpuDialects;
}

#endif // FMT_MLIR_CODEGEN_CPU_PASSES_TD
