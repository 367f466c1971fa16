//===- Limits.cpp - The numbers that a rounding needs ---------------------===//

#include "Limits.h"

using namespace mlir;
using namespace mlir::fmt;

using Operand = Limits::Operand;

Limits::Limits(const FloatSpec &spec, FloatLayout type, Expr bits, Expr layout)
    : spec(spec), type(type),
      layout(layout ? layout.resize(bits.getElementType()) : layout) {}

Expr Limits::read(LayoutField field) const {
  Expr byte = (layout >> 8 * llvm::to_underlying(field)) & 0xff;
  return field == LayoutField::Mantissa || type.bias == kLayoutBias
             ? byte
             : byte + (type.bias - kLayoutBias);
}

Operand Limits::getShift() const {
  if (!vary())
    return type.mantissa - static_cast<int>(spec.mantissa);
  return layout.like(type.mantissa) - read(LayoutField::Mantissa);
}

Operand Limits::getMask() const {
  if (!vary())
    return (type.getHiddenBit() - 1) >> spec.mantissa;
  return layout.like(type.getHiddenBit() - 1) >> read(LayoutField::Mantissa);
}

Operand Limits::getLowestField() const {
  if (!vary())
    return spec.getMinExponent() + type.bias;
  return read(LayoutField::MinExponent);
}

Operand Limits::getMax() const {
  if (!vary())
    return type.getBits(spec.getMax());
  return (read(LayoutField::MaxExponent) << type.mantissa) +
         (type.getHiddenBit() - 1) - getMask();
}

Operand Limits::getMinNormal(int less) const {
  if (!vary())
    return type.getBits(spec.getMinNormal()) - less;
  return (read(LayoutField::MinExponent) << type.mantissa) - less;
}

Operand Limits::getMinPositive(int less) const {
  if (!vary())
    return type.getBits(spec.getMinPositive()) - less;
  if (spec.subnormals != Subnormals::Gradual)
    return getMinNormal(less);
  // Where it is subnormal in this type too, it only has to tell zero apart.
  Expr field = read(LayoutField::MinExponent) - read(LayoutField::Mantissa);
  return (field.max(0) << type.mantissa).max(1) - less;
}
