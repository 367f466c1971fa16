//===- Watch.cpp - Where infinities and NaNs come from --------------------===//

#include "fmt-mlir/Format/Watch.h"
#include "fmt-mlir/Format/Reference.h"
#include <cmath>

using namespace llvm;
using namespace mlir::fmt;

ArrayRef<StringLiteral> mlir::fmt::getKeywords(Watch) {
  static constexpr StringLiteral kKeywords[] = {"none", "alarm", "origins"};
  return kKeywords;
}

ArrayRef<StringLiteral> mlir::fmt::getKeywords(NonFiniteOrigin::Kind) {
  static constexpr StringLiteral kKeywords[] = {"overflow", "infinity", "nan"};
  return kKeywords;
}

std::optional<NonFiniteOrigin::Kind>
mlir::fmt::getOverflowKind(const FloatSpec &spec) {
  constexpr double kHuge = std::numeric_limits<double>::max();
  for (double x : {kHuge, -kHuge})
    if (double y = reference::round(spec, x).value; !std::isfinite(y))
      return std::isnan(y) ? NonFiniteOrigin::Kind::NaN
                           : NonFiniteOrigin::Kind::Infinity;
  return std::nullopt;
}
