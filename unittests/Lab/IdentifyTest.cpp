//===- IdentifyTest.cpp - Tests of the search for a device's format -------===//

#include "fmt-mlir/Lab/Identify.h"
#include "Support/Testing.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/TestValues.h"
#include "fmt-mlir/Validation/Oracle.h"
#include "llvm/ADT/APFloat.h"
#include <set>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace mlir::fmt::test;

/// What a device with this format gives for the probe.
static Recording record(const FloatSpec &device) {
  static const std::vector<float> probe = getProbe();
  std::mt19937 generator(0);
  Recording recording{{probe.begin(), probe.end()}, {}, true, true};
  for (double value : recording.inputs)
    recording.outputs.push_back(
        recording.store(reference::round(device, value, generator()).value));
  return recording;
}

static std::set<std::string> getCandidates(const Identification &found,
                                           Parameter parameter) {
  std::set<std::string> values;
  for (const FloatSpec &spec : found.fits)
    values.insert(getParameter(spec, parameter));
  return values;
}

/// No parameter may be called decided at a wrong value.
static void expectAmongCandidates(const Identification &found,
                                  const FloatSpec &device) {
  for (Parameter parameter : getParameters(device))
    if (parameter != Parameter::RandomBits)
      EXPECT_THAT(getCandidates(found, parameter),
                  testing::Contains(getParameter(device, parameter)));
}

TEST(Probe, HasAtMost65536Values) { EXPECT_LE(getProbe().size(), 65536U); }

class Devices : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeded, Devices, testing::Range(0, 4));

/// 200 formats in all. Their behaviour is checked on values beyond the probe's.
TEST_P(Devices, AreRecovered) {
  std::mt19937_64 generator(GetParam());
  for (int trial = 0; trial < 50; ++trial) {
    FloatSpec device = getRandomSpec(
        generator, {.maxMantissa = 21, .fitsIn = &APFloat::IEEEsingle()});
    Identification found = take(identify(record(device)));
    SCOPED_TRACE(getShortForm(device) + " as " + getShortForm(found.spec));
    ASSERT_TRUE(found.contradictions.empty());
    expectAmongCandidates(found, device);
    Comparison comparison;
    for (const FloatSpec &spec : {device, found.spec})
      for (const TestValue &test : getTestValues(spec, APFloat::IEEEsingle()))
        comparison.add(test.value, reference::round(device, test.value).value,
                       reference::round(found.spec, test.value).value);
    EXPECT_EQ(comparison.mismatched, 0U) << comparison.describe();
  }
}

TEST(Identify, FindsThatX86FlushesBFloat16) {
  FloatSpec flushing = specOf("bf16:subnormals=flush_before");
  std::vector<std::unique_ptr<Oracle>> instruction = Oracle::getAll(flushing);
  if (instruction.empty())
    GTEST_SKIP() << "this CPU has no vcvtneps2bf16";
  Recording recording = record(specOf("bf16"));
  for (auto [input, output] : zip_equal(recording.inputs, recording.outputs))
    output = instruction.front()->round(input);
  Identification found = take(identify(recording));
  EXPECT_EQ(found.spec, flushing);
  EXPECT_THAT(getCandidates(found, Parameter::Subnormals),
              testing::ElementsAre("flush_before"));
}

TEST(Identify, RecognisesStochasticRounding) {
  for (StringRef name :
       {"bf16:rounding=stochastic", "f8E4M3FN:rounding=stochastic_a",
        "e6m9b42:rounding=stochastic_b:random_bits=4:subnormals=flush_"
        "before"}) {
    SCOPED_TRACE(name.str());
    Identification found = take(identify(record(specOf(name))));
    expectAmongCandidates(found, specOf(name));
    EXPECT_THAT(
        getCandidates(found, Parameter::Rounding),
        testing::ElementsAre("stochastic", "stochastic_a", "stochastic_b"));
    EXPECT_EQ(getCandidates(found, Parameter::Bias).size(), 1U);
  }
}

TEST(Identify, LeavesOpenWhatF32CannotShow) {
  FloatSpec device = specOf("e9m6b200");
  Identification found = take(identify(record(device)));
  expectAmongCandidates(found, device);
  EXPECT_THAT(getCandidates(found, Parameter::Mantissa),
              testing::ElementsAre("6"));
  EXPECT_THAT(getCandidates(found, Parameter::Exponent),
              testing::ElementsAre("10", "11", "9"));
}

TEST(Identify, FindsTheFormatBehindDamagedData) {
  for (StringRef name : {"f8E4M3FN", "dlfloat16", "e5m10b20:rounding=odd"}) {
    Recording recording = record(specOf(name));
    std::vector<size_t> damaged = {100, 14000, 14700, 50000};
    for (size_t index : damaged)
      recording.outputs[index] = 1.2345F;
    Identification found = take(identify(recording));
    EXPECT_EQ(getShortForm(found.spec), getShortForm(specOf(name)));
    EXPECT_EQ(found.contradictions, damaged);
    EXPECT_TRUE(found.fits.empty());
  }
}

/// Rounding away from zero stays between the neighbours, as stochastic does.
TEST(Identify, DoesNotCallAnUnknownModeStochastic) {
  Recording recording = record(specOf("f16:rounding=up"));
  Recording down = record(specOf("f16:rounding=down"));
  for (auto [input, output, lower] :
       zip_equal(recording.inputs, recording.outputs, down.outputs))
    if (input < 0)
      output = lower;
  Identification found = take(identify(recording));
  EXPECT_FALSE(found.contradictions.empty());
  EXPECT_FALSE(found.spec.isStochastic());
  EXPECT_EQ(found.spec.mantissa, 10U);
}

TEST(Identify, KeepsEveryFormatThatPublishedCodesAllow) {
  std::mt19937_64 generator(0);
  for (int trial = 0; trial < 20; ++trial) {
    FloatSpec device = getRandomSpec(generator, {.maxExponent = 8});
    SCOPED_TRACE(getShortForm(device));
    double value = trial % 2 ? device.getMinPositive() : device.getMax();
    Known known{{device.exponent, device.mantissa},
                {Parameter::Exponent, Parameter::Mantissa}};
    CodePair pair{value, reference::round(device, value).code};
    expectAmongCandidates(take(identify(pair, known)), device);
  }
}
