//===- ReferenceTest.cpp - Tests of the reference rounding ----------------===//

#include "fmt-mlir/Format/Reference.h"
#include "Support/Oracle.h"
#include "Support/Testing.h"
#include "fmt-mlir/Format/TestValues.h"
#include "llvm/ADT/APFloat.h"
#include <cfenv>
#include <cmath>
#include <numbers>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;
using oracle::isSame;
using testing::HasSubstr;

static std::vector<TestValue> getValues(const FloatSpec &spec) {
  return getTestValues(spec, APFloat::IEEEdouble());
}

static std::string describe(const FloatSpec &spec, double input, double got,
                            double expected) {
  std::ostringstream os;
  os << std::hexfloat << input << " into " << getShortForm(spec) << " gives "
     << got << ", expected " << expected;
  return os.str();
}

TEST(Reference, EqualsAPFloatOnEveryBuiltinType) {
  for (StringRef name : getBuiltinTypeNames()) {
    const fltSemantics &semantics = *getBuiltinSemantics(name);
    FloatSpec spec = specOf(name);
    for (auto [rounding, mode] :
         {std::pair(Rounding::NearestEven, APFloat::rmNearestTiesToEven),
          {Rounding::NearestAway, APFloat::rmNearestTiesToAway},
          {Rounding::TowardZero, APFloat::rmTowardZero},
          {Rounding::Up, APFloat::rmTowardPositive},
          {Rounding::Down, APFloat::rmTowardNegative}}) {
      // Without a mantissa, APFloat's nearest even is nearest away.
      spec.rounding = spec.mantissa == 0 && rounding == Rounding::NearestEven
                          ? Rounding::NearestAway
                          : rounding;
      for (const TestValue &input :
           getTestValues(spec, APFloat::IEEEdouble(), 0, 256)) {
        double x = input.value;
        if ((!spec.hasNaN() && !std::isfinite(x)) ||
            (!spec.hasZero() && x <= 0))
          continue;
        // Where E8M0 should stop at its maximum, APFloat gives an invalid
        // number.
        if (!spec.hasZero() && x >= 0x1p128 &&
            is_contained({Rounding::TowardZero, Rounding::Down}, rounding))
          continue;
        APFloat expected(x);
        bool losesInfo = false;
        expected.convert(semantics, mode, &losesInfo);
        reference::Rounded got = reference::round(spec, x);
        bool agrees = expected.isNaN()
                          ? std::isnan(got.value)
                          : expected.bitcastToAPInt() == got.code &&
                                isSame(got.value, expected.convertToDouble());
        EXPECT_TRUE(agrees)
            << describe(spec, x, got.value, expected.convertToDouble());
      }
    }
  }
}

TEST(Reference, DecodesEveryCodeAsAPFloatDoes) {
  for (StringRef name : getBuiltinTypeNames()) {
    FloatSpec spec = specOf(name);
    if (spec.getWidth() > 16)
      continue;
    for (uint64_t code = 0; code >> spec.getWidth() == 0; ++code) {
      APFloat expected(*getBuiltinSemantics(name),
                       APInt(spec.getWidth(), code));
      ASSERT_PRED2(isSame, reference::decode(spec, code),
                   expected.isNaN() ? NAN : expected.convertToDouble())
          << name.str() << " code " << code;
    }
  }
}

/// Rounds as MPFR's manual says to emulate an IEEE 754 format.
static double emulateInMpfr(const FloatSpec &spec, double value,
                            mpfr_rnd_t mode) {
  oracle::Real x(0, spec.mantissa + 1);
  int ternary = mpfr_set_d(x, value, mode);
  mpfr_exp_t emin = mpfr_get_emin(), emax = mpfr_get_emax();
  mpfr_set_emin(2 - spec.bias - static_cast<int>(spec.mantissa));
  mpfr_set_emax((1 << spec.exponent) - 1 - spec.bias);
  mpfr_subnormalize(x, mpfr_check_range(x, ternary, mode), mode);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  return mpfr_get_d(x, mode);
}

