//===- FunctionsTest.cpp - Compiled functions against MPFR ----------------===//

#include "BackEnds.h"
#include "Support/Testing.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include <bit>
#include <cfloat>
#include <cmath>
#include <mpfr.h>
#include <numbers>
#include <random>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;

namespace {

/// The number of arguments of each kind, and for each range.
constexpr int kDraws = 300;

struct Range {
  double low, high;
};

struct Function {
  const char *name;
  /// Where the function changes its method, or is about to overflow or vanish.
  std::vector<Range> ranges;
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
};

std::ostream &operator<<(std::ostream &stream, const Function &function) {
  return stream << function.name;
}

/// A way to compute a function, and the error that it may have.
struct Mode {
  StringRef element, attributes;
  int precision, leastExponent;
  double maxUlps;
};

constexpr Mode kF64{"f64", "", 53, -1074, 0.55};
constexpr Mode kF32{"f32", "", 24, -149, 0.501};
/// The f64 that a format of 24 bits rounds, whatever its range.
constexpr Mode kNarrow{"f64", "{fmt.narrow}", 24, -1074 + 29, 0.001};

/// Functions of one argument ignore `y`.
struct Arguments {
  void add(double first, double second = 0) {
    x.push_back(first);
    y.push_back(second);
  }

  std::vector<double> x, y;
};

class Real {
public:
  explicit Real(double value = 0) {
    mpfr_init2(number, 96);
    mpfr_set_d(number, value, MPFR_RNDN);
  }
  Real(const Real &) = delete;
  Real &operator=(const Real &) = delete;
  ~Real() { mpfr_clear(number); }

  mpfr_ptr get() { return number; }

private:
  mpfr_t number;
};

class ElementaryFunctions : public testing::TestWithParam<Function> {
protected:
  double draw(double low, double high) {
    return std::lerp(low, high, 0x1p-64 * static_cast<double>(generator()));
  }
  double drawBits() { return std::bit_cast<double>(generator()); }
  /// Of either sign, with an exponent in the range.
  double drawScaled(int low, int high) {
    return std::ldexp(draw(1, 2) * (generator() % 2 ? 1 : -1),
                      low + static_cast<int>(generator() % (high - low + 1)));
  }

  void addRandom();
  void addNearQuadrants();
  void addPowers();
  void expectRight(const Mode &mode);

  std::mt19937_64 generator;
  Arguments arguments;
};

} // namespace

static const Function kFunctions[] = {
    {"acos", {{-1, 1}}, mpfr_acos},
    {"acosh", {{1, 1.2}, {1, 10}}, mpfr_acosh},
    {"asin", {{-1, 1}}, mpfr_asin},
    {"asinh", {{-1, 1}, {-10, 10}}, mpfr_asinh},
    {"atan", {{-1, 1}, {-4, 4}}, mpfr_atan},
    {"atan2",
     {{-1, 1}, {-1e-310, 1e-310}, {-DBL_MAX, DBL_MAX}},
     nullptr,
     mpfr_atan2},
    {"atanh", {{-0.3, 0.3}, {-1, 1}}, mpfr_atanh},
    {"cbrt", {{-8, 8}}, mpfr_cbrt},
    {"cos", {{-7, 7}, {1e9, 1e10}}, mpfr_cos},
    {"cosh", {{-2, 2}, {-40, 40}, {88, 90}, {709, 711}}, mpfr_cosh},
    {"erf", {{-1, 1}, {-7, 7}}, mpfr_erf},
    {"erfc", {{-1, 1}, {-7, 11}, {11, 26}, {26, 28}}, mpfr_erfc},
    {"exp", {{-2, 2}, {-105, 90}, {-746, -707}, {709, 710}}, mpfr_exp},
    {"exp2", {{-2, 2}, {-151, 129}, {-1076, -1020}, {1023, 1025}}, mpfr_exp2},
    {"expm1", {{-1, 1}, {-45, 90}, {709, 710}}, mpfr_expm1},
    {"log", {{0.5, 2}, {0, 100}}, mpfr_log},
    {"log10", {{0.5, 2}, {0, 100}}, mpfr_log10},
    {"log1p", {{-1, 1}, {0, 100}}, mpfr_log1p},
    {"log2", {{0.5, 2}, {0, 100}}, mpfr_log2},
    {"powf", {{0, 2}, {0, 30}}, nullptr, mpfr_pow},
    {"sin", {{-7, 7}, {1e9, 1e10}}, mpfr_sin},
    {"sinh", {{-2, 2}, {-40, 40}, {88, 90}, {709, 711}}, mpfr_sinh},
    {"tan", {{-7, 7}, {1e9, 1e10}}, mpfr_tan},
    {"tanh", {{-1, 1}, {-21, 21}}, mpfr_tanh}};

