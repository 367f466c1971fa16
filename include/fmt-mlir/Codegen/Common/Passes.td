//===- Passes.td - Passes that every target shares ---------*- tablegen -*-===//
//
// None of these changes a bit or a count.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_CODEGEN_COMMON_PASSES_TD
#define FMT_MLIR_CODEGEN_COMMON_PASSES_TD

include "fmt-mlir/Dialect/Dialects.td"
include "mlir/Pass/PassBase.td"

def IsolateEntryPass : Pass<"fmt-isolate-entry", "::mlir::ModuleOp"> {
  let summary = "Leave only the entry function, as main";
  let description = [{
    A module that still has calls, parallel loops or foreign ops goes through
    `fmt-import` first.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def FormKernelsPass : Pass<"fmt-form-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn structured ops into kernels";
  let description = [{
    Each `linalg` op becomes a `fmt.kernel`, without its dimensions of length 1.
    One whose points cannot be computed apart, on scalars, stays for
    `fmt-bufferize` to make plain loops of.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def MarkPreparedPass : Pass<"fmt-mark-prepared", "::mlir::ModuleOp"> {
  let summary = "Find the kernels that need not run in each call";
  let description = [{
    If an argument is `fmt.frozen`, each kernel of static size that depends only
    on such arguments and on constants becomes `fmt.prepared`. Fusion keeps
    those apart from the others.
  }];
}

def FuseKernelsPass : Pass<"fmt-fuse-kernels", "::mlir::ModuleOp"> {
  let summary = "Fuse kernels with their producers";
  let description = [{
    Transposes and broadcasts disappear into their readers. A kernel merges with
    a producer that has the same points, or takes in one whose elements it reads
    exactly once. No rounding is duplicated, so no count changes.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def NarrowPreparedPass : Pass<"fmt-narrow-prepared", "::mlir::ModuleOp"> {
  let summary = "Keep rounded weights as their format's codes";
  let description = [{
    A prepared kernel whose values have a format of at most 16 bits writes
    codes, and its readers decode them. That pays only where the time goes to
    reading memory, so it applies to large tensors whose elements each call
    reads a few times at most.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def SplitPreparedPass : Pass<"fmt-split-prepared", "::mlir::ModuleOp"> {
  let summary = "Keep the prepared kernels, or all others";
  let description = [{
    The preparation takes the model's arguments, and gives the prepared tensors
    that the rest reads. The rest takes those after its own arguments, and
    before the added ones. Each rounding is in one of the two.
  }];
  let options = [
    Option<"preparation", "preparation", "bool", "false",
           "Keep the prepared kernels">,
  ];
}

def BufferizePass : Pass<"fmt-bufferize", "::mlir::ModuleOp"> {
  let summary = "Replace tensors by buffers";
  let description = [{
    The entry function takes and gives dense buffers, and never writes to an
    argument. Copies become kernels, and the remaining `linalg` ops become
    loops.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def PlanMemoryPass : Pass<"fmt-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Give each buffer its place";
  let description = [{
    Results are computed where the caller wants them. Other buffers of static
    size get offsets in one arena. The rest stay on the heap, and are freed
    after their last use, or at the end of an iteration that does not pass them
    on.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def LocateAssertionsPass : Pass<"fmt-locate-assertions", "::mlir::ModuleOp"> {
  let summary = "Start the message of each assertion with its source line";
  let description = [{
    This comes before outlining, so that two kernels share their code only if
    they fail with the same message.
  }];
}

def OutlineKernelsPass : Pass<"fmt-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace each kernel by the launch of a shared function";
  let description = [{
    Buffers, scalars and the numbers of sites become arguments of a
    `fmt.kernel_func`, so the layers of a model share their code. An
    `scf.forall` of scalar code on buffers becomes one that works in place.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def InlineFunctionsPass : Pass<"fmt-inline-functions", "::mlir::ModuleOp"> {
  let summary = "Inline each fmt.call";
  let description = [{
    This comes after outlining, so that a function is copied once for each
    distinct kernel.
  }];
}

#endif // FMT_MLIR_CODEGEN_COMMON_PASSES_TD
