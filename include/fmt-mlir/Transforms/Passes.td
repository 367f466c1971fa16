//===- Passes.td - Passes that emulate a model -------------*- tablegen -*-===//

#ifndef FMT_MLIR_TRANSFORMS_PASSES_TD
#define FMT_MLIR_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class EmulationPass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::fmt::FmtDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def ExplainOption : Option<"explain", "explain", "bool", "false",
    "List the rule that each op gets on standard error, and change nothing">;

def EmulatePass : EmulationPass<"fmt-emulate"> {
  let summary = "Round a model's values as a format or a policy says";
  let description = [{
    Gives each op a class, finds its rule, and inserts the roundings that the
    rule asks for. Ops keep their types. A value that an earlier rounding put in
    the format is not rounded again, so a second run adds nothing. An op on
    floats that the pass does not understand is an error.

    With `--fmt-emulate=format=f16`,

    ```mlir
    func.func @main(%x: f32) -> f32 {
      %y = arith.mulf %x, %x : f32
      return %y : f32
    }
    ```

    becomes, leaving out the purpose of each rounding,

    ```mlir
    func.func @main(%x: f32) -> f32 {
      %0 = fmt.quantize %x : f32 to !fmt.float<#f16>
      %1 = fmt.dequantize %0 : !fmt.float<#f16> to f32
      %2 = arith.mulf %1, %1 : f32
      %3 = fmt.quantize %2 : f32 to !fmt.float<#f16>
      %4 = fmt.dequantize %3 : !fmt.float<#f16> to f32
      return %4 : f32
    }
    ```

    With `every-step`, one `fmt.mul %0, %0` stands for `%2` and `%3`, and each
    sum becomes loops that add in index order.

    With `offer`, the entry function gets a last argument `choices`, with an i32
    for each item of `fmt.choices`. 0 means no rounding. With `offer=keep`, 1
    gives an op its own rule:

    ```mlir
    ...
    %y = arith.select %choice_is_0, %2, %4 : f32
    ```

    With `offer=F,G`, 1 and 2 give one of those formats to an input of an op
    that gets the first rule.
  }];
  let options = [
    Option<"format", "format", "std::string", "",
           "The format of every op's inputs and results">,
    Option<"everyStep", "every-step", "bool", "false",
           "Also compute and accumulate in that format">,
    Option<"policy", "policy", "std::string", "",
           "A policy file, whose rules come before the format">,
    ExplainOption,
    Option<"granularity", "granularity", "std::string", "",
           "Where the format rounds in a model that has edges: op or primitive">,
    ListOption<"offer", "offer", "std::string",
               "What each call may choose: keep, or formats for inputs">,
    Option<"recipe", "recipe", "std::string", "",
           "A built-in policy for linear layers, after the policy file's rules">,
    Option<"histories", "histories", "bool", "false",
           "Take `past_amax` and give `amax`, for formats that have a history">,
  ];
}

def ConvertProxyPass : EmulationPass<"fmt-convert-proxy"> {
  let summary = "Make a builtin float type stand for a format";
  let description = [{
    Replaces the proxy type with `!fmt.float` everywhere, so that no value
    passes through the real type. Scalar operations round once to the format.
    Contractions and reductions accumulate in f32 and round their result. The
    rules of `policy` override both.

    The entry function takes and returns the values in f32 (f64 where the format
    needs it), or with `boundary=bits` their codes. Its arguments and results
    record the type that they had as `fmt.proxy`.

    With `--fmt-convert-proxy="proxy=f16 format=e6m9b31"`,

    ```mlir
    func.func @main(%x: f16) -> f16 {
      %y = arith.mulf %x, %x : f16
      return %y : f16
    }
    ```

    becomes, leaving out the purpose of each rounding,

    ```mlir
    !t = !fmt.float<#e6m9b31>
    func.func @main(%x: f32 {fmt.proxy = f16}) -> (f32 {fmt.proxy = f16}) {
      %0 = fmt.quantize %x : f32 to !t
      %1 = fmt.mul %0, %0 : !t, !t to !t
      %2 = fmt.dequantize %1 : !t to f32
      return %2 : f32
    }
    ```

    `proxy=f16,bf16 format=e6m9b31,e8m5b127` converts two types at once, and so
    does `proxy=f16=e6m9b31,bf16=e8m5b127`.
  }];
  let options = [
    ListOption<"proxy", "proxy", "std::string",
               "The types to replace, each as TYPE or TYPE=FORMAT">,
    ListOption<"format", "format", "std::string",
               "The format of each proxy that does not name its own">,
    Option<"boundary", "boundary", "std::string", "",
           "What the entry function takes and returns: values or bits">,
    Option<"policy", "policy", "std::string", "",
           "A policy file with rules, or with further proxies">,
    ExplainOption,
  ];
}

def InstrumentPass : Pass<"fmt-instrument", "::mlir::ModuleOp"> {
  let summary = "Make each rounding a site that counts";
  let description = [{
    Numbers the roundings in program order, anew on each run. A `fmt.quantize`
    marked `fmt.exact` only changes a value's type, and gets no site. The module
    lists the sites in `fmt.sites`, and in `fmt.formats` the format file of each
    format. Both hold only builtin attributes, so they outlast lowering.

    ```mlir
    module attributes {
      fmt.formats = {f16 = "{...}"},
      fmt.sites = [{format = "f16", id = 0, location = "model.py:7:12",
                    name = "attn/mul", op = "elementwise", role = "result"}, ...]} {
      ...
      %q = fmt.quantize %x site 0 : f32 to !fmt.float<#f16>
    ```
  }];
}

def FreezeWeightsPass : Pass<"fmt-freeze-weights", "::mlir::ModuleOp"> {
  let summary = "Promise that the weights do not change between calls";
  let description = [{
    Marks each tensor argument whose role is `weight` as `fmt.frozen`.
  }];
  let dependentDialects = ["::mlir::fmt::FmtDialect"];
}

def SplitGradientPass : Pass<"fmt-split-gradient", "::mlir::ModuleOp"> {
  let summary = "Keep the forward or the backward pass of an emulated model";
  let description = [{
    A framework runs its own code between the two passes. Splitting after
    emulation gives them the bits, sites and counts of the whole.

    The arguments and results whose `fmt.operand_role` is `gradient` belong to
    the backward pass. The forward pass takes and gives the others, and then
    gives what it saves. The backward pass takes all arguments and then the
    saved values, and gives the gradients. Each rounding is in one of the two.

    ```mlir
    func.func @main(%x: f32, %dy: f32 {fmt.operand_role = "gradient"})
        -> (f32, f32 {fmt.operand_role = "gradient"}) {
      %y = math.exp %x : f32
      %dx = arith.mulf %dy, %y : f32
      return %y, %dx : f32, f32
    }
    ```

    becomes, with `keep=backward`,

    ```mlir
    func.func @main(%x: f32, %dy: f32 {...}, %y: f32) -> (f32 {...}) {
      %dx = arith.mulf %dy, %y : f32
      return %dx : f32
    }
    ```
  }];
  let options = [
    Option<"keep", "keep", "::mlir::fmt::Direction",
           "::mlir::fmt::Direction::Forward", "The pass to keep",
           [{::llvm::cl::values(
             clEnumValN(::mlir::fmt::Direction::Forward, "forward",
                        "Up to the model's results"),
             clEnumValN(::mlir::fmt::Direction::Backward, "backward",
                        "From their gradients on"))}]>,
  ];
  let dependentDialects = ["::mlir::fmt::FmtDialect"];
}

#endif // FMT_MLIR_TRANSFORMS_PASSES_TD