INSTANTIATE_TEST_SUITE_P(Each, ElementaryFunctions,
                         testing::ValuesIn(kFunctions),
                         testing::PrintToStringParamName());

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

/// Every pair of special values, with both signs.
static void addSpecial(Arguments &arguments, bool isBinary) {
  std::vector<double> values;
  for (double value :
       {0.0, DBL_TRUE_MIN, DBL_MIN, 0x1p-149, 0.5, 1 - 0x1p-53, 1.0,
        1 + 0x1p-52, 2.0, 2.5, 3.0, 0x1p32, 0x1p52 + 1, 0x1p53 - 1, 0x1p53,
        double{FLT_MAX}, DBL_MAX, HUGE_VAL, double{NAN}})
    values.insert(values.end(), {value, -value});
  for (double x : values)
    for (double y : ArrayRef(values).take_front(isBinary ? values.size() : 1))
      arguments.add(x, y);
}

/// Arguments whose results f64 holds.
static void addExact(Arguments &arguments, StringRef name) {
  if (name == "exp2" || name == "log2" || name == "cbrt")
    for (int n = -1075; n <= 1024; ++n)
      arguments.add(name == "exp2" ? n : std::ldexp(1.0, n));
  double power = 1;
  for (int n = 0; n <= 22; ++n, power *= 10)
    arguments.add(power);
  if (name == "cbrt")
    for (int64_t n = 1; n < 200000; n += 1 + n / 50)
      arguments.add(static_cast<double>(-n * n * n));
  if (name != "powf")
    return;
  for (int n = -1075; n <= 1024; ++n)
    arguments.add(-2, n);
  for (int64_t base = 3; base < 1 << 26; base += 1 + base / 8) {
    auto root = static_cast<double>(base);
    for (int n = 1; n <= 53 / std::log2(root); ++n) {
      arguments.add(-root, n);
      arguments.add(root * root, n / 2.0);
      arguments.add(std::ldexp(root, -1074 / n), n);
    }
  }
}

void ElementaryFunctions::addRandom() {
  for (int trial = 0; trial < kDraws; ++trial) {
    for (auto [low, high] : GetParam().ranges) {
      double x = draw(low, high);
      arguments.add(x, draw(low, high));
    }
    double y = drawScaled(-8, 8);
    for (double x :
         {drawBits(), drawScaled(-1074, -1000), drawScaled(-149, 127),
          drawScaled(-64, 8), drawScaled(0, 64), 1 + drawScaled(-53, -2),
          -1 + drawScaled(-53, -2)})
      arguments.add(x, y);
    if (GetParam().binary) {
      double x = drawBits();
      arguments.add(x, drawBits());
    }
  }
}

void ElementaryFunctions::addNearQuadrants() {
  // The f64 that is nearest to a multiple of pi / 2.
  arguments.add(std::ldexp(6381956970095103.0, 797));
  // For each exponent, the continued fraction of 2^exponent * 2 / pi gives a
  // mantissa that leaves a rest near 2^-53.
  for (int exponent = -52; exponent <= 971; ++exponent) {
    Real ratio;
    mpfr_ptr rest = ratio.get();
    mpfr_set_prec(rest, 1280);
    mpfr_const_pi(rest, MPFR_RNDN);
    mpfr_d_div(rest, std::ldexp(2.0, exponent), rest, MPFR_RNDN);
    double best = 0;
    for (double next = 1; next < 0x1p53;) {
      mpfr_frac(rest, rest, MPFR_RNDN);
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      double before = std::exchange(best, next);
      next = std::floor(mpfr_get_d(rest, MPFR_RNDZ)) * best + before;
    }
    arguments.add(std::ldexp(best, exponent));
  }
  for (int trial = 0; trial < kDraws; ++trial)
    arguments.add(std::round(drawScaled(0, 36)) * (std::numbers::pi / 4));
}

