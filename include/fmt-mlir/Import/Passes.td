//===- Passes.td - The passes of fmt-import ----------------*- tablegen -*-===//
//
// None of these uses a folder or a greedy driver. Those evaluate float
// arithmetic in the IR's own type, before emulation can see it, and merge
// constants that have different locations.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_IMPORT_PASSES_TD
#define FMT_MLIR_IMPORT_PASSES_TD

include "fmt-mlir/Dialect/Dialects.td"
include "mlir/Pass/PassBase.td"

def DropCallbacksPass : Pass<"fmt-drop-callbacks", "::mlir::ModuleOp"> {
  let summary = "Erase JAX's callbacks that return nothing";
  let description = [{
    Compiled code cannot call Python. A callback such as `jax.debug.print`
    changes no value, so it goes, with a warning, and so do the tokens that
    order it.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def InlineCallsPass : Pass<"fmt-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Inline every call";
  let description = [{
    Each copy of an op is named after its calls, so that rules and reports can
    tell the copies apart. Functions that nothing outside the module can call
    are erased.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def RepairTosaPass : Pass<"fmt-repair-tosa", "::mlir::ModuleOp"> {
  let summary = "Rewrite or refuse the TOSA ops that upstream lowers wrongly";
  let description = [{
    Those are results whose types state other sizes than follow from the
    operands, casts between two floats of one width, strided transposed
    convolutions, and ops that would take unsigned integers for signed.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def LowerTosaPass : Pass<"fmt-lower-tosa", "::mlir::ModuleOp"> {
  let summary = "Lower TOSA to linalg without folding";
  let description = [{
    Uses upstream's patterns. A maximum starts at an infinity, and not at the
    furthest finite value, which would count as an overflow.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def LoadResourcesPass : Pass<"fmt-load-resources", "::mlir::ModuleOp"> {
  let summary = "Turn resources into dense constants";
  let description = [{
    Later passes read constants only in their dense form. An elided resource is
    an error.
  }];
}

def RepairUnsignedProductsPass
    : Pass<"fmt-repair-unsigned-products", "::mlir::ModuleOp"> {
  let summary = "Widen the unsigned operands of JAX's products as such";
  let description = [{
    StableHLO's lowering widens them as signed integers. Where the IR no longer
    shows which they were, this warns.
  }];
}

def MakeSignlessPass : Pass<"fmt-make-signless", "::mlir::ModuleOp"> {
  let summary = "Make every integer type signless";
  let description = [{
    Arguments and results that were unsigned are marked `fmt.unsigned`, and
    foreign ops get `fmt.unsigned_operands`.
  }];
  let dependentDialects = ["::mlir::fmt::FmtDialect"];
}

def RewriteForeignOpsPass
    : Pass<"fmt-rewrite-foreign-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite the ops of other projects' dialects with upstream's";
  let description = [{
    They are read in generic form, and one that this does not know is an error.
    An op that `linalg` cannot express, such as a scatter, becomes a nest of
    `scf.for` whose outermost loop is marked `fmt.reduction`, or `fmt.move` if
    it only moves and chooses values.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def SerializeLoopsPass : Pass<"fmt-serialize-loops", "::mlir::ModuleOp"> {
  let summary = "Replace each scf.forall by a nest of scf.for";
  let description = [{
    Counts and random bits are defined only in sequential loops.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def ScalarizeBodiesPass : Pass<"fmt-scalarize-bodies", "::mlir::ModuleOp"> {
  let summary = "Compute bodies on scalars";
  let description = [{
    Replaces the tensors of rank 0 inside linalg ops and marked loop nests.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def EraseDeadOpsPass : Pass<"fmt-erase-dead-ops", "::mlir::ModuleOp"> {
  let summary = "Erase unused ops";
  let description = [{
    Unlike `canonicalize` and `cse`, this folds and merges nothing.
  }];
}

def RecoverScansPass : Pass<"fmt-recover-scans", "::mlir::ModuleOp"> {
  let summary = "Rewrite cumulative ops as loops that take linear time";
  let description = [{
    JAX lowers them as windows over a padded tensor, which take quadratic time.
    The loops are marked `fmt.scan`.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def DropFastMathPass : Pass<"fmt-drop-fast-math", "::mlir::ModuleOp"> {
  let summary = "Clear fast-math flags";
  let description = [{
    Under them, MLIR and LLVM would fold roundings away.
  }];
}

#endif // FMT_MLIR_IMPORT_PASSES_TD
