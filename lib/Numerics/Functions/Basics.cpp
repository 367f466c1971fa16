//===- Basics.cpp - Small steps on f64 values -----------------------------===//

#include "Basics.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include <bit>
#include <numbers>

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

Expr functions::fma(Expr a, Expr::Operand b, Expr::Operand c) {
  return a.apply<math::FmaOp>(b, c);
}

Expr functions::abs(Expr x) { return x.apply<math::AbsFOp>(); }

Expr functions::copySign(Expr magnitude, Expr sign) {
  return magnitude.apply<math::CopySignOp>(sign);
}

Expr functions::nanOutside(Expr isInDomain, Expr result) {
  return result.like(std::numeric_limits<double>::quiet_NaN())
      .unless(isInDomain, result);
}

Whole functions::roundProduct(Expr x, double factor) {
  // Adding this leaves the nearest integer in the low bits.
  constexpr double kShifter = 0x1.8p52;
  Expr shifted = fma(x, factor, kShifter);
  return {shifted - kShifter,
          shifted.toBits() - std::bit_cast<int64_t>(kShifter)};
}

Expr functions::toReal(Expr integer) {
  // AVX2 converts vectors of i32, but not of i64.
  Builder &builder = integer.getBuilder();
  return integer.resize(builder.getI32Type())
      .cast<arith::SIToFPOp>(builder.getF64Type());
}

Expr functions::getPowerOfTwo(Expr exponent) {
  return ((exponent + 1023) << 52).toFloat();
}

Factors functions::factorize(Expr x) {
  Expr isSubnormal = x < 0x1p-1022;
  Expr bits = x.unless(isSubnormal, x * 0x1p54).toBits();
  auto lowest = std::bit_cast<int64_t>(std::numbers::sqrt2 / 2);
  Expr exponent = (bits - lowest).apply<arith::ShRSIOp>(52);
  return {(bits - (exponent << 52)).toFloat(),
          exponent.unless(isSubnormal, exponent - 54)};
}

Coefficients functions::tabulate(int begin, int end,
                                 function_ref<double(int)> coefficient) {
  return llvm::map_to_vector(llvm::seq(begin, end), coefficient);
}

Expr functions::evaluate(Expr x, ArrayRef<double> coefficients) {
  SmallVector<Expr> terms = llvm::map_to_vector(
      coefficients, [&](double coefficient) { return x.like(coefficient); });
  while (terms.size() > 1) {
    SmallVector<Expr> pairs;
    for (size_t low = 0; low < terms.size(); low += 2)
      pairs.push_back(low + 1 < terms.size()
                          ? fma(terms[low + 1], x, terms[low])
                          : terms[low]);
    terms = pairs;
    if (terms.size() > 1)
      x = x * x;
  }
  return terms.front();
}