/// Results of every size, which magnify the error of the logarithm.
void ElementaryFunctions::addPowers() {
  for (int trial = 0; trial < kDraws; ++trial) {
    for (double x : {draw(0.5, 2), draw(0.7, 0.72), draw(1.4, 1.42),
                     1 + drawScaled(-52, -2), std::abs(drawBits())})
      for (double log : {draw(-105, 90), draw(-746, -700), draw(700, 710)})
        arguments.add(x, log / std::log(x));
    double base = -draw(0, 4);
    arguments.add(base, std::round(draw(-60, 60)));
  }
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

static std::vector<double> run(const Function &function, const Mode &mode,
                               const Arguments &arguments,
                               const std::string &cpu) {
  std::string ir = formatv(R"(
    func.func @main(%x: tensor<{0}x{1}>, %y: tensor<{0}x{1}>) -> tensor<{0}x{1}> {{
      %result = math.{2} {3} {4} : tensor<{0}x{1}>
      return %result : tensor<{0}x{1}>
    })",
                           arguments.x.size(), mode.element, function.name,
                           function.binary ? "%x, %y" : "%x", mode.attributes);
  RunResult got =
      take(runModel(ir, {},
                    {Tensor::view(DType::F64, ArrayRef(arguments.x)),
                     Tensor::view(DType::F64, ArrayRef(arguments.y))},
                    cpu));
  return take(got.results.front().tensor.convert(DType::F64))
      .getValues<double>();
}

/// The error in ulps. It is infinite for a wrong sign or special value, and for
/// any error in a result that could be exact.
static double measure(const Function &function, const Mode &mode, double x,
                      double y, double got) {
  Real first(x), second(y), result;
  mpfr_ptr exact = result.get();
  bool isRounded =
      function.unary
          ? function.unary(exact, first.get(), MPFR_RNDN)
          : function.binary(exact, first.get(), second.get(), MPFR_RNDN);
  double nearest = mode.element == "f32" ? mpfr_get_flt(exact, MPFR_RNDN)
                                         : mpfr_get_d(exact, MPFR_RNDN);
  if (std::isnan(nearest))
    return std::isnan(got) ? 0 : HUGE_VAL;
  if (std::isnan(got) || std::signbit(got) != std::signbit(nearest))
    return HUGE_VAL;
  // A narrow exp stays finite, so that its rounding counts the overflow.
  if (&mode == &kNarrow && function.unary == mpfr_exp && std::isfinite(x) &&
      x > 709.78)
    return got > 0x1p1023 && std::isfinite(got) ? 0 : HUGE_VAL;
  if (std::isinf(nearest) || (!isRounded && mpfr_cmp_d(exact, nearest) == 0))
    return got == nearest ? 0 : HUGE_VAL;

  int ulp = mode.leastExponent;
  if (nearest != 0)
    ulp = std::max(ulp, static_cast<int>(mpfr_get_exp(exact)) - mode.precision);
  mpfr_sub_d(exact, exact, got, MPFR_RNDN);
  mpfr_mul_2si(exact, exact, -ulp, MPFR_RNDN);
  return std::abs(mpfr_get_d(exact, MPFR_RNDN));
}

void ElementaryFunctions::expectRight(const Mode &mode) {
  SCOPED_TRACE((mode.element + " " + mode.attributes).str());
  Arguments given = arguments;
  if (mode.element == "f32")
    for (double &value : concat<double>(given.x, given.y))
      value = static_cast<float>(value);
  std::vector<double> results = run(GetParam(), mode, given, "host");

  double worst = 0;
  std::string where;
  for (auto [x, y, got] : zip_equal(given.x, given.y, results))
    if (double error = measure(GetParam(), mode, x, y, got); error > worst) {
      worst = error;
      where = formatv("{0:e17}, {1:e17} gives {2:e17}", x, y, got);
    }
  // The narrow erfc is a little worse far below the range of f32.
  bool isLoose = &mode == &kNarrow && GetParam().unary == mpfr_erfc;
  EXPECT_LE(worst, isLoose ? 0.003 : mode.maxUlps) << where;

  // The narrow results show any difference that those in f32 would.
  if (&mode == &kF32 || !sys::getHostCPUFeatures().lookup("avx512f"))
    return;
  std::vector<double> others = run(GetParam(), mode, given, "x86-64-v3");
  for (auto [x, y, got, other] : zip_equal(given.x, given.y, results, others))
    ASSERT_EQ(std::bit_cast<uint64_t>(got), std::bit_cast<uint64_t>(other))
        << "the CPUs differ at " << x << ", " << y;
}

TEST_P(ElementaryFunctions, AgreesWithMpfr) {
  StringRef name = GetParam().name;
  addSpecial(arguments, GetParam().binary != nullptr);
  addExact(arguments, name);
  addRandom();
  if (is_contained({"sin", "cos", "tan"}, name))
    addNearQuadrants();
  if (name == "powf")
    addPowers();
  for (const Mode *mode : {&kF64, &kF32, &kNarrow})
    expectRight(*mode);
}
