//===- CodeEmitter.cpp - Encoding and decoding as arith ops ---------------===//

#include "fmt-mlir/Numerics/Emitters.h"

#include "CodebookEmitter.h"

using namespace mlir;
using namespace mlir::fmt;

Expr fmt::emitEncode(FormatAttr format, Expr value, IntegerType codeType,
                     bool keepsNaN) {
  FloatSpec spec = format.getSpec();
  if (spec.codebook)
    return emitCodebookEncode(*spec.codebook, value).resize(codeType);
  FloatLayout layout(value.getElementType());
  Expr bits = value.toBits();
  Expr magnitude = bits & (layout.getSignBit() - 1);

  Expr exponent = layout.getTrueExponent(magnitude).max(spec.getMinExponent() +
                                                        layout.bias);
  Expr shift = exponent - (magnitude >> layout.mantissa).max(1) +
               (layout.mantissa - static_cast<int>(spec.mantissa));
  // The hidden bit of a normal value adds the last 1 to the exponent field.
  Expr code =
      (layout.getSignificand(magnitude) >> shift.max(0).min(layout.width - 1)) +
      ((exponent + (spec.bias - layout.bias - 1)) << spec.mantissa);
  code = code.unless(magnitude.eq(0), 0);
  if (spec.hasInfinity())
    code =
        code.unless(magnitude.eq(layout.getInfinity()), spec.getInfinityCode());
  Expr sign = bits.like(0);
  if (spec.isSigned) {
    sign = bits >> (layout.width - 1) << (spec.getWidth() - 1);
    code = code | sign;
  }
  if (spec.hasNaN()) {
    Expr nan = code.like(spec.getNaNCode());
    if (keepsNaN && spec.specials == Specials::IEEE) {
      Expr payload = (magnitude ^ layout.getInfinity()) >>
                     (layout.mantissa - static_cast<int>(spec.mantissa));
      nan = (payload | spec.getInfinityCode()).unless(payload.eq(0), nan);
    }
    if (keepsNaN &&
        (spec.specials == Specials::IEEE || spec.specials == Specials::FN))
      nan = nan | sign;
    code = code.unless(magnitude > layout.getInfinity(), nan);
  }
  return code.resize(codeType);
}

/// The bits of the finite number that a code without its sign stands for.
static Expr decodeMagnitude(const FloatSpec &spec, FloatType carrier,
                            Expr magnitude) {
  FloatLayout layout(carrier);
  int gap = layout.mantissa - static_cast<int>(spec.mantissa);
  int offset = layout.bias - spec.bias;
  if (spec.subnormals != Subnormals::None && gap >= 0 && offset >= 0 &&
      spec.getMinExponent() == 1 - spec.bias &&
      offset + (1 << spec.exponent) <= 2 * layout.bias + 2) {
    if (offset == 0)
      return magnitude << gap;
    // A subnormal number has got a hidden bit, and half of its scale. No step
    // has a subnormal operand, which is slow on some CPUs.
    Expr moved =
        ((magnitude << gap) + (int64_t{offset} << layout.mantissa)).toFloat();
    Expr least = moved.like(std::ldexp(1.0, spec.getMinExponent()));
    return moved.min(moved + (moved - least)).toBits();
  }

  Expr field = magnitude >> spec.mantissa;
  Expr fraction = magnitude & llvm::maskTrailingOnes<uint64_t>(spec.mantissa);
  int lowestField = spec.getMinExponent() + spec.bias;
  Expr significand = (fraction | uint64_t{1} << spec.mantissa)
                         .unless(field < lowestField, fraction);
  if (spec.subnormals == Subnormals::None)
    significand = significand.unless(magnitude.eq(0), 0);

  // Scale in two steps, since the power of two may itself be subnormal.
  Expr power =
      field.max(lowestField) - (spec.bias + static_cast<int>(spec.mantissa));
  Expr half = power.apply<arith::ShRSIOp>(1);
  auto exp2 = [&](Expr n) {
    return ((n + layout.bias) << layout.mantissa).toFloat();
  };
  return (significand.cast<arith::SIToFPOp>(carrier) * exp2(half) *
          exp2(power - half))
      .toBits();
}

Expr fmt::emitDecode(FormatAttr format, Expr code) {
  FloatSpec spec = format.getSpec();
  FloatType carrier = format.getCarrierType();
  FloatLayout layout(carrier);
  auto lowBits = llvm::maskTrailingOnes<uint64_t>;
  code = code.resize(IntegerType::get(format.getContext(), layout.width)) &
         lowBits(spec.getWidth());
  if (spec.codebook)
    return emitCodebookDecode(*spec.codebook, code);
  Expr magnitude = code & lowBits(spec.exponent + spec.mantissa);
  Expr bits = decodeMagnitude(spec, carrier, magnitude);

  if (spec.specials == Specials::IEEE) {
    // The payload keeps its place at the top, which tells quiet from
    // signalling.
    int shift = layout.mantissa - static_cast<int>(spec.mantissa);
    Expr fraction = code & lowBits(spec.mantissa);
    Expr payload =
        shift >= 0 ? fraction << shift : (fraction >> -shift) | fraction.min(1);
    bits = bits.unless(magnitude >= spec.getInfinityCode(),
                       payload | layout.getInfinity());
  } else if (spec.hasNaN()) {
    if (spec.hasInfinity())
      bits = bits.unless(magnitude.eq(spec.getInfinityCode()),
                         layout.getInfinity());
    Expr compared = spec.specials == Specials::FN ? magnitude : code;
    bits = bits.unless(compared.eq(spec.getNaNCode()), layout.getQuietNaN());
  }
  if (spec.isSigned)
    bits = bits | (code >> (spec.getWidth() - 1) << (layout.width - 1));
  return bits.toFloat();
}
