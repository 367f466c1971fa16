//===- Passes.td - The passes that decide bits -------------*- tablegen -*-===//

#ifndef FMT_MLIR_NUMERICS_PASSES_TD
#define FMT_MLIR_NUMERICS_PASSES_TD

include "fmt-mlir/Dialect/Dialects.td"
include "mlir/Pass/PassBase.td"

def VerifyBiasShiftPass : Pass<"fmt-verify-bias-shift", "::mlir::ModuleOp"> {
  let summary = "Refuse a model whose format cannot change at run time";
  let description = [{
    `fmt-shift-bias` and `fmt-vary-layout` are right only for storage-level
    emulation of a model in f32 or f64. That can no longer be told where they
    run.
  }];
}

def LowerAffinePass : Pass<"fmt-lower-affine", "::mlir::ModuleOp"> {
  let summary = "Rewrite affine ops with arith and scf";
  let description = [{
    Unlike upstream's pass, this folds nothing.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def RemoveEdgesPass : Pass<"fmt-remove-edges", "::mlir::ModuleOp"> {
  let summary = "Replace each fmt.edge by its casts";
  let description = [{
    An edge that stores its values in a narrower type becomes a cast to that
    type and back. Any other disappears.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ZeroUnwrittenPass : Pass<"fmt-zero-unwritten", "::mlir::ModuleOp"> {
  let summary = "Give unwritten elements and poison the value zero";
  let description = [{
    A rounding of a whole tensor would otherwise count what the memory happens
    to hold.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def WidenSumsPass : Pass<"fmt-widen-sums", "::mlir::ModuleOp"> {
  let summary = "Accumulate JAX's narrow sums in f32";
  let description = [{
    Applies to contractions, to sums of more than 32 terms and to scans of more
    than 16, in builtin floats narrower than f32, as XLA does on a CPU.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def DecomposeTensorOpsPass
    : Pass<"fmt-decompose-tensor-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite the ops on tensors that have no code of their own";
  let description = [{
    Padding, joining, packing, softmax and splats become fills, slices and
    generics, after assertions that their sizes agree.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def MoveIntoBodiesPass : Pass<"fmt-move-into-bodies", "::mlir::ModuleOp"> {
  let summary = "Move arithmetic on tensors into linalg.generic";
  let description = [{
    Later passes then see only scalars. In a reduction, `sum + a * b` becomes an
    fma. Fast-math flags are cleared.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def WidenNarrowFloatsPass
    : Pass<"fmt-widen-narrow-floats", "::mlir::ModuleOp"> {
  let summary = "Replace builtin floats narrower than f32 by f32 and roundings";
  let description = [{
    The roundings do not count. Signatures, buffers and the ops of other
    dialects keep their types, and values are converted there, by their bits.
  }];
  let dependentDialects = Fmt_StructuredDialects;
  let options = [
    Option<"passCodes", "pass-codes", "bool", "false",
           "Let the entry function take and give integer codes">,
  ];
}

def DefineIntegersPass : Pass<"fmt-define-integers", "::mlir::ModuleOp"> {
  let summary = "Give a value to the integer ops that could give poison";
  let description = [{
    Overflow wraps, a shift by the type's width or more moves every bit out, and
    a cast from a float saturates and turns NaN into 0.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandRoundingsPass : Pass<"fmt-expand-roundings", "::mlir::ModuleOp"> {
  let summary = "Reduce the dialect to arith, fmt.round and fmt.tally";
  let description = [{
    `!fmt.float` becomes its carrier. Arithmetic gives a value that rounds as
    its exact result would. Stochastic rounding gets its random bits, from two
    `i64` arguments that this adds: the seed and the call number.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def ShiftBiasPass : Pass<"fmt-shift-bias", "::mlir::ModuleOp"> {
  let summary = "Let each call raise the bias of every format";
  let description = [{
    Adds an `i32` argument k. Each `fmt.round` then rounds its input times 2^k,
    and the result is divided again.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def VaryLayoutPass : Pass<"fmt-vary-layout", "::mlir::ModuleOp"> {
  let summary = "Let each call choose the format's exponent, mantissa and bias";
  let description = [{
    Adds an `i32` argument `layout`, before those of `fmt.added_arguments`, and
    gives it to each `fmt.round`. Its low three bytes are the mantissa bits, and
    the exponents of the first and the last normal binade, each plus 127.

    ```mlir
    %y = fmt.round #f16 (%x, %layout : i32) varies site 0 : f32 to f32
    ```
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def DropCountsPass : Pass<"fmt-drop-counts", "::mlir::ModuleOp"> {
  let summary = "Stop counting";
  let description = [{
    Each `fmt.round` loses its site, and each `fmt.tally` is erased. Random bits
    stay those of the site.
  }];
}

def ExpandFunctionsPass : Pass<"fmt-expand-functions", "::mlir::ModuleOp"> {
  let summary = "Define elementary functions in basic operations";
  let description = [{
    An op such as `math.exp` becomes a `fmt.call` of a private function, which
    is defined once for each type.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def InsertChecksPass : Pass<"fmt-insert-checks", "::mlir::ModuleOp"> {
  let summary = "Assert what the IR leaves undefined";
  let description = [{
    That is an index or a slice out of range, sizes that disagree, a step that
    is not positive, and integer division by zero. A checked op is also made
    harmless, as a kernel goes on after a failure. The least integer divided by
    -1 gives itself.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def ResolveSizesPass : Pass<"fmt-resolve-sizes", "::mlir::ModuleOp"> {
  let summary = "Take each size from where its memory is asked for";
  let description = [{
    A `tensor.dim` then leaves the body that it is in, and no longer uses the
    result of another op, which would keep that op from being fused.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def DropPositionsPass : Pass<"fmt-drop-positions", "::mlir::ModuleOp"> {
  let summary = "Find a maximum without its position, if nothing needs that";
  let description = [{
    Exporters write a maximum or a minimum as one op that also gives where it
    is. Such an op must take its terms one by one, and a plain one need not.
  }];
}

def OrderSumsPass : Pass<"fmt-order-sums", "::mlir::ModuleOp"> {
  let summary = "Give each reduction its order";
  let description = [{
    A reduction becomes a parallel `linalg.generic` with explicit loops.
    Contractions add in index order, and beyond 8,192 terms in chunks. A sum
    along contiguous memory becomes 16 interleaved partial sums, or 256 for a
    long sum to one number, unless it has just 16 or 32 terms. No choice depends
    on the machine.

    A reduction whose points cannot be computed apart, on scalars, stays as it
    is and runs in index order.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

#endif // FMT_MLIR_NUMERICS_PASSES_TD