TEST(Reference, EqualsMpfrOnRandomIEEEFormats) {
  std::mt19937_64 generator(1);
  for (int tested = 0; tested < 200;) {
    FloatSpec drawn = getRandomSpec(generator);
    FloatSpec spec{drawn.exponent, drawn.mantissa, drawn.bias};
    if (errorToBool(spec.verify()))
      continue;
    ++tested;
    for (const TestValue &input : getValues(spec)) {
      for (auto [rounding, mode] : {std::pair(Rounding::NearestEven, MPFR_RNDN),
                                    {Rounding::TowardZero, MPFR_RNDZ},
                                    {Rounding::Up, MPFR_RNDU},
                                    {Rounding::Down, MPFR_RNDD}}) {
        spec.rounding = rounding;
        double got = reference::round(spec, input.value).value;
        double expected = emulateInMpfr(spec, input.value, mode);
        ASSERT_TRUE(isSame(got, expected))
            << describe(spec, input.value, got, expected);
      }
    }
  }
}

TEST(Reference, EqualsTheOracleInValuesAndCountsForEveryParameter) {
  std::mt19937_64 generator(2);
  for (int trial = 0; trial < 2000; ++trial) {
    FloatSpec spec =
        getRandomSpec(generator, {.stochastic = true, .p3109 = true});
    for (const TestValue &input : getValues(spec)) {
      uint32_t random = generator() >> (64 - spec.randomBits);
      reference::Rounded got = reference::round(spec, input.value, random);
      oracle::Result expected = oracle::round(spec, input.value, random);
      ASSERT_TRUE(isSame(got.value, expected.value) &&
                  got.counts == expected.counts)
          << describe(spec, input.value, got.value, expected.value)
          << "; counts " << testing::PrintToString(got.counts) << ", expected "
          << testing::PrintToString(expected.counts);
      if (got.counts[Count::Underflow])
        ASSERT_LE(std::abs(input.value), spec.getUnderflowCliff())
            << getShortForm(spec);
    }
  }
}

TEST(Reference, AvoidsTheFaultsOfOtherEmulators) {
  struct Case {
    const char *format;
    double input, result;
  };
  const Case cases[] = {
      {"bf16", 0x1.0100000001p0, 0x1.02p0},
      {"f8E4M3FN", 0x1.44p-8, 3 * 0x1p-9},
      {"f16", 0x1.002p0, 1},
      {"f4E2M1FN", 0.25, 0},
      {"f4E2M1FN", 0.75, 1},
      {"f4E2M1FN", 1.25, 1},
      {"f4E2M1FN", 1.75, 2},
      {"f4E2M1FN", 2.5, 2},
      {"f4E2M1FN", 3.5, 4},
      {"f4E2M1FN", 5, 4},
      {"f16", 0x1p-25, 0},
      {"f16", 0x1.000002p-25, 0x1p-24},
      {"bf16", 0x1p-133, 0x1p-133},
      {"f8E4M3FN", 464, 448},
      {"f8E4M3FN", 0x1.d00002p8, NAN},
      {"bf16", bit_cast<double>(0x7ff0000000000001), NAN},
      {"f8E8M0FNU", 0x1p-128, 0x1p-127},
      // Even and odd refer to the code: 2 has code 128, and 4 has code 129.
      {"f8E8M0FNU:rounding=nearest_even", 3, 2},
      {"f8E8M0FNU:rounding=nearest_even", 6, 8},
      {"f8E8M0FNU:rounding=odd", 2.5, 4},
      {"bf16:subnormals=flush_before", 0x1.ffp-127, 0},
      {"bf16:subnormals=flush_after", 0x1.ffp-127, 0x1p-126},
      {"bf16:subnormals=flush_after", 0x1.fep-127, 0},
      {"dlfloat16", 0x1p-31, 0},
      {"dlfloat16", 0x1.004p-31, 0x1.008p-31},
      {"f8E4M3FNUZ", -0.0, 0},
      {"f16:rounding=odd", 1e9, 65504},
      {"f16:rounding=odd:overflow=special", 1e9, INFINITY},
      {"f16:overflow=saturate", -INFINITY, -65504},
      {"f16:overflow=saturate_overflow", -INFINITY, -INFINITY},
  };
  for (auto [format, input, result] : cases) {
    double got = reference::round(specOf(format), input).value;
    EXPECT_TRUE(isSame(got, result))
        << describe(specOf(format), input, got, result);
  }
  EXPECT_EQ(reference::round(specOf("f8E8M0FNU"), 0x1p-128).code, 0U);
}

