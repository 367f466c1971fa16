//===- Passes.td - Lowering to upstream dialects -----------*- tablegen -*-===//

#ifndef FMT_MLIR_CONVERSION_PASSES_TD
#define FMT_MLIR_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerPass : Pass<"fmt-lower", "::mlir::ModuleOp"> {
  let summary = "Lower the fmt dialect to upstream dialects";
  let description = [{
    Replaces `!fmt.float` by f32, or by f64 where a format does not fit, and
    each rounding by branch-free `arith`. Any MLIR compiler takes the result.

    After `--fmt-instrument` the entry function gains a result, the counts as a
    `tensor<SITESx6xi64>`, and with matrix units one more, the number of terms
    that each site cut to nothing. Stochastic rounding adds two `i64` arguments,
    the seed and the call number. The module attributes `fmt.added_results` and
    `fmt.added_arguments` name these, and `fmt.sites` describes the rows.

    ```sh
    fmt-opt model.mlir --fmt-import --fmt-emulate=format=f16 --fmt-instrument --fmt-lower
    ```
  }];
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
  let options = [
    Option<"origins", "origins", "bool", "false",
           "Count for each location, not only whether there are any">,
  ];
}

#endif // FMT_MLIR_CONVERSION_PASSES_TD
