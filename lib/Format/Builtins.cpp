//===- Builtins.cpp - Formats that a name alone gives ---------------------===//

#include "Builtins.h"
#include "fmt-mlir/Format/Codebook.h"
#include "fmt-mlir/Format/FormatReader.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace mlir::fmt;

namespace {

struct BuiltinType {
  StringLiteral name;
  /// Its names in NumPy, ml_dtypes and PyTorch, between spaces.
  StringLiteral aliases;
  APFloat::Semantics semantics;
  FloatSpec spec;
};

struct BuiltinBlock {
  StringLiteral name;
  /// An MLIR type, or empty for the integer element of MXINT8.
  StringLiteral element;
};

} // namespace

static constexpr FloatSpec makeSpec(unsigned exponent, unsigned mantissa,
                                    int bias,
                                    Specials specials = Specials::IEEE) {
  return {.exponent = exponent,
          .mantissa = mantissa,
          .bias = bias,
          .specials = specials};
}

static constexpr BuiltinType kTypes[] = {
    {"f16", "float16 fp16 half binary16", APFloat::S_IEEEhalf,
     makeSpec(5, 10, 15)},
    {"bf16", "bfloat16", APFloat::S_BFloat, makeSpec(8, 7, 127)},
    {"tf32", "tensorfloat32", APFloat::S_FloatTF32, makeSpec(8, 10, 127)},
    {"f32", "float32 fp32 single binary32", APFloat::S_IEEEsingle,
     makeSpec(8, 23, 127)},
    {"f64", "float64 fp64 double binary64", APFloat::S_IEEEdouble,
     makeSpec(11, 52, 1023)},
    {"f8E5M2", "float8_e5m2", APFloat::S_Float8E5M2, makeSpec(5, 2, 15)},
    {"f8E4M3", "float8_e4m3", APFloat::S_Float8E4M3, makeSpec(4, 3, 7)},
    {"f8E3M4", "float8_e3m4", APFloat::S_Float8E3M4, makeSpec(3, 4, 3)},
    {"f8E4M3FN", "float8_e4m3fn", APFloat::S_Float8E4M3FN,
     makeSpec(4, 3, 7, Specials::FN)},
    {"f8E5M2FNUZ", "float8_e5m2fnuz", APFloat::S_Float8E5M2FNUZ,
     makeSpec(5, 2, 16, Specials::FNUZ)},
    {"f8E4M3FNUZ", "float8_e4m3fnuz", APFloat::S_Float8E4M3FNUZ,
     makeSpec(4, 3, 8, Specials::FNUZ)},
    {"f8E4M3B11FNUZ", "float8_e4m3b11fnuz", APFloat::S_Float8E4M3B11FNUZ,
     makeSpec(4, 3, 11, Specials::FNUZ)},
    {"f8E8M0FNU",
     "float8_e8m0fnu",
     APFloat::S_Float8E8M0FNU,
     {8, 0, 127, false, Subnormals::NoZero, Specials::FN,
      Rounding::NearestAway}},
    {"f6E2M3FN", "float6_e2m3fn", APFloat::S_Float6E2M3FN,
     makeSpec(2, 3, 1, Specials::Finite)},
    {"f6E3M2FN", "float6_e3m2fn", APFloat::S_Float6E3M2FN,
     makeSpec(3, 2, 3, Specials::Finite)},
    {"f4E2M1FN", "float4_e2m1fn float4_e2m1fn_x2", APFloat::S_Float4E2M1FN,
     makeSpec(2, 1, 1, Specials::Finite)},
};

static constexpr BuiltinBlock kMXFormats[] = {
    {"mxfp8_e4m3", "f8E4M3FN"}, {"mxfp8_e5m2", "f8E5M2"},
    {"mxfp6_e2m3", "f6E2M3FN"}, {"mxfp6_e3m2", "f6E3M2FN"},
    {"mxfp4", "f4E2M1FN"},      {"mxint8", ""}};

static Format makeDocumented(StringRef name, const FloatSpec &spec,
                             const Twine &source) {
  Format format;
  format.name = name.str();
  format.spec = spec;
  for (Parameter parameter : getParameters(spec))
    format.origins[parameter] = {Provenance::Documented,
                                 parameter == Parameter::RandomBits
                                     ? kUnusedRandomBits.str()
                                     : source.str()};
  return format;
}

static Format makeFormat(const BuiltinType &type) {
  return makeDocumented(type.name, type.spec,
                        "MLIR's " + type.name +
                            ", as LLVM's APFloat defines it");
}

