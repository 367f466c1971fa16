//===- Layout.h - A format that each call chooses ---------------*- C++ -*-===//
//
// A layout is a format's exponent bits, mantissa bits and bias, as one i32.
// Kernels can take it at run time, so a sweep compiles once.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_FORMAT_LAYOUT_H
#define FMT_MLIR_FORMAT_LAYOUT_H

#include "fmt-mlir/Format/FloatSpec.h"

namespace mlir::fmt {

/// A layout has a byte for each of these, from the lowest. The exponents are
/// those of the first and the last normal binade, plus kLayoutBias.
enum class LayoutField : uint8_t { Mantissa, MinExponent, MaxExponent };
inline constexpr int kLayoutBias = 127;

/// That of `spec`, if kernels can take it at run time.
std::optional<int32_t> getLayout(const FloatSpec &spec);

/// Whether both have a layout, and differ in nothing else.
bool differOnlyInLayout(const FloatSpec &lhs, const FloatSpec &rhs);

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_LAYOUT_H
