//===- Accumulator.cpp - The built-in matrix units ------------------------===//

#include "fmt-mlir/Policy/Accumulator.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace mlir::fmt {
namespace {

/// What a unit does with one family of inputs.
struct UnitMode {
  StringLiteral unit;
  StringLiteral inputs;
  unsigned block;
  unsigned align;
  Provenance blockProvenance;
  Provenance alignProvenance;
  /// How the rounding of each output is known, if the unit has that output.
  std::optional<Provenance> f32Output;
  std::optional<Provenance> f16Output;
  Accumulator::Kind kind = Accumulator::Kind::MatrixUnit;
  /// Accumulator::leastExponent for each output, where it is known. Such a unit
  /// is also known to overflow to infinity.
  std::optional<int> f32Least = {}, f16Least = {};
};

} // namespace

constexpr Provenance kMeasured = Provenance::Measured;
constexpr Provenance kDocumented = Provenance::Documented;
constexpr Provenance kSimulated = Provenance::Simulated;
constexpr Provenance kAssumed = Provenance::Assumed;
constexpr std::nullopt_t kNone = std::nullopt;
using enum Accumulator::Kind;

/// `measured` is only what the recorded dot products decide.
static constexpr UnitMode kUnitModes[] = {
    {"v100", "f16", 4, 23, kMeasured, kMeasured, kMeasured, kMeasured},
    {"a100", "f16", 8, 24, kMeasured, kMeasured, kMeasured, kMeasured},
    {"a100", "bf16", 8, 24, kMeasured, kMeasured, kMeasured, kAssumed},
    {"a100", "tf32", 4, 24, kMeasured, kMeasured, kMeasured, kAssumed},
    {"ada", "f16", 8, 24, kMeasured, kMeasured, kMeasured, kMeasured,
     MatrixUnit, -132, -20},
    {"ada", "bf16", 8, 24, kMeasured, kMeasured, kMeasured, kAssumed,
     MatrixUnit, -132, -20},
    {"ada", "tf32", 4, 24, kMeasured, kMeasured, kMeasured, kAssumed,
     MatrixUnit, -132, -20},
    {"ada", "fp8", 16, 13, kMeasured, kMeasured, kMeasured, kMeasured,
     MatrixUnit, -132, -20},
    {"h100", "f16", 16, 25, kMeasured, kMeasured, kMeasured, kMeasured},
    {"h100", "bf16", 16, 25, kMeasured, kMeasured, kMeasured, kAssumed},
    {"h100", "tf32", 8, 25, kDocumented, kMeasured, kMeasured, kAssumed},
    {"h100", "fp8", 32, 13, kMeasured, kMeasured, kMeasured, kSimulated,
     MatrixUnit, kNone, -21},
    {"b200", "f16", 16, 25, kMeasured, kMeasured, kMeasured, kMeasured,
     MatrixUnit, -133, -21},
    {"b200", "bf16", 16, 25, kMeasured, kMeasured, kMeasured, kAssumed,
     MatrixUnit, -133, -21},
    {"b200", "tf32", 8, 25, kDocumented, kMeasured, kMeasured, kAssumed,
     MatrixUnit, -133, -21},
    {"b200", "fp8, fp6, fp4", 32, 25, kSimulated, kSimulated, kSimulated,
     kSimulated, MatrixUnit, -133, -21},
    {"b200-mma", "f16", 16, 25, kMeasured, kMeasured, kMeasured, kMeasured,
     MatrixUnit, -133, -21},
    {"b200-mma", "bf16", 16, 25, kMeasured, kMeasured, kMeasured, kAssumed,
     MatrixUnit, -133, -21},
    {"b200-mma", "tf32", 8, 25, kDocumented, kMeasured, kMeasured, kAssumed,
     MatrixUnit, -133, -21},
    {"b200-mma", "fp8", 32, 25, kMeasured, kMeasured, kMeasured, kMeasured,
     SplitUnit, -133, -21},
    {"cdna2", "f16", 4, 0, kSimulated, kSimulated, kSimulated, kNone, TreeDot},
    {"cdna2", "bf16", 4, 0, kSimulated, kSimulated, kSimulated, kNone, TreeDot},
    {"cdna3", "f16", 8, 24, kSimulated, kSimulated, kSimulated, kNone,
     FlooringUnit},
    {"cdna3", "bf16", 8, 24, kSimulated, kSimulated, kSimulated, kNone,
     FlooringUnit},
    {"cdna3", "tf32", 4, 24, kSimulated, kSimulated, kSimulated, kNone,
     FlooringUnit},
    {"cdna3", "fp8 fnuz", 16, 24, kSimulated, kSimulated, kSimulated, kNone,
     FlooringHalves},
    {"bfdot", "bf16", 0, 0, kDocumented, kDocumented, kDocumented, kNone,
     PairwiseDot},
};