TEST(Reference, Counts) {
  struct Case {
    const char *format;
    double input;
    /// The counts that are 1, besides the total.
    const char *events;
  };
  const Case cases[] = {
      {"f8E4M3FN", 0, ""},
      {"f8E4M3FN", 0x1p-12, "underflow inexact"},
      {"f8E4M3FN", -0x1p-12, "underflow inexact"},
      {"f8E4M3FN", 1, ""},
      {"f8E4M3FN", 0x1p-9, "subnormal"},
      {"f8E4M3FN", 0x1.fp-7, "inexact"},
      {"f8E4M3FN", 464, "inexact"},
      {"f8E4M3FN", 465, "overflow nan inexact"},
      {"f8E4M3FN", INFINITY, "nan inexact"},
      {"f8E4M3FN:overflow=saturate", 465, "overflow inexact"},
      {"f8E4M3FNUZ", -0.0, ""},
      {"f16", INFINITY, ""},
      {"f16", NAN, "nan"},
      {"f4E2M1FN", NAN, "nan"},
      {"f4E2M1FN", INFINITY, "inexact"},
      {"dlfloat16", 0x1.8p-31, ""},
      {"f8E8M0FNU", 0, "inexact"},
      {"f8E8M0FNU", 0x1p-128, "underflow inexact"},
      {"f8E8M0FNU", 0x1.fp-128, "underflow inexact"},
      {"f8E8M0FNU", -0x1p-200, "overflow nan inexact"},
      {"f16:signed=false", -0x1p-26, "underflow inexact"},
      {"f16:signed=false:rounding=down", -0x1p-26, "overflow nan inexact"},
  };
  for (auto [format, input, events] : cases) {
    Counts counts = reference::round(specOf(format), input).counts;
    for (Count count : getEnumerators<Count>())
      EXPECT_EQ(counts[count], count == Count::Total ||
                                   StringRef(events).contains(toKeyword(count)))
          << toKeyword(count).str() << " of " << input << " into " << format;
  }
}

TEST(Reference, StochasticModesGoUpForTheRightRandomIntegers) {
  // With two random bits and a fraction of i/16, how many R go up.
  for (auto [mode, ups] : {std::pair("stochastic", "0001112222233344"),
                           {"stochastic_a", "0000111122223333"},
                           {"stochastic_b", "0011112222333344"}}) {
    FloatSpec spec =
        specOf(std::string("f8E5M2:random_bits=2:rounding=") + mode);
    for (int i = 0; i < 16; ++i)
      for (int random = 0; random < 4; ++random)
        EXPECT_EQ(reference::round(spec, -4 - i / 16.0, random).value,
                  random + (ups[i] - '0') >= 4 ? -5 : -4)
            << mode << ", " << i << "/16, R = " << random;
  }
  FloatSpec spec = specOf("f8E5M2:rounding=stochastic");
  EXPECT_EQ(reference::round(spec, 0x1.2p-14, 0x7fff).value, 0x1p-14);
  EXPECT_EQ(reference::round(spec, 0x1.2p-14, 0x8000).value, 0x1.4p-14);
}

TEST(Reference, RoundsIntegersAndTextOnce) {
  FloatSpec bf16 = specOf("bf16");
  auto ofInteger = [&](StringRef digits) {
    return reference::round(bf16, APSInt(digits)).value;
  };
  EXPECT_EQ(ofInteger("16973823"), 16908288);
  EXPECT_EQ(ofInteger("-9223372036854775808"), -0x1p63);
  // One more than a tie, which f64 would lose.
  EXPECT_EQ(ofInteger("9259400833873739777"), 0x1.02p63);

  auto ofText = [&](StringRef text) {
    return take(reference::round(bf16, text)).value;
  };
  EXPECT_EQ(ofText("1.00390625"), 1);
  EXPECT_EQ(ofText("1.003906250000000000000000000000000000000000001"),
            0x1.02p0);
  EXPECT_EQ(ofText(" -0x1.8p-9 "), -0x1.8p-9);
  EXPECT_EQ(ofText("-Inf"), -INFINITY);
  EXPECT_EQ(take(reference::round(bf16, "1e-99999")).counts[Count::Underflow],
            1U);
  EXPECT_EQ(take(reference::round(bf16, "1e99999")).counts[Count::Overflow],
            1U);
  for (StringRef text : {"", "one", "1,5", "--1", "0x1", "."})
    EXPECT_THAT(errorOf(reference::round(bf16, text)),
                HasSubstr("is not a number"))
        << text.str();
}

