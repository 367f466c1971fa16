//===- Oracle.cpp - Roundings that share no code with ours ----------------===//

#include "fmt-mlir/Validation/Oracle.h"
#include "fmt-mlir/Format/Format.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/bit.h"
#include "llvm/TargetParser/Host.h"
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

using namespace mlir::fmt;
using namespace llvm;

namespace {
class APFloatOracle : public Oracle {
public:
  APFloatOracle(const fltSemantics &semantics, RoundingMode mode)
      : semantics(semantics), mode(mode) {}

  StringRef getName() const override { return "LLVM's APFloat"; }

  bool covers(double value) const override {
    return (std::isfinite(value) || APFloat::semanticsHasNaN(semantics)) &&
           (!(value <= 0) || APFloat::semanticsHasZero(semantics));
  }

  double round(double value) const override {
    APFloat number(value);
    bool losesInfo = false;
    number.convert(semantics, mode, &losesInfo);
    // Through its code, which is all that the type can store.
    APFloat stored(semantics, number.bitcastToAPInt());
    // A NaN without mantissa bits would convert to an infinity.
    return stored.isNaN() ? NAN : stored.convertToDouble();
  }

  /// Rounding is monotonic, so equal results at both ends of a run are those of
  /// all the values between. That makes 2^32 inputs affordable.
  void roundRun(ArrayRef<float> run, float *results) const override {
    if (APFloat::isRepresentableBy(APFloat::IEEEsingle(), semantics)) {
      llvm::copy(run, results);
      return;
    }
    auto roundOne = [&](float value) {
      return covers(value) ? static_cast<float>(round(value)) : NAN;
    };
    float first = roundOne(run.front()), last = roundOne(run.back());
    if (run.size() == 1 ||
        bit_cast<uint32_t>(first) == bit_cast<uint32_t>(last) ||
        (std::isnan(first) && std::isnan(last))) {
      std::fill_n(results, run.size(), first);
      return;
    }
    size_t half = run.size() / 2;
    roundRun(run.take_front(half), results);
    roundRun(run.drop_front(half), results + half);
  }

private:
  const fltSemantics &semantics;
  RoundingMode mode;
};

/// An instruction that converts from f32.
class CpuOracle : public Oracle {
public:
  using Convert = void(const float *values, float *results, size_t size);

  CpuOracle(StringRef name, Convert &convert) : name(name), convert(convert) {}

  StringRef getName() const override { return name; }

  bool covers(double value) const override {
    return std::isnan(value) || static_cast<float>(value) == value;
  }

  double round(double value) const override {
    float values[kRunUnit] = {static_cast<float>(value)};
    convert(values, values, kRunUnit);
    return values[0];
  }

  void roundRun(ArrayRef<float> run, float *results) const override {
    convert(run.data(), results, run.size());
  }

private:
  StringRef name;
  Convert &convert;
};
} // namespace

static std::optional<RoundingMode> getAPFloatMode(const FloatSpec &spec) {
  switch (spec.rounding) {
  case Rounding::NearestEven:
    // Without a mantissa, APFloat's "even" is not that of the code.
    if (spec.mantissa == 0)
      return std::nullopt;
    return RoundingMode::NearestTiesToEven;
  case Rounding::NearestAway:
    return RoundingMode::NearestTiesToAway;
  case Rounding::TowardZero:
    return RoundingMode::TowardZero;
  case Rounding::Up:
    return RoundingMode::TowardPositive;
  case Rounding::Down:
    return RoundingMode::TowardNegative;
  default:
    return std::nullopt;
  }
}

/// The spec of `semantics`, in the rounding mode of `spec`.
static FloatSpec getSpecLike(const fltSemantics &semantics,
                             const FloatSpec &spec) {
  FloatSpec builtin = FloatSpec::get(semantics).value();
  builtin.rounding = spec.rounding;
  builtin.randomBits = spec.randomBits;
  return builtin;
}

#ifdef __x86_64__
template <int Mode>
[[gnu::target("avx,f16c")]] static void
convertToF16(const float *values, float *results, size_t size) {
  for (size_t index = 0; index < size; index += 8)
    _mm256_storeu_ps(results + index,
                     _mm256_cvtph_ps(_mm256_cvtps_ph(
                         _mm256_loadu_ps(values + index), Mode)));
}

[[gnu::target("avx512f,avx512bf16")]] static void
convertToBF16(const float *values, float *results, size_t size) {
  for (size_t index = 0; index < size; index += 16) {
    auto codes = (__m256i)_mm512_cvtneps_pbh(_mm512_loadu_ps(values + index));
    _mm512_storeu_si512(results + index,
                        _mm512_slli_epi32(_mm512_cvtepu16_epi32(codes), 16));
  }
}

static std::unique_ptr<Oracle> getCpuOracle(const FloatSpec &spec) {
  static const StringMap<bool> features = sys::getHostCPUFeatures();
  FloatSpec flushing = getSpecLike(APFloat::BFloat(), spec);
  flushing.subnormals = Subnormals::FlushBefore;
  if (spec == flushing && spec.rounding == Rounding::NearestEven &&
      features.lookup("avx512bf16"))
    return std::make_unique<CpuOracle>("this CPU's vcvtneps2bf16",
                                       convertToBF16);

  if (spec != getSpecLike(APFloat::IEEEhalf(), spec) ||
      !features.lookup("f16c"))
    return nullptr;
  constexpr std::pair<Rounding, CpuOracle::Convert *> kModes[] = {
      {Rounding::NearestEven, convertToF16<_MM_FROUND_TO_NEAREST_INT>},
      {Rounding::TowardZero, convertToF16<_MM_FROUND_TO_ZERO>},
      {Rounding::Up, convertToF16<_MM_FROUND_TO_POS_INF>},
      {Rounding::Down, convertToF16<_MM_FROUND_TO_NEG_INF>}};
  for (auto [rounding, convert] : kModes)
    if (rounding == spec.rounding)
      return std::make_unique<CpuOracle>("this CPU's vcvtps2ph", *convert);
  return nullptr;
}
#else
static std::unique_ptr<Oracle> getCpuOracle(const FloatSpec &) {
  return nullptr;
}
#endif

std::vector<std::unique_ptr<Oracle>> Oracle::getAll(const FloatSpec &spec) {
  std::vector<std::unique_ptr<Oracle>> oracles;
  std::optional<RoundingMode> mode = getAPFloatMode(spec);
  for (StringRef name : getBuiltinTypeNames()) {
    const fltSemantics &semantics = *getBuiltinSemantics(name);
    if (mode && getSpecLike(semantics, spec) == spec)
      oracles.push_back(std::make_unique<APFloatOracle>(semantics, *mode));
  }
  if (std::unique_ptr<Oracle> instruction = getCpuOracle(spec))
    oracles.push_back(std::move(instruction));
  return oracles;
}
