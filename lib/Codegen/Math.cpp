//===- Math.cpp - Functions with the same bits on every CPU ---------------===//
//
// An f32 function is computed in f64 and then rounded, so it is nearly always
// correctly rounded, subnormals included. The common ones are polynomials with
// a relative error below 1e-10, in basic operations only, which vectorise. The
// others call libm, as all do where the result keeps f64's precision.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Math/IR/Math.h"
#include "Externals.h"
#include "Steps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"
#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::fmt;

static Expr fma(Expr a, Expr::Operand b, Expr::Operand c) {
  return a.apply<math::FmaOp>(b, c);
}

/// Estrin's scheme, whose chain of dependent steps is short. The coefficients
/// start with the constant one.
static Expr evaluate(Expr x, ArrayRef<double> coefficients) {
  SmallVector<Expr> terms = llvm::map_to_vector(
      coefficients, [&](double coefficient) { return x.like(coefficient); });
  for (; terms.size() > 1; x = x * x) {
    SmallVector<Expr> pairs;
    for (size_t low = 0; low < terms.size(); low += 2)
      pairs.push_back(low + 1 < terms.size()
                          ? fma(terms[low + 1], x, terms[low])
                          : terms[low]);
    terms = pairs;
  }
  return terms.front();
}

static Expr evaluate(Expr x, int terms, function_ref<double(int)> coefficient) {
  return evaluate(x, llvm::map_to_vector(llvm::seq(terms), coefficient));
}

static double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

static Expr getPowerOfTwo(Expr exponent) {
  return ((exponent + 1023) << 52).toFloat();
}

/// Returns k and p such that exp(x) = 2^k * (1 + p).
static std::pair<Expr, Expr> reduceExp(Expr x) {
  // Adding this leaves the nearest integer in the low bits.
  constexpr double kShifter = 0x1.8p52;
  Expr shifted = fma(x, std::numbers::log2e, kShifter);
  Expr r = fma(shifted - kShifter, -std::numbers::ln2, x);
  return {shifted.toBits() - std::bit_cast<int64_t>(kShifter),
          r * evaluate(r, 9, [](int n) { return 1 / factorial(n + 1); })};
}

/// Neither overflows nor vanishes, so a later rounding counts that it does.
static Expr emitFiniteExp(Expr x) {
  auto [k, p] = reduceExp(x.max(-745.0).min(709.78));
  // Two factors reach the subnormals and the last binade.
  Expr half = (k + 2048) >> 1;
  Expr scale = getPowerOfTwo(half - 1024);
  return fma(p, scale, scale) * getPowerOfTwo(k - half + 1024);
}

static Expr emitExp(Expr x) {
  return emitFiniteExp(x)
      .unless(x.eq(-HUGE_VAL), 0.0)
      .unless(x.eq(HUGE_VAL), x);
}

static Expr emitTanh(Expr x) {
  auto [k, p] = reduceExp(x.apply<math::AbsFOp>().min(20.0) * 2.0);
  Expr scale = getPowerOfTwo(k);
  Expr expm1 = fma(p, scale, scale - 1.0);
  return (expm1 / (expm1 + 2.0)).apply<math::CopySignOp>(x);
}

static Expr emitLog(Expr x) {
  Expr isTiny = x < 0x1p-1022;
  Expr bits = x.unless(isTiny, x * 0x1p54).toBits();
  // x = m * 2^e, with m between sqrt(1/2) and sqrt(2).
  auto lowest = std::bit_cast<int64_t>(std::numbers::sqrt2 / 2);
  Expr e = (bits - lowest).apply<arith::ShRSIOp>(52);
  Expr m = (bits - (e << 52)).toFloat();
  Expr exponent = e.resize(x.getBuilder().getI32Type())
                      .cast<arith::SIToFPOp>(x.getElementType());
  exponent = exponent.unless(isTiny, exponent - 54.0);
  // log(m) = 2 * atanh(s).
  Expr s = (m - 1.0) / (m + 1.0);
  Expr series = evaluate(s * s, 7, [](int n) { return 2.0 / (2 * n + 1); });
  return fma(exponent, std::numbers::ln2, s * series)
      .unless(~(x < HUGE_VAL), x)
      .unless(x < 0.0, std::numeric_limits<double>::quiet_NaN())
      .unless(x.eq(0.0), -HUGE_VAL);
}

/// For |x| up to 1/2.
static Expr emitErfSeries(Expr x) {
  return x * evaluate(x * x, 8, [](int n) {
           return (n % 2 ? -2 : 2) * std::numbers::inv_sqrtpi /
                  (factorial(n) * (2 * n + 1));
         });
}

/// erfc(|x|).
static Expr emitErfcTail(Expr x) {
  // A Chebyshev fit of erfc(a) * exp(a^2) * (a + 3) in t = (a - 3) / (a + 3).
  static constexpr double kFit[] = {
      1.0740069070872051,      -0.8833944535407279,    0.590228356888558,
      -0.3104672465870199,     0.11952777507777798,    -0.02682741495205487,
      -0.0012126156334869448,  0.003034959234515921,   -0.0005471353473668099,
      -0.00027885241976468287, 0.00010422504062275012, 3.234222175833405e-05,
      -1.2831620208065796e-05, -4.6524602558736334e-06};
  Expr a = x.apply<math::AbsFOp>().min(28.0);
  Expr inverse = a.like(1.0) / (a + 3.0);
  Expr tail =
      evaluate((a - 3.0) * inverse, kFit) * inverse * emitFiniteExp(-(a * a));
  return tail.max(std::numeric_limits<double>::denorm_min())
      .unless(x.eq(HUGE_VAL), 0.0);
}

