//===- KernelTest.cpp - Compiled roundings against MPFR -------------------===//

#include "BackEnds.h"
#include "Cases.h"
#include "Support/Oracle.h"
#include "Support/Testing.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/TestValues.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include <cmath>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;

/// The host, and another vector width where it can run one.
static SmallVector<std::string> getCpus() {
  if (sys::getHostCPUFeatures().lookup("avx512f"))
    return {"host", "x86-64-v3"};
  return {"host"};
}

static void expectRightOnEveryBackEnd(ArrayRef<Case> cases) {
  for (const std::string &cpu : getCpus()) {
    SCOPED_TRACE("--fmt-to-cpu for " + cpu);
    expectRight(cases, runKernels(cases, cpu));
  }
  SCOPED_TRACE("--fmt-lower");
  expectRight(cases, runLowered(cases));
}

/// Each test runs for several seeds.
class Kernels : public testing::TestWithParam<int> {
protected:
  FloatSpec drawF32Format(bool stochastic = false) {
    return getRandomSpec(generator, {.stochastic = stochastic,
                                     .fitsIn = &APFloat::IEEEsingle()});
  }

  std::mt19937_64 generator{static_cast<uint64_t>(GetParam())};
  std::vector<Case> cases;
};
INSTANTIATE_TEST_SUITE_P(Seeded, Kernels, testing::Range(0, 2));

TEST_P(Kernels, QuantizeFloats) {
  for (int trial = 0; trial < 12; ++trial) {
    FloatSpec spec =
        trial % 3
            ? drawF32Format(/*stochastic=*/true)
            : getRandomSpec(generator, {.stochastic = true, .p3109 = true});
    for (Operand::Kind kind : {Operand::F32, Operand::F64})
      cases.push_back(makeQuantizeCase(spec, kind, generator));
  }
  expectRightOnEveryBackEnd(cases);
}

TEST_P(Kernels, QuantizeIntegersAndFormats) {
  for (int trial = 0; trial < 4; ++trial) {
    FloatSpec spec = drawF32Format();
    for (Operand::Kind kind : {Operand::Signed, Operand::Unsigned})
      cases.push_back(makeQuantizeCase(spec, kind, generator));
    cases.push_back(makeBoundaryCase(Op::Quantize,
                                     getRandomSpec(generator, {.p3109 = true}),
                                     spec, generator));
  }
  expectRightOnEveryBackEnd(cases);
}

TEST_P(Kernels, Arithmetic) {
  for (Op op : kArithmeticOps) {
    for (int trial = 0; trial < 5; ++trial) {
      FloatSpec target = drawF32Format(/*stochastic=*/true);
      target.randomBits = std::min(target.randomBits, 27U);
      FloatSpec source = trial == 0   ? specOf("f32")
                         : trial == 1 ? drawF32Format()
                                      : target;
      cases.push_back(makeBoundaryCase(op, source, target, generator));
    }
  }
  expectRightOnEveryBackEnd(cases);
}

TEST_P(Kernels, ArithmeticBeyondF32) {
  for (Op op : kArithmeticOps) {
    // At the ends of f64's own range, docs/semantics.md promises less.
    FloatSpec spec;
    do
      spec = getRandomSpec(generator, {.maxMantissa = 50});
    while (spec.fitsIn(APFloat::IEEEsingle()) ||
           spec.getMinPositive() < 0x1p-969 || spec.getMax() >= 0x1p1023);
    cases.push_back(makeBoundaryCase(op, spec, spec, generator));
  }
  expectRightOnEveryBackEnd(cases);
}

using NarrowFormats = testing::TestWithParam<const char *>;
INSTANTIATE_TEST_SUITE_P(EightBits, NarrowFormats,
                         testing::Values("f8E5M2", "f8E4M3", "f8E3M4",
                                         "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ",
                                         "f8E4M3B11FNUZ", "f8E8M0FNU",
                                         "binary8p4se"),
                         [](const auto &info) { return info.param; });

TEST_P(NarrowFormats, AllPairsInEveryDeterministicMode) {
  std::mt19937_64 generator(0);
  std::vector<Case> cases;
  FloatSpec spec = specOf(GetParam());
  for (Rounding rounding : getEnumerators<Rounding>()) {
    spec.rounding = rounding;
    if (!spec.isStochastic())
      for (Op op : kArithmeticOps)
        cases.push_back(makeAllPairsCase(op, spec, generator));
  }
  expectRight(cases, runKernels(cases));
}

/// `size` times one operation on f64 operands.
static Case repeat(Op op, StringRef format, ArrayRef<double> operands,
                   size_t size) {
  Case result{op, specOf(format), {}};
  for (double operand : operands)
    result.operands.push_back({Operand::F64, specOf("f64"),
                               std::vector(size, bit_cast<uint64_t>(operand))});
  return result;
}