static StringRef dropModule(StringRef name) {
  for (StringRef module : {"torch.", "numpy.", "np.", "jnp.", "ml_dtypes."})
    name.consume_front_insensitive(module);
  return name;
}

static const BuiltinType *findType(StringRef name) {
  name = dropModule(name);
  auto isName = [&](StringRef other) { return name.equals_insensitive(other); };
  const BuiltinType *found = find_if(kTypes, [&](const BuiltinType &type) {
    return isName(type.name) || any_of(split(type.aliases, ' '), isName);
  });
  return found == std::end(kTypes) ? nullptr : found;
}

std::optional<Format>
mlir::fmt::getBuiltinFormat(const fltSemantics &semantics) {
  for (const BuiltinType &type : kTypes)
    if (&APFloat::EnumToSemantics(type.semantics) == &semantics)
      return makeFormat(type);
  return std::nullopt;
}

std::optional<FloatSpec> FloatSpec::get(const fltSemantics &semantics) {
  for (const BuiltinType &type : kTypes)
    if (&APFloat::EnumToSemantics(type.semantics) == &semantics)
      return type.spec;
  return std::nullopt;
}

const fltSemantics *mlir::fmt::getBuiltinSemantics(StringRef name) {
  const BuiltinType *type = findType(name);
  return type ? &APFloat::EnumToSemantics(type->semantics) : nullptr;
}

SmallVector<StringRef> mlir::fmt::getBuiltinTypeNames() {
  return to_vector_of<StringRef>(
      map_range(kTypes, [](const BuiltinType &type) { return type.name; }));
}

/// The block formats that have steps, each under its name.
static ArrayRef<DocumentNode> getWrittenBlocks() {
  static const DocumentNode root = cantFail(DocumentNode::parse(
#include "Blocks.yaml.inc"
      , "Blocks.yaml"));
  return root.children;
}

SmallVector<StringRef> mlir::fmt::getBuiltinNames() {
  SmallVector<StringRef> names = getBuiltinTypeNames();
  for (const BuiltinBlock &block : kMXFormats)
    names.push_back(block.name);
  for (const DocumentNode &block : getWrittenBlocks())
    names.push_back(block.key);
  names.append({"int8", "uint8", "int4", "uint4", "posit8", "posit16", "hif8"});
  names.append({"nvfp4", "dlfloat16", "binary8p4se", "float16", "bfloat16",
                "float32", "float8_e4m3fn", "float8_e5m2"});
  return names;
}

static BlockFormat makeBlock(StringRef name, Format element, StringRef scale,
                             unsigned size, ScaleRule rule, StringRef source) {
  BlockFormat format;
  format.name = name.str();
  format.element = std::move(element);
  format.scale = makeFormat(*findType(scale));
  format.block = size;
  format.scaleRule = rule;
  for (BlockParameter parameter : getParameters(format))
    format.origins[parameter] = {Provenance::Documented, source.str()};
  return format;
}

static BlockFormat readWrittenBlock(DocumentNode node) {
  Origin origin{Provenance::Documented, node.children.front().text};
  node.children.erase(node.children.begin());
  auto format =
      std::get<BlockFormat>(cantFail(FormatReader("").read(node, node.key)));
  for (BlockParameter parameter : getParameters(format))
    format.origins[parameter] = origin;
  for (Step &step : make_second_range(format.steps))
    step.origin = origin;
  for (Format *part : {&format.element, &format.scale})
    *part = makeDocumented(part->name, part->spec, origin.source);
  return format;
}

static std::optional<BlockFormat> lookupBlock(StringRef name) {
  for (const DocumentNode &block : getWrittenBlocks())
    if (name == block.key)
      return readWrittenBlock(block);
  if (name == "nvfp4") {
    BlockFormat format = makeBlock(
        name, makeFormat(*findType("f4E2M1FN")), "f8E4M3FN", 16,
        ScaleRule::Ratio, "NVIDIA Transformer Engine documentation, NVFP4");
    format.tensorScale = makeFormat(*findType("f32"));
    return format;
  }
  constexpr StringLiteral kSource =
      "OCP Microscaling Formats 1.0, as gfloat implements it";
  constexpr FloatSpec kInt8 = makeSpec(1, 6, 1, Specials::Finite);
  for (const BuiltinBlock &block : kMXFormats)
    if (name == block.name)
      return makeBlock(
          name,
          block.element.empty()
              ? makeDocumented(getShortForm(kInt8), kInt8,
                               "MXINT8's element without -2; " + kSource)
              : makeFormat(*findType(block.element)),
          "f8E8M0FNU", 32, ScaleRule::Floor, kSource);
  return std::nullopt;
}

