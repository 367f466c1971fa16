//===- Expr.h - Operators that emit arith ops -------------------*- C++ -*-===//
//
// Lets the emitters spell their formulas as C++ expressions. An operator picks
// the integer or float op from its operand's type, and a C++ number becomes a
// constant of that type, so one formula serves scalars and vectors.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_EXPR_H
#define FMT_MLIR_DIALECT_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include <concepts>

namespace mlir::fmt {

class Expr {
public:
  /// Another Expr, or a number that takes the type of the one beside it.
  class Operand {
  public:
    Operand(const Expr &expr) : value(expr.value) {}
    Operand(std::integral auto number) : integer(number), real(number) {}
    Operand(double number) : real(number) {}

  private:
    friend class Expr;
    Value value;
    uint64_t integer = 0;
    double real = 0;
  };

  Expr() = default;
  Expr(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  operator Value() const { return value; }
  explicit operator bool() const { return static_cast<bool>(value); }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Type getElementType() const;
  unsigned getWidth() const { return getElementType().getIntOrFloatBitWidth(); }

  /// `operand` with this one's type.
  Expr like(Operand operand) const;
  /// A constant of this one's shape.
  Expr constant(Type element, Operand number) const;

  /// Emits `Op` with this as its first operand.
  template <typename Op, typename... Operands>
  Expr apply(Operands... others) const {
    return {*builder, Op::create(*builder, value, Value(like(others))...)};
  }
  /// Emits the cast `Op`, unless this already has the type.
  template <typename Op>
  Expr cast(Type element) const {
    if (element == getElementType())
      return *this;
    return {*builder, Op::create(*builder, withElement(element), value)};
  }

  /// The integer with a float's bits, and the f32 or f64 with an integer's.
  Expr toBits() const;
  Expr toFloat() const;
  /// As toBits, for a use that gives the same for every NaN.
  Expr toBitsOfNumber() const;
  /// Converts between floats, or between unsigned integers.
  Expr resize(Type element) const;

  Expr operator+(Operand rhs) const;
  Expr operator-(Operand rhs) const;
  Expr operator*(Operand rhs) const;
  Expr operator/(Operand rhs) const { return apply<arith::DivFOp>(rhs); }
  Expr operator-() const;
  Expr operator&(Operand rhs) const { return apply<arith::AndIOp>(rhs); }
  Expr operator|(Operand rhs) const { return apply<arith::OrIOp>(rhs); }
  Expr operator^(Operand rhs) const { return apply<arith::XOrIOp>(rhs); }
  Expr operator~() const { return *this ^ -1; }
  Expr operator<<(Operand rhs) const { return apply<arith::ShLIOp>(rhs); }
  /// Shifts in zeros.
  Expr operator>>(Operand rhs) const { return apply<arith::ShRUIOp>(rhs); }

  // Integers compare as signed. A NaN makes every comparison false, `ne` too.
  Expr operator<(Operand rhs) const;
  Expr operator>(Operand rhs) const { return like(rhs) < *this; }
  Expr operator<=(Operand rhs) const;
  Expr operator>=(Operand rhs) const { return like(rhs) <= *this; }
  Expr eq(Operand rhs) const;
  Expr ne(Operand rhs) const;
  Expr isAboveUnsigned(Operand rhs) const;

  /// Of signed integers, or of floats; a NaN on the left stays.
  Expr min(Operand rhs) const;
  Expr max(Operand rhs) const;

  /// `replacement` where `condition` holds, and this elsewhere.
  Expr unless(Expr condition, Operand replacement) const;

private:
  Type withElement(Type element) const;
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  Expr compare(arith::CmpIPredicate, arith::CmpFPredicate, Operand rhs) const;

  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
};

/// The fields of f32 or f64, the types that the emitters compute in.
struct FloatLayout {
  explicit FloatLayout(Type type)
      : width(static_cast<int>(type.getIntOrFloatBitWidth())),
        mantissa(width == 32 ? 23 : 52), bias(width == 32 ? 127 : 1023) {}

  uint64_t getSignBit() const { return uint64_t{1} << (width - 1); }
  uint64_t getHiddenBit() const { return uint64_t{1} << mantissa; }
  uint64_t getInfinity() const { return getSignBit() - getHiddenBit(); }
  uint64_t getQuietNaN() const { return getInfinity() | getHiddenBit() >> 1; }
  /// The bits of `value`, rounded to this type.
  uint64_t getBits(double value) const;

  /// floor(log2 x) + bias, from the bits of |x|, subnormals included.
  Expr getTrueExponent(Expr magnitude) const;
  /// The mantissa with its hidden bit, from the bits of |x|.
  Expr getSignificand(Expr magnitude) const;

  int width, mantissa, bias;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_EXPR_H