TEST(Reference, IgnoresTheHostsRoundingMode) {
  FloatSpec spec = specOf("f16");
  std::fesetround(FE_UPWARD);
  double got = reference::round(spec, 0x1.002p0).value;
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(got, 1);
}

TEST(Reference, BFloat16Codes) {
  FloatSpec spec = specOf("bf16");
  for (auto [code, value] : {std::pair(0x3f80U, 1.0),
                             {0xc000, -2},
                             {0x7f7f, 0x1.fep127},
                             {0x0080, 0x1p-126},
                             {0x0001, 0x1p-133},
                             {0x0000, 0.0},
                             {0x8000, -0.0},
                             {0x7f80, INFINITY},
                             {0xff80, -INFINITY},
                             {0x4049, 3.140625},
                             {0x3eab, 0.333984375},
                             {0x7fc0, NAN}}) {
    EXPECT_PRED2(isSame, reference::decode(spec, code), value);
    EXPECT_EQ(reference::round(spec, value).code, code);
  }
  EXPECT_EQ(reference::round(spec, std::numbers::pi).code, 0x4049U);
  EXPECT_EQ(reference::round(spec, 1.0 / 3).code, 0x3eabU);
  APFloat quiet(reference::decode(spec, 0xffc1));
  EXPECT_TRUE(quiet.isNaN() && !quiet.isSignaling());
  EXPECT_TRUE(APFloat(reference::decode(spec, 0xff81)).isSignaling());
}

TEST(FloatSpec, Limits) {
  FloatSpec spec = specOf("e6m9b31");
  EXPECT_EQ(spec.getMinSubnormal(), 1.8189894035458565e-12);
  EXPECT_EQ(spec.getMinNormal(), 9.313225746154785e-10);
  EXPECT_EQ(spec.getMax(), 4290772992);
  EXPECT_EQ(spec.getEpsilon(), 0x1p-9);
  EXPECT_EQ(spec.getUnderflowCliff(), 0x1p-40);
  EXPECT_EQ(specOf("dlfloat16").getMax(), 8573157376);
  EXPECT_EQ(specOf("dlfloat16").getMinSubnormal(), std::nullopt);
  EXPECT_EQ(specOf("binary8p4se").getMax(), 224);
  EXPECT_EQ(specOf("binary8p4sf").getMax(), 240);
}

TEST(FloatSpec, UnsignedSpecialsSitAtTheTop) {
  FloatSpec spec = specOf("binary8p4ue");
  EXPECT_EQ(spec.getWidth(), 8U);
  EXPECT_EQ(spec.getNaNCode(), 0xffU);
  EXPECT_EQ(spec.getInfinityCode(), 0xfeU);
  EXPECT_EQ(specOf("binary8p4uf").getMaxCode(), 0xfeU);
}

TEST(FloatSpec, FitsInAndHasValuesOf) {
  auto fitsF32 = [](StringRef text) {
    return specOf(text).fitsIn(APFloat::IEEEsingle());
  };
  for (StringRef text : {"f32", "bf16", "f8E8M0FNU", "e8m7b143"})
    EXPECT_TRUE(fitsF32(text)) << text.str();
  for (StringRef text :
       {"e8m7b126", "e8m7b144", "e5m24b15", "bf16:specials=fn"})
    EXPECT_FALSE(fitsF32(text)) << text.str();

  FloatSpec f16 = specOf("f16");
  EXPECT_TRUE(f16.hasValuesOf(specOf("e5m10b15:rounding=up")));
  EXPECT_FALSE(f16.hasValuesOf(specOf("e5m10b16")));
  EXPECT_FALSE(specOf("f16:subnormals=flush_after").hasValuesOf(f16));
  EXPECT_FALSE(specOf("f16:overflow=saturate").hasValuesOf(f16));
}