static Format makeFormat(const Codebook &codebook) {
  StringRef source = "integers in binary, as IEEE 754 converts to them";
  if (codebook.kind == Codebook::Kind::Posit)
    source = "Standard for Posit Arithmetic (2022), as SoftPosit implements it";
  else if (codebook.kind == Codebook::Kind::HiFloat)
    source = "Huawei's HiFloat8, as en-dtypes implements it";
  FloatSpec spec = FloatSpec::get(codebook);
  if (codebook.kind == Codebook::Kind::Table)
    return {getShortForm(spec), spec, {}, "", {}};
  return makeDocumented(codebook.text, spec, source);
}

/// `parts` are the whole name, K, P, the signedness and the domain.
static Expected<Format> makeP3109(ArrayRef<StringRef> parts) {
  if (parts[3].empty() || parts[4].empty())
    return createStringError(
        "'" + parts[0] +
        "' must end in s or u (signed or unsigned) and then e or f (with "
        "infinity, or finite), as binary8p4se does");
  int width = 0;
  int precision = 0;
  bool isSigned = parts[3] == "s";
  bool malformed =
      parts[1].getAsInteger(10, width) || parts[2].getAsInteger(10, precision);
  int exponent = width - precision + !isSigned;
  if (malformed || precision < 1 || exponent < 1 || exponent > 11)
    return createStringError("'" + parts[0] +
                             "' must have a precision of at least 1 that "
                             "leaves 1 to 11 exponent bits");
  bool extended = parts[4] == "e";
  FloatSpec spec = makeSpec(exponent, precision - 1, 1 << (exponent - 1),
                            extended ? Specials::P3109 : Specials::FNUZ);
  spec.isSigned = isSigned;
  spec.overflow = extended ? Overflow::Standard : Overflow::Saturate;
  return makeDocumented(parts[0], spec,
                        "IEEE P3109 interim report, as gfloat implements it");
}

/// `parts` are the whole name, E, M, the bias with its `b`, and the bias.
static Expected<Format> makeShortForm(ArrayRef<StringRef> parts) {
  Format format;
  FloatSpec &spec = format.spec;
  if (Error error = parseInteger("exponent", parts[1], spec.exponent))
    return error;
  if (Error error = parseInteger("mantissa", parts[2], spec.mantissa))
    return error;
  if (parts[3].empty()) {
    int usual = (1 << (std::clamp(spec.exponent, 1U, 11U) - 1)) - 1;
    return createStringError(
        "'" + parts[0] +
        "' has no bias, and there is no default; IEEE 754's choice would be " +
        parts[0] + "b" + Twine(usual));
  }
  if (Error error = parseInteger("bias", parts[4], spec.bias))
    return error;
  format.name = getShortForm(spec);
  return format;
}

Expected<std::optional<AnyFormat>> mlir::fmt::lookupBuiltin(StringRef name) {
  using Result = std::optional<AnyFormat>;
  if (const BuiltinType *type = findType(name))
    return Result(makeFormat(*type));
  std::string lower = name.lower();
  if (std::optional<BlockFormat> block = lookupBlock(lower))
    return Result(std::move(*block));
  Expected<const Codebook *> codebook = Codebook::get(dropModule(lower));
  if (!codebook)
    return codebook.takeError();
  if (*codebook)
    return Result(makeFormat(**codebook));
  if (lower == "dlfloat16")
    return Result(makeDocumented(
        lower,
        {6, 9, 31, true, Subnormals::None, Specials::FN, Rounding::NearestAway},
        "onnx-mlir, DLF16Conversion.hpp"));
  if (lower == "cbfloat16" || lower == "cb16")
    return createStringError(
        "'" + name +
        "' is not built in: Cerebras publishes its 6 exponent and 9 mantissa "
        "bits, but not its bias, subnormals, specials or rounding. Declare "
        "your own guess, as a short form such as e6m9b31 or as a format file "
        "that gives each parameter's provenance (see "
        "examples/formats/cbfloat16-bias31.yaml)");

  SmallVector<StringRef> parts;
  bool isP3109 =
      Regex("^binary([0-9]+)p([0-9]+)([su]?)([ef]?)$").match(lower, &parts);
  if (!isP3109 &&
      !Regex("^e([0-9]+)m([0-9]+)(b([-+]?[0-9]+))?$").match(lower, &parts))
    return Result();
  Expected<Format> format = isP3109 ? makeP3109(parts) : makeShortForm(parts);
  if (!format)
    return format.takeError();
  return Result(std::move(*format));
}