/// The modes that take block scales: the first that fits applies.
static constexpr UnitMode kScaledModes[] = {
    {"b200", "fp4", 64, 35, kSimulated, kSimulated, kSimulated, kNone,
     GroupedUnit, -139},
    {"b200", "fp8, fp6, fp4", 32, 25, kSimulated, kSimulated, kSimulated, kNone,
     MatrixUnit, -133},
};

ArrayRef<StringLiteral> getKeywords(AccumulatorParameter) {
  static constexpr StringLiteral keywords[] = {
      "format",       "product", "block", "align",  "unit",
      "flush_inputs", "chunk",   "outer", "rescale"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Rescale) {
  static constexpr StringLiteral keywords[] = {"product", "in_turn"};
  return keywords;
}

SmallVector<StringRef> getUnitNames() {
  SetVector<StringRef> names;
  for (const UnitMode &mode : kUnitModes)
    names.insert(mode.unit);
  return names.takeVector();
}

/// Whether the codes of `spec` are those of `semantics`. How a value was
/// rounded into the format does not matter.
static bool hasCodesOf(const FloatSpec &spec, const fltSemantics &semantics) {
  auto layout = [](const FloatSpec &s) {
    return std::tuple(s.exponent, s.mantissa, s.bias, s.isSigned, s.specials,
                      s.getMinExponent());
  };
  return layout(FloatSpec::get(semantics).value()) == layout(spec);
}

/// The formats that each name in a mode's `inputs` stands for.
static constexpr std::pair<StringLiteral, StringLiteral> kFamilies[] = {
    {"fp8", "f8E4M3FN, f8E5M2"},
    {"fp8 fnuz", "f8E4M3FNUZ, f8E5M2FNUZ"},
    {"fp6", "f6E2M3FN, f6E3M2FN"},
    {"fp4", "f4E2M1FN"}};

static std::string listFormats(const UnitMode &mode) {
  SmallVector<StringRef> formats(split(mode.inputs, ", "));
  for (auto [family, members] : kFamilies)
    replace(formats, StringRef(family), StringRef(members));
  return join(formats, ", ");
}

static bool takes(const UnitMode &mode, const Format &lhs, const Format &rhs) {
  std::string formats = listFormats(mode);
  return all_of(std::array{&lhs, &rhs}, [&](const Format *factor) {
    return any_of(split(formats, ", "), [&](StringRef name) {
      return hasCodesOf(factor->spec, *getBuiltinSemantics(name));
    });
  });
}

static Origin getOrigin(const UnitMode &mode, Provenance provenance) {
  if (mode.kind == PairwiseDot)
    return {provenance, "Arm's BFDOT instruction, without FPCR.EBF"};
  if (provenance == kAssumed)
    return {
        provenance,
        "as for the unit's other inputs and outputs; no recording shows it"};
  if (provenance == kSimulated)
    return {provenance, "as in mmasim 2.1.1; no recording shows it"};
  StringRef what = provenance == kMeasured ? "dot products recorded on the "
                                           : "the model of the ";
  return {provenance, (what + mode.unit.split('-').first +
                       " in Khattak and Mikaitis's MATLAB-tensor-core")
                          .str()};
}

/// Turns f32 or f16 into the format that the unit rounds its sums to.
static void adaptOutput(Accumulator &unit, const UnitMode &mode,
                        Provenance provenance) {
  Format &format = unit.format;
  bool isSingle = format.spec == FloatSpec::get(APFloat::IEEEsingle());
  auto change = [&](Parameter parameter, StringRef value) {
    cantFail(format.override(parameter, value));
    format.origins[parameter] = getOrigin(mode, provenance);
  };
  if (mode.kind == PairwiseDot) {
    change(Parameter::Subnormals, "flush_before");
    change(Parameter::Rounding, "odd");
    change(Parameter::Overflow, "special");
    return;
  }
  format.origins[Parameter::Rounding] = getOrigin(mode, provenance);
  unit.leastExponent = isSingle ? mode.f32Least : mode.f16Least;
  for (Parameter unseen : {Parameter::Subnormals, Parameter::Overflow})
    format.origins[unseen] =
        unit.leastExponent || provenance == kSimulated
            ? getOrigin(mode, kSimulated)
            : Origin{kAssumed, "no recorded sum is subnormal or overflows"};
  if (mode.kind == TreeDot)
    change(Parameter::Subnormals, "flush_after");
  if (!isSingle ||
      is_contained({TreeDot, FlooringUnit, FlooringHalves}, mode.kind))
    return;
  if (mode.align < format.spec.mantissa)
    change(Parameter::Mantissa, utostr(mode.align));
  change(Parameter::Rounding, "toward_zero");
  if (unit.leastExponent)
    format.spec.overflow = Overflow::Special;
}

static Expected<Accumulator> resolve(Accumulator unit, const UnitMode &mode) {
  std::optional<Provenance> output;
  if (unit.format.spec == FloatSpec::get(APFloat::IEEEsingle()))
    output = mode.f32Output;
  else if (unit.format.spec == FloatSpec::get(APFloat::IEEEhalf()))
    output = mode.f16Output;
  if (!output)
    return createStringError("the unit '" + unit.unit + "' cannot add " +
                             mode.inputs + " products in " + unit.format.name +
                             "; its 'format' must be " +
                             (mode.f16Output ? "f32 or f16" : "f32"));

  unit.kind = mode.kind;
  unit.block = mode.block;
  unit.align = mode.align;
  if (mode.block)
    unit.origins[AccumulatorParameter::Block] =
        getOrigin(mode, mode.blockProvenance);
  if (mode.align)
    unit.origins[AccumulatorParameter::Align] =
        getOrigin(mode, mode.alignProvenance);
  else if (unit.origins
               .try_emplace(AccumulatorParameter::FlushInputs,
                            getOrigin(mode, *output))
               .second)
    unit.flushInputs = true;
  adaptOutput(unit, mode, *output);
  if (*output == kSimulated)
    unit.origins[AccumulatorParameter::Format] = getOrigin(mode, kSimulated);
  return unit;
}

Expected<Accumulator> resolveUnit(const Accumulator &accumulator,
                                  const Format &lhs, const Format &rhs) {
  if (accumulator.kind != NamedUnit)
    return accumulator;
  SmallVector<std::string> families;
  for (const UnitMode &mode : kUnitModes) {
    if (mode.unit != accumulator.unit)
      continue;
    if (takes(mode, lhs, rhs))
      return resolve(accumulator, mode);
    std::string formats = listFormats(mode);
    families.push_back(mode.inputs == formats
                           ? formats
                           : (mode.inputs + " (" + formats + ")").str());
  }
  if (families.empty())
    return makeUnknownError("unit", accumulator.unit, getUnitNames());
  return createStringError(
      "the unit '" + accumulator.unit + "' cannot multiply " + lhs.name +
      " by " + rhs.name + ": both inputs must be of one family, and it takes " +
      join(families, ", ") +
      ". Change 'inputs', or describe a unit with 'block' and 'align'");
}

std::optional<Accumulator> resolveScaledUnit(const Accumulator &accumulator,
                                             const BlockFormat &lhs,
                                             const BlockFormat &rhs) {
  auto fits = [](const UnitMode &mode, const BlockFormat &format) {
    bool isGrouped = mode.kind == GroupedUnit;
    return format.block != BlockFormat::kWholeTensor &&
           format.block % (isGrouped ? 16 : 32) == 0 &&
           (hasCodesOf(format.scale.spec, APFloat::Float8E8M0FNU()) ||
            (isGrouped &&
             hasCodesOf(format.scale.spec, APFloat::Float8E4M3FN())));
  };
  for (const UnitMode &mode : kScaledModes)
    if (accumulator.kind == NamedUnit && accumulator.unit == mode.unit &&
        !accumulator.rescale && takes(mode, lhs.element, rhs.element) &&
        fits(mode, lhs) && fits(mode, rhs))
      return expectedToOptional(resolve(accumulator, mode));
  return std::nullopt;
}

} // namespace mlir::fmt
