//===- FmtOps.td - Ops of the fmt dialect ------------------*- tablegen -*-===//

#ifndef FMT_MLIR_DIALECT_FMTOPS_TD
#define FMT_MLIR_DIALECT_FMTOPS_TD

include "fmt-mlir/Dialect/FmtInterfaces.td"
include "fmt-mlir/Dialect/FmtTypes.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Fmt_Like<list<Type> elements, string name>
    : TypeOrValueSemanticsContainer<AnyTypeOf<elements>, name>;

def Fmt_BuiltinFloat : Type<
    CPred<"::mlir::fmt::isSupportedFloat($_self)">, "float of at most 64 bits">;
def Fmt_Integer : Type<
    And<[AnySignlessInteger.predicate,
         CPred<"$_self.getIntOrFloatBitWidth() <= 64">]>,
    "signless integer of at most 64 bits">;

def Fmt_RoundedLike : Fmt_Like<[Fmt_FloatType], "!fmt.float values">;
def Fmt_FloatLike : Fmt_Like<[Fmt_BuiltinFloat, Fmt_FloatType],
                             "builtin float or !fmt.float values">;

class Fmt_Op<string mnemonic, list<Trait> traits = []>
    : Op<Fmt_Dialect, mnemonic, traits # [SameOperandsAndResultShape]
                                       # ElementwiseMappable.traits>;

class Fmt_RoundingOp<string mnemonic, dag operands, string operandsFormat>
    : Fmt_Op<mnemonic, [Fmt_RoundingOpInterface,
                        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let arguments = !con(operands, (ins
    OptionalAttr<Fmt_PurposeAttr>:$purpose,
    OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$site));
  let results = (outs Fmt_RoundedLike:$result);
  let assemblyFormat = operandsFormat # [{
    (`site` $site^)? (`for` $purpose^)? attr-dict
    `:` type(operands) `to` type($result)
  }];
  let extraClassDeclaration = [{
    FormatAttr getFormat() { return getFormatOf(getType()); }
  }];
  let extraClassDefinition = [{
    void $cppClass::getEffects(
        SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
      getRoundingEffects(*this, effects);
    }
  }];
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

