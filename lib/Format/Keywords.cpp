//===- Keywords.cpp - How users spell the enumerators ---------------------===//

#include "fmt-mlir/Format/BlockFormat.h"
#include "fmt-mlir/Format/Counts.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace mlir::fmt {

ArrayRef<StringLiteral> getKeywords(Subnormals) {
  static constexpr StringLiteral keywords[] = {
      "gradual", "flush_before", "flush_after", "none", "no_zero"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Specials) {
  static constexpr StringLiteral keywords[] = {"ieee", "fn", "fnuz", "p3109",
                                               "finite"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Rounding) {
  static constexpr StringLiteral keywords[] = {
      "nearest_even", "nearest_away", "toward_zero",  "up",          "down",
      "odd",          "stochastic",   "stochastic_a", "stochastic_b"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Overflow) {
  static constexpr StringLiteral keywords[] = {
      "standard", "special", "saturate", "saturate_overflow", "p3109"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Count) {
  static constexpr StringLiteral keywords[] = {
      "total", "underflow", "subnormal", "overflow", "nan", "inexact"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Provenance) {
  static constexpr StringLiteral keywords[] = {
      "unstated", "documented", "measured", "inferred", "assumed", "simulated"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Parameter) {
  static constexpr StringLiteral keywords[] = {
      "exponent",   "mantissa", "bias",     "signed",
      "subnormals", "specials", "rounding", "random_bits",
      "overflow",   "encoding", "table"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(ScaleRule) {
  static constexpr StringLiteral keywords[] = {"floor", "fit", "ceil", "even",
                                               "ratio"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(BlockParameter) {
  static constexpr StringLiteral keywords[] = {
      "element",         "scale",      "block",     "scale_rule",
      "tensor_scale",    "flatten",    "sub_block", "hadamard",
      "hadamard_format", "requantize", "history"};
  return keywords;
}

Error makeUnknownError(StringRef what, StringRef text,
                       ArrayRef<StringRef> choices) {
  // Beyond this many edits, a suggestion would be another word altogether.
  unsigned limit = std::clamp<size_t>(text.size() / 2, 2, 6);
  StringRef nearest;
  for (StringRef choice : choices) {
    unsigned distance = text.edit_distance_insensitive(
        choice, /*AllowReplacements=*/true, limit);
    if (distance < limit || (distance == limit && nearest.empty())) {
      limit = distance;
      nearest = choice;
    }
  }
  std::string message = ("unknown " + what + " '" + text + "'; ").str();
  if (nearest.empty())
    return createStringError(message + "expected one of " +
                             join(choices, ", "));
  return createStringError(message + "did you mean '" + nearest + "'?");
}

} // namespace mlir::fmt
