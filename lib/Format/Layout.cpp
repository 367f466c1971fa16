//===- Layout.cpp - A format that each call chooses -----------------------===//

#include "fmt-mlir/Format/Layout.h"
#include <limits>

using namespace mlir::fmt;

std::optional<int32_t> mlir::fmt::getLayout(const FloatSpec &spec) {
  // Without an infinity, the maximum ends up in the model's constants. So does
  // a mask, in a format that holds it.
  if (spec.specials != Specials::IEEE || spec.mantissa > 23 ||
      spec.getMax() >= std::numeric_limits<float>::max() ||
      spec.getMinExponent() != 1 - spec.bias)
    return std::nullopt;
  // No subnormal of f32 may be in or next to the normal range.
  int lowest = spec.getMinExponent() + kLayoutBias;
  if (lowest < (spec.subnormals == Subnormals::Gradual ? 1 : 2))
    return std::nullopt;
  return spec.mantissa | lowest << 8 |
         (spec.getMaxExponent() + kLayoutBias) << 16;
}

bool mlir::fmt::differOnlyInLayout(const FloatSpec &lhs, const FloatSpec &rhs) {
  FloatSpec mixed = lhs;
  mixed.exponent = rhs.exponent;
  mixed.mantissa = rhs.mantissa;
  mixed.bias = rhs.bias;
  return mixed == rhs && getLayout(lhs) && getLayout(rhs);
}
