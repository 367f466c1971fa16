//===- Passes.td - Lowering to upstream dialects -----------*- tablegen -*-===//

#ifndef FMT_MLIR_CONVERSION_PASSES_TD
#define FMT_MLIR_CONVERSION_PASSES_TD

include "fmt-mlir/Dialect/Dialects.td"
include "mlir/Pass/PassBase.td"

def ToUpstreamPass : Pass<"fmt-to-upstream", "::mlir::ModuleOp"> {
  let summary = "Write roundings as arith, and return the counts";
  let description = [{
    Runs after `fmt-numerics`, and leaves only upstream dialects. Each
    `fmt.round` becomes branch-free `arith`.

    After `fmt-instrument` the entry function gains a result, the counts as a
    `tensor<SITESx6xi64>`, and with matrix units one more, the number of terms
    that each site cut to nothing. `fmt.added_results` names these, and
    `fmt.sites` describes the rows.
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

def WatchPass : Pass<"fmt-watch", "::mlir::ModuleOp"> {
  let summary = "Count the infinities and NaNs that ops make";
  let description = [{
    Runs after `--fmt-instrument`, and changes no value and no site. It adds
    rows of counters after those of the sites, and lists them in `fmt.watches`.

    By default there is one row, which stays zero unless an op may have made an
    infinity or a NaN. With `origins`, each location has a row: what its ops
    made from operands that had none, and what they gave to other ops. That
    reads the operands of each sum twice, so a driver runs it only after the
    alarm.

    ```mlir
    %y = math.log %x : f32
    ```

    is followed, in short, by

    ```mlir
    fmt.tally %y_is_infinite_and_x_is_finite site 0 column 0 : i1
    fmt.tally %y_is_nan_and_x_is_not site 0 column 1 : i1
    ```
  }];
  let dependentDialects = Fmt_StructuredDialects;
  let options = [
    Option<"origins", "origins", "bool", "false",
           "Count for each location, not only whether there are any">,
  ];
}

def CountAbsorptionPass : Pass<"fmt-count-absorption", "::mlir::ModuleOp"> {
  let summary = "Count the terms that sums lose";
  let description = [{
    Runs after `--fmt-instrument`, and changes no value and no site. The site
    of a sum or a difference counts, in column 6, each result that one of two
    terms would give alone, although neither is zero.

    ```mlir
    %s = fmt.add %x, %y site 0 ... to !fmt.float<#f16>
    ```

    is followed, in short, by

    ```mlir
    ...
    fmt.tally %s_is_rounded_x_or_rounded_y site 0 column 6 : i1
    ```
  }];
  let dependentDialects = Fmt_StructuredDialects;
}

#endif // FMT_MLIR_CONVERSION_PASSES_TD
