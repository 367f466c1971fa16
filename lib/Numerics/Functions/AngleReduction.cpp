//===- AngleReduction.cpp - Angles modulo pi / 2 --------------------------===//
//
// An f64 comes as near as 2^-61 to a multiple of pi / 2. So the rest needs an
// absolute error below 2^-120 to be good to more than 53 bits.
//
//===----------------------------------------------------------------------===//

#include "AngleReduction.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include <array>

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

/// Angles are huge from 2 to this power on.
static constexpr int kHugeExponent = 32;

/// Cody and Waite's method, which subtracts a multiple of pi / 2 in three
/// parts.
static ReducedAngle reduceModerate(Expr angle, Precision precision) {
  constexpr double kThirdPart = -1.4973849048591698e-33;
  Whole k = roundProduct(angle, 2 * std::numbers::inv_pi);
  // This is exact, as the bits that do not fit cancel.
  Expr first = fma(k.real, -kHalfPi.high, angle);
  if (precision == Precision::Narrow)
    return {k.integer,
            fma(k.real, -kThirdPart, fma(k.real, -kHalfPi.low, first))};
  DoubleDouble rest = DoubleDouble(k.real) * angle.like(-kHalfPi.low) + first;
  rest.low = fma(k.real, -kThirdPart, rest.low);
  return {k.integer, rest.normalize()};
}

/// 192 bits of 2 / pi / 2^22, from bit `first` after the point on, which must
/// be below 1024.
static std::array<Expr, 3> getBitsOfTwoOverPi(Expr first) {
  static constexpr uint64_t kWords[] = {
      0x0000028be60db939, 0x1054a7f09d5f47d4, 0xd377036d8a5664f1,
      0x0e4107f9458eaf7a, 0xef1586dc91b8e909, 0x374b801924bba827,
      0x464873f877ac72c4, 0xa69cfba208d7d4ba, 0xed1213a671c09ad1,
      0x7df904e64758e60d, 0x4ce7d272117e2ef7, 0xe4a0ec7fe25fff78,
      0x16603fbcbc462d68, 0x29b47db4d9fb3c9f, 0x2c26dd3d18fd9a79,
      0x7fa8b5d49eeb1faf, 0x97c5ecf41ce7de29, 0x4a4ba9afed7ec47e,
      0x357421580cc11bf1};
  SmallVector<Expr> words = llvm::map_to_vector(
      kWords, [&](uint64_t word) { return first.like(word); });
  // A barrel shifter, as lanes cannot index a table.
  for (size_t step : {8, 4, 2, 1}) {
    Expr skips = (first & (64 * step)).ne(0);
    for (size_t index = 0; index + step < words.size(); ++index)
      words[index] = words[index].unless(skips, words[index + step]);
    words.pop_back_n(step);
  }
  // Two shifts to the right, as one by 64 would be poison.
  Expr left = first & 63, right = left ^ 63;
  auto join = [&](size_t index) {
    Expr high = words[index] << left;
    return high | (words[index + 1] >> 1 >> right);
  };
  return {join(0), join(1), join(2)};
}

/// The low 48 bits of `word`, times the power of two `unit`.
static Expr toPiece(Expr word, double unit) {
  Expr shifter = word.constant(word.getBuilder().getF64Type(), 0x1p52 * unit);
  return ((word & 0xffffffffffff) | shifter.toBits()).toFloat() - shifter;
}

/// Payne and Hanek's method. With angle = m * 2^e for a whole m, the bits of
/// 2^e * 2 / pi from 4 upwards only add whole turns, so they are left out.
static ReducedAngle reduceHuge(Expr angle) {
  Expr bits = angle.toBits();
  Expr mantissa = bits & ((uint64_t{1} << 52) - 1);
  DoubleDouble m = (mantissa | angle.like(0x1p52).toBits()).toFloat();
  auto [a, b, c] = getBitsOfTwoOverPi((bits >> 52) - (1023 + kHugeExponent));
  DoubleDouble first = m * toPiece(a >> 16, 0x1p-46);
  DoubleDouble second = m * toPiece((a << 32) | (b >> 32), 0x1p-94);
  DoubleDouble third = m * toPiece((b << 16) | (c >> 48), 0x1p-142);
  third.low = fma(m.high, toPiece(c, 0x1p-190), third.low);

  // Until the quadrant is gone, each step has few enough bits to be exact.
  Expr turns = (first.high * 0.25).apply<math::RoundEvenOp>();
  DoubleDouble sum = second + (fma(turns, -4.0, first.high) + first.low);
  Whole quadrant = roundProduct(sum.high, 1.0);
  DoubleDouble rest = DoubleDouble(sum.high - quadrant.real) + sum.low + third;
  return {quadrant.integer, rest.normalize() * rest.like(kHalfPi)};
}

ReducedAngle functions::reduceAngle(Expr angle, Precision precision) {
  ImplicitLocOpBuilder &builder = angle.getBuilder();
  bool hasLow = precision == Precision::Double;
  auto yield = [&](const ReducedAngle &reduced) {
    SmallVector<Value> values{reduced.quadrant, reduced.rest.high};
    if (hasLow)
      values.push_back(reduced.rest.low);
    scf::YieldOp::create(builder, values);
  };
  ReducedAngle moderate = reduceModerate(angle, precision);
  // The callbacks are handed this same builder.
  auto branch = scf::IfOp::create(
      builder, angle >= uint64_t{1} << kHugeExponent,
      [&](OpBuilder &, Location) { yield(reduceHuge(angle)); },
      [&](OpBuilder &, Location) { yield(moderate); });
  auto get = [&](int index) { return Expr(builder, branch.getResult(index)); };
  return {get(0), {get(1), hasLow ? get(2) : Expr()}};
}