TEST(Arithmetic, AvoidsTheFaultsOfOtherEmulators) {
  std::vector cases{repeat(Op::Add, "e6m9b31:rounding=up", {1, 0x1p-30}, 1),
                    repeat(Op::Fma, "bf16", {1.5, 0x1.02p0, -0x1p-40}, 1),
                    repeat(Op::Mul, "bf16", {0x1p-100, 0x1p-100}, 1)};
  std::vector<Outcome> got = runKernels(cases);
  ASSERT_EQ(got.size(), 3U);
  EXPECT_EQ(got[0].values[0], 0x1.008p0);
  EXPECT_EQ(got[1].values[0], 0x1.82p0);
  EXPECT_EQ(got[2].values[0], 0);
  EXPECT_EQ(got[2].counts[Count::Underflow], 1U);
}

TEST(Stochastic, GoesUpAsOftenAsItsModeSaysOnAnyNumberOfThreads) {
  constexpr size_t kSize = 300007;
  struct Row {
    std::string mode;
    /// Of the way from 2^-14 to the next value, and of the roundings that go
    /// up.
    double fraction, share;
  };
  const Row rows[] = {{"stochastic", 0.5, 0.5},
                      {"stochastic", 0.3, 0.3},
                      {"stochastic_a:random_bits=32", 0.01, 0.01},
                      {"stochastic_b", 0.9, 0.9},
                      {"stochastic:random_bits=2", 0.625, 0.5},
                      {"stochastic_a:random_bits=2", 0.7, 0.5},
                      {"stochastic_b:random_bits=2", 0.625, 0.75}};
  std::vector<Case> cases;
  for (const Row &row : rows)
    cases.push_back(repeat(Op::Quantize, "f8E5M2:rounding=" + row.mode,
                           0x1p-14 + row.fraction * 0x1p-16, kSize));
  for (unsigned threads : {1, 3}) {
    std::vector<Outcome> outcomes = runKernels(cases, "host", threads);
    expectRight(cases, outcomes);
    for (auto [row, got] : zip(rows, outcomes)) {
      double deviation = std::sqrt(kSize * row.share * (1 - row.share));
      EXPECT_NEAR(count(got.values, 0x1.4p-14), kSize * row.share,
                  5 * deviation)
          << row.mode;
    }
  }
}

using Functions = testing::TestWithParam<const char *>;
INSTANTIATE_TEST_SUITE_P(SixteenBits, Functions,
                         testing::Values("f16", "bf16", "e6m9b31"),
                         [](const auto &info) { return info.param; });

/// IEEE 754 gives -0 a reciprocal root of -infinity, and MPFR +infinity.
static int reciprocalRoot(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, mode)
                        : mpfr_rec_sqrt(result, x, mode);
}

TEST_P(Functions, AreCorrectlyRoundedOnEveryInput) {
  Format format = take(parseFormat(GetParam()));
  std::vector<float> inputs(65536);
  for (auto [code, input] : enumerate(inputs))
    input = static_cast<float>(reference::decode(format.spec, code));
  for (auto [name, function] : {std::pair("exp", &mpfr_exp),
                                {"log", mpfr_log},
                                {"tanh", mpfr_tanh},
                                {"erf", mpfr_erf},
                                {"erfc", mpfr_erfc},
                                {"rsqrt", reciprocalRoot},
                                {"sin", mpfr_sin},
                                {"cos", mpfr_cos}}) {
    std::string ir = formatv(R"(
      func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {{
        %y = math.{0} %x : tensor<?xf32>
        return %y : tensor<?xf32>
      })",
                             name);
    RunResult got =
        take(runModel(ir, Policy::getEveryStep(format),
                      Tensor::view(DType::F32, ArrayRef(inputs)), "host"));
    ASSERT_EQ(got.results.size(), 1U);
    std::vector<float> wrong;
    for (auto [input, value] :
         zip_equal(inputs, got.results[0].tensor.getValues<float>())) {
      oracle::Real x(input);
      oracle::Result expected =
          oracle::round(format.spec, [&](mpfr_ptr y, mpfr_rnd_t mode) {
            return function(y, x, mode);
          });
      if (!oracle::isSame(value, expected.value))
        wrong.push_back(input);
    }
    EXPECT_THAT(wrong, testing::IsEmpty()) << name << ": " << wrong.size();
  }
}

TEST(Threefry, GivesRandom123sKnownAnswers) {
  EXPECT_EQ(threefry(0, 0), 0x8bd507319d1c5ec6U);
  EXPECT_EQ(threefry(0x0370734413198a2e, 0x85a308d3243f6a88),
            0xf27d669eba3e4725U);
}