def Fmt_QuantizeOp : Fmt_RoundingOp<"quantize",
    (ins Fmt_Like<[Fmt_BuiltinFloat, Fmt_FloatType, Fmt_Integer],
                  "float, !fmt.float or integer values">:$input,
         UnitAttr:$is_unsigned),
    "(`unsigned` $is_unsigned^)? $input"> {
  let summary = "Rounds to a format";
  let description = [{
    Rounds once, from the input's own type. An integer is signed unless the op
    says `unsigned`.

    ```mlir
    %q = fmt.quantize %x : tensor<8xf32> to tensor<8x!fmt.float<#f16>>
    %n = fmt.quantize unsigned %i site 3 : i32 to !fmt.float<#f16>
    ```
  }];
  let builders = [
    OpBuilder<(ins "Value":$input, "FormatAttr":$format,
                   CArg<"PurposeAttr", "{}">:$purpose)>
  ];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Fmt_DequantizeOp : Fmt_Op<"dequantize", [Pure]> {
  let summary = "Gives the value of a `!fmt.float`, exactly";
  let description = [{
    The result's type must hold every value of the format.

    ```mlir
    %x = fmt.dequantize %q : tensor<8x!fmt.float<#f16>> to tensor<8xf32>
    ```
  }];
  let arguments = (ins Fmt_RoundedLike:$input);
  let results = (outs Fmt_Like<[Fmt_BuiltinFloat], "float values">:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($result)";
  let hasVerifier = 1;
}

def Fmt_BitcastOp : Fmt_Op<"bitcast", [Pure]> {
  let summary = "Converts between values of a format and their codes";
  let description = [{
    One side is a `!fmt.float`, and the other an integer at least as wide as
    its codes, which sit in the low bits. Every NaN gives the format's one
    canonical NaN code.

    ```mlir
    %code = fmt.bitcast %q : !fmt.float<#f16> to i16
    %back = fmt.bitcast %code : i16 to !fmt.float<#f16>
    ```
  }];
  defvar side = Fmt_Like<[Fmt_FloatType, Fmt_Integer],
                         "!fmt.float or integer values">;
  let arguments = (ins side:$input);
  let results = (outs side:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($result)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Fmt_EdgeOp : Op<Fmt_Dialect, "edge", [Pure, SameOperandsAndResultShape]> {
  let summary = "Marks a tensor that the model's framework stores";
  let description = [{
    An exporter splits an op such as `layer_norm` into many. This marks what the
    framework takes or gives as a whole, which is where `inputs` and `result`
    round at the granularity `op`. An edge of an argument is that argument.

    With `as`, the framework stores the values in that type, although the IR
    computes them in a wider one. They are rounded to it or, if it is a proxy,
    to the proxy's format. They are then converted to the result's type.

    ```mlir
    %y = fmt.edge %x : tensor<8xf32> to tensor<8xf32>
    %w = fmt.edge %arg0 as f16 : tensor<8xf64> to tensor<8xf32>
    ```
  }];
  let arguments = (ins Fmt_FloatLike:$input,
                       OptionalAttr<TypeAttrOf<Fmt_BuiltinFloat>>:$stored);
  let results = (outs Fmt_FloatLike:$result);
  let assemblyFormat = [{
    $input (`as` $stored^)? attr-dict `:` type($input) `to` type($result)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

class Fmt_ArithmeticOp<string mnemonic, string formula, dag operands>
    : Fmt_RoundingOp<mnemonic, operands, "operands"> {
  let summary = "Rounds the exact `" # formula # "` once";
  let description = [{
    Each operand may have any builtin float type or format. The counts are
    those of the exact result.
  }];
}

class Fmt_BinaryOp<string mnemonic, string formula>
    : Fmt_ArithmeticOp<mnemonic, formula,
                       (ins Fmt_FloatLike:$lhs, Fmt_FloatLike:$rhs)>;

def Fmt_AddOp : Fmt_BinaryOp<"add", "lhs + rhs">;
def Fmt_SubOp : Fmt_BinaryOp<"sub", "lhs - rhs">;
def Fmt_MulOp : Fmt_BinaryOp<"mul", "lhs * rhs">;
def Fmt_DivOp : Fmt_BinaryOp<"div", "lhs / rhs">;
def Fmt_SqrtOp
    : Fmt_ArithmeticOp<"sqrt", "sqrt(input)", (ins Fmt_FloatLike:$input)>;
def Fmt_FmaOp : Fmt_ArithmeticOp<"fma", "lhs * rhs + addend",
    (ins Fmt_FloatLike:$lhs, Fmt_FloatLike:$rhs, Fmt_FloatLike:$addend)>;

//===----------------------------------------------------------------------===//
// The form that the back ends lower
//===----------------------------------------------------------------------===//

def Fmt_RoundOp : Fmt_RoundingOp<"round",
    (ins Fmt_Like<[F32, F64], "f32 or f64 values">:$input,
         Variadic<Fmt_Like<[I32], "i32 values">>:$words,
         Fmt_FormatAttr:$format, UnitAttr:$varies),
    ""> {
  let summary = "Rounds a float, giving the format's carrier type";
  let description = [{
    Both back ends first rewrite every other op of the dialect to `arith` and
    this op, and `!fmt.float` to f32, or to f64 where its values do not fit.
    A stochastic format takes R from the top bits of the first word. With
    `varies`, the last word is a layout, which replaces the format's exponent
    bits, mantissa bits and bias.

    ```mlir
    %y = fmt.round #f16 (%x) site 0 : f64 to f32
    %z = fmt.round #f16 (%x, %layout : i32) varies : f64 to f32
    ```
  }];
  let results = (outs Fmt_Like<[F32, F64], "f32 or f64 values">:$result);
  let assemblyFormat = [{
    qualified($format) `(` $input (`,` $words^ `:` type($words))? `)`
    (`varies` $varies^)? (`site` $site^)? (`for` $purpose^)? attr-dict
    `:` type($input) `to` type($result)
  }];
  let builders = [
    OpBuilder<(ins "Type":$result, "Value":$input, "Value":$random,
                   "FormatAttr":$format, "PurposeAttr":$purpose,
                   "IntegerAttr":$site), [{
      build($_builder, $_state, result, input,
            random ? ValueRange(random) : ValueRange(), format,
            /*varies=*/false, purpose, site);
    }]>
  ];
  let extraClassDeclaration = [{
    /// Each is null if the op has none.
    Value getRandom() {
      return getWords().size() > getVaries() ? getWords().front() : Value();
    }
    Value getLayout() { return getVaries() ? getWords().back() : Value(); }
  }];
  let hasVerifier = 1;
}

def Fmt_CallOp : Op<Fmt_Dialect, "call", [Pure,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls a pure function of scalars";
  let description = [{
    Stands for a function such as `math.exp`, whose one definition in basic
    operations decides its bits. Until a back end inlines it, it is as cheap to
    move, compare and erase as the op that it replaced.

    ```mlir
    func.func private @square(%x: f32) -> f32 {
      %y = arith.mulf %x, %x : f32
      return %y : f32
    }
    func.func @main(%x: f32) -> f32 {
      %y = fmt.call @square(%x) : (f32) -> f32
      return %y : f32
    }
    ```
  }];
  defvar scalar = AnyTypeOf<[AnySignlessInteger, AnyFloat]>;
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<scalar>:$inputs);
  let results = (outs scalar:$result);
  let assemblyFormat = [{
    $callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $result)
  }];
}

def Fmt_TallyOp : Op<Fmt_Dialect, "tally", [MemoryEffects<[MemWrite]>]> {
  let summary = "Adds to a count that `fmt.round` cannot see";
  let description = [{
    Adds an unsigned integer, or each lane of a vector of them, to one column of
    a site. Columns 0 to 5 are the six counts, and column 6 holds the terms that
    a matrix unit cut to nothing, or that another sum absorbed.

    ```mlir
    fmt.tally %cut site 4 column 6 : i32
    ```
  }];
  let arguments = (ins
    AnyTypeOf<[Fmt_Integer, FixedVectorOfNonZeroRankOf<[Fmt_Integer]>]>:$amount,
    ConfinedAttr<I64Attr, [IntNonNegative]>:$site,
    ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<6>]>:$column);
  let assemblyFormat =
      "$amount `site` $site `column` $column attr-dict `:` type($amount)";
}

#endif // FMT_MLIR_DIALECT_FMTOPS_TD
