//===- FmtAttributes.td - Formats and provenance -----------*- tablegen -*-===//

#ifndef FMT_MLIR_DIALECT_FMTATTRIBUTES_TD
#define FMT_MLIR_DIALECT_FMTATTRIBUTES_TD

include "fmt-mlir/Dialect/FmtDialect.td"
include "mlir/IR/AttrTypeBase.td"

class Fmt_Attr<string name, string attrMnemonic> : AttrDef<Fmt_Dialect, name> {
  let mnemonic = attrMnemonic;
}

// An enum of lib/Format, written as users spell it.
class Fmt_Keyword<string enum, string default = "">
    : AttrParameter<"::mlir::fmt::" # enum, ""> {
  let parser = "parseKeywordEnum<::mlir::fmt::" # enum # ">($_parser, \""
               # !tolower(enum) # "\")";
  let printer = "$_printer << ::mlir::fmt::toKeyword($_self)";
  let defaultValue = !if(!empty(default), "",
                         "::mlir::fmt::" # enum # "::" # default);
}

def Fmt_OptionalString : StringRefParameter<"", "\"\"">;

def Fmt_Codebook : OptionalParameter<"::std::add_pointer_t<const Codebook>"> {
  let parser = "parseCodebook($_parser)";
  let printer = "$_printer.printString($_self->text)";
  let defaultValue = "nullptr";
}

def Fmt_OriginAttr : Fmt_Attr<"Origin", "origin"> {
  let summary = "Where the value of a parameter came from";
  let description = [{
    One of `documented`, `measured`, `simulated`, `inferred`, `assumed` and
    `unstated`, with a line of text for the source.

    ```mlir
    #fmt.origin<inferred, "loss scaling is mandatory">
    ```
  }];
  let parameters = (ins Fmt_Keyword<"Provenance">:$provenance,
                        StringRefParameter<>:$source);
  let assemblyFormat = "`<` $provenance `,` $source `>`";
}

def Fmt_FormatAttr : Fmt_Attr<"Format", "format"> {
  let summary = "A set of values, and a rule for rounding into it";
  let description = [{
    The parameters are those of a format file. `provenance` maps the name of a
    parameter to its `#fmt.origin`, and never changes a number. A format that is
    no float has a `codebook` in place of its first six parameters: its encoding,
    such as `"posit8"`, or its table, such as `"[-1, 0, 1]"`.

    ```mlir
    #fmt.format<"cb16", exponent = 6, mantissa = 9, bias = 31,
                provenance = {bias = #fmt.origin<assumed, "IEEE convention">}>
    ```
  }];
  let parameters = (ins
    StringRefParameter<>:$name,
    DefaultValuedParameter<"unsigned", "~0U">:$exponent,
    DefaultValuedParameter<"unsigned", "~0U">:$mantissa,
    DefaultValuedParameter<"int", "INT_MIN">:$bias,
    DefaultValuedParameter<"bool", "true">:$is_signed,
    Fmt_Keyword<"Subnormals", "Gradual">:$subnormals,
    Fmt_Keyword<"Specials", "IEEE">:$specials,
    Fmt_Keyword<"Rounding", "NearestEven">:$rounding,
    DefaultValuedParameter<"unsigned", "16">:$random_bits,
    Fmt_Keyword<"Overflow", "Standard">:$overflow,
    OptionalParameter<"::mlir::DictionaryAttr">:$provenance,
    Fmt_OptionalString:$notes,
    Fmt_OptionalString:$probe,
    Fmt_OptionalString:$observed,
    Fmt_Codebook:$codebook);
  let assemblyFormat = [{
    `<` $name `,` struct($codebook, $exponent, $mantissa, $bias, $is_signed,
                         $subnormals, $specials, $rounding, $random_bits,
                         $overflow, $provenance, $notes, $probe, $observed) `>`
  }];
  let builders = [
    AttrBuilder<(ins "const Format &":$format)>,
    AttrBuilder<(ins "StringRef":$name, "unsigned":$exponent,
        "unsigned":$mantissa, "int":$bias, "bool":$isSigned,
        "Subnormals":$subnormals, "Specials":$specials, "Rounding":$rounding,
        "unsigned":$randomBits, "Overflow":$overflow,
        "DictionaryAttr":$provenance, "StringRef":$notes, "StringRef":$probe,
        "StringRef":$observed), [{
      return $_get($_ctxt, name, exponent, mantissa, bias, isSigned, subnormals,
                   specials, rounding, randomBits, overflow, provenance, notes,
                   probe, observed, static_cast<const Codebook *>(nullptr));
    }]>
  ];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    FloatSpec getSpec() const;
    Format getFormat() const;

    /// The type that holds this format's values in compiled code: f32 where
    /// they fit, else f64.
    ::mlir::FloatType getCarrierType() const;
  }];
}

def Fmt_PurposeAttr : Fmt_Attr<"Purpose", "purpose"> {
  let summary = "Why a model rounds at some place";
  let description = [{
    The class of the model's op, the field of the rule that asked for the
    rounding, and the name of the entry function's argument or result that the
    value is, if any. Reports show these.

    ```mlir
    #fmt.purpose<op = "argument", role = "result", tensor = "weights">
    ```
  }];
  let parameters = (ins StringRefParameter<>:$op, StringRefParameter<>:$role,
                        Fmt_OptionalString:$tensor);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Fmt_CpuTargetAttr : Fmt_Attr<"CpuTarget", "cpu_target"> {
  let summary = "What the CPU back end compiles for";
  let description = [{
    The f32 values in a vector register, the number of those registers, and what
    the kernels count. The first two decide only speed.

    ```mlir
    #fmt.cpu_target<lanes = 16, registers = 32, counters = true, histogram = false>
    ```
  }];
  let parameters = (ins "int":$lanes, "int":$registers, "bool":$counters,
                        "bool":$histogram);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Fmt_LanesAttr : Fmt_Attr<"Lanes", "lanes"> {
  let summary = "The tiling that a kernel's operands were packed for";
  let description = [{
    The dimension that gets the lanes, the vectors in a row of a tile, and
    whether all tiles with the same lanes come in one run.

    ```mlir
    #fmt.lanes<dim = 1, vectors = 4, outermost = false>
    ```
  }];
  let parameters = (ins "unsigned":$dim, "int":$vectors, "bool":$outermost);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif // FMT_MLIR_DIALECT_FMTATTRIBUTES_TD