static Expr isNearZero(Expr x) { return x.apply<math::AbsFOp>() < 0.5; }

static Expr emitErf(Expr x) {
  return (x.like(1.0) - emitErfcTail(x))
      .apply<math::CopySignOp>(x)
      .unless(isNearZero(x), emitErfSeries(x));
}

static Expr emitErfc(Expr x) {
  Expr tail = emitErfcTail(x);
  return tail.unless(x < 0.0, x.like(2.0) - tail)
      .unless(isNearZero(x), x.like(1.0) - emitErfSeries(x));
}

/// A power with a small whole exponent, such as GELU's cube; else null.
static Expr emitSmallPower(Expr x, Value exponent) {
  constexpr int kMaxExponent = 16;
  std::optional<double> value = getConstantIntValue(exponent);
  if (FloatAttr real; matchPattern(exponent, m_Constant(&real)))
    value = real.getValueAsDouble();
  if (!value || *value != std::trunc(*value) || std::abs(*value) > kMaxExponent)
    return {};
  Expr power = x.like(1.0);
  for (int factor = 0; factor < std::abs(*value); ++factor)
    power = power * x;
  return *value < 0 ? x.like(1.0) / power : power;
}

static Expr emitApproximation(Operation *op, Expr x) {
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](math::ExpOp) { return emitExp(x); })
      .Case([&](math::LogOp) { return emitLog(x); })
      .Case([&](math::TanhOp) { return emitTanh(x); })
      .Case([&](math::ErfOp) { return emitErf(x); })
      .Case([&](math::ErfcOp) { return emitErfc(x); })
      .Case<math::PowFOp, math::FPowIOp>(
          [&](auto power) { return emitSmallPower(x, power.getRhs()); })
      .Default(Expr());
}

static void expand(Operation *op, Externals &externals) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type type = op->getResult(0).getType(), f64 = builder.getF64Type();
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(operand.getType().isInteger()
                           ? Expr(builder, operand).cast<arith::SIToFPOp>(f64)
                           : Expr(builder, operand).resize(f64));

  Expr x(builder, operands.front()), result;
  if (isa<math::RsqrtOp>(op))
    result = x.like(1.0) / x.apply<math::SqrtOp>();
  else if (type.isF32() || mark::Narrow::isOn(op))
    result = emitApproximation(op, x);
  if (!result) {
    StringRef name = isa<math::PowFOp, math::FPowIOp>(op)
                         ? "pow"
                         : op->getName().stripDialect();
    result = Expr(builder, externals.call(builder, name, f64, operands));
  }
  op->replaceAllUsesWith(ValueRange(Value(result.resize(type))));
  op->erase();
}

/// Squares and multiplies. A negative exponent leaves only 1 and -1 non-zero.
static void expandIntegerPower(math::IPowIOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Expr base(builder, op.getLhs()), exponent(builder, op.getRhs());
  Expr power = base.like(1), square = base;
  for (unsigned bit = 0; bit < base.getWidth(); ++bit) {
    power = power.unless(((exponent >> bit) & 1).ne(0), power * square);
    square = square * square;
  }
  op.replaceAllUsesWith(
      Value(power.unless((exponent < 0) & base.ne(1) & base.ne(-1), 0)));
  op.erase();
}

static void expandClamp(math::ClampFOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value capped = arith::MinimumFOp::create(builder, op.getValue(), op.getMax());
  op.replaceAllUsesWith(
      arith::MaximumFOp::create(builder, capped, op.getMin()).getResult());
  op.erase();
}

static void saturate(Operation *cast) {
  ImplicitLocOpBuilder builder(cast->getLoc(), cast);
  mark::Saturates::remove(cast);
  Expr x(builder, cast->getOperand(0));
  Expr inRange(builder, builder.clone(*cast)->getResult(0));
  auto constant = [&](const APInt &value) {
    return Expr(builder, arith::ConstantIntOp::create(
                             builder, inRange.getElementType(), value));
  };
  bool isUnsigned = isa<arith::FPToUIOp>(cast);
  unsigned width = inRange.getWidth();
  double limit = std::ldexp(1.0, static_cast<int>(width - !isUnsigned));
  Value result =
      inRange
          .unless(x >= limit, constant(APSInt::getMaxValue(width, isUnsigned)))
          .unless(x < (isUnsigned ? 0.0 : -limit),
                  constant(APSInt::getMinValue(width, isUnsigned)))
          .unless(~x.eq(x), 0);
  cast->replaceAllUsesWith(ValueRange(result));
  cast->erase();
}

void fmt::expandMath(Operation *root, Externals &externals) {
  root->walk([&](Operation *op) {
    if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrFloat())
      return;
    if (auto power = dyn_cast<math::IPowIOp>(op))
      expandIntegerPower(power);
    else if (auto clamp = dyn_cast<math::ClampFOp>(op))
      expandClamp(clamp);
    else if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
      saturate(op);
    else if (isa<math::AcosOp, math::AcoshOp, math::AsinOp, math::AsinhOp,
                 math::AtanOp, math::Atan2Op, math::AtanhOp, math::CbrtOp,
                 math::CosOp, math::CoshOp, math::ErfOp, math::ErfcOp,
                 math::ExpOp, math::Exp2Op, math::ExpM1Op, math::FPowIOp,
                 math::LogOp, math::Log10Op, math::Log1pOp, math::Log2Op,
                 math::PowFOp, math::RsqrtOp, math::SinOp, math::SinhOp,
                 math::TanOp, math::TanhOp>(op))
      expand(op, externals);
  });
}
