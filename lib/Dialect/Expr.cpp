//===- Expr.cpp - Operators that emit arith ops ---------------------------===//

#include "fmt-mlir/Dialect/Expr.h"

#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;
using IntPredicate = arith::CmpIPredicate;
using FloatPredicate = arith::CmpFPredicate;

Type Expr::getElementType() const { return getElementTypeOrSelf(value); }

Type Expr::withElement(Type element) const {
  return withElementType(value.getType(), element);
}

Expr Expr::like(Operand operand) const {
  if (operand.value)
    return {*builder, operand.value};
  return constant(getElementType(), operand);
}

Expr Expr::constant(Type element, Operand number) const {
  TypedAttr attr;
  if (isa<FloatType>(element))
    attr = builder->getFloatAttr(element, number.real);
  else
    attr = builder->getIntegerAttr(
        element,
        APInt(64, number.integer)
            .trunc(element.isIndex() ? 64 : element.getIntOrFloatBitWidth()));
  if (auto shaped = dyn_cast<ShapedType>(withElement(element)))
    attr = DenseElementsAttr::get(shaped, attr);
  return {*builder, arith::ConstantOp::create(*builder, attr)};
}

Expr Expr::toBits() const {
  return cast<arith::BitcastOp>(builder->getIntegerType(getWidth()));
}

Expr Expr::toBitsOfNumber() const {
  Expr bits = toBits();
  mark::AnyNaN::set(bits.value.getDefiningOp());
  return bits;
}

Expr Expr::toFloat() const {
  return cast<arith::BitcastOp>(getWidth() == 32 ? builder->getF32Type()
                                                 : builder->getF64Type());
}

Expr Expr::resize(Type element) const {
  bool widens = element.getIntOrFloatBitWidth() > getWidth();
  if (isFloat())
    return widens ? cast<arith::ExtFOp>(element)
                  : cast<arith::TruncFOp>(element);
  return widens ? cast<arith::ExtUIOp>(element)
                : cast<arith::TruncIOp>(element);
}

Expr Expr::operator+(Operand rhs) const {
  return isFloat() ? apply<arith::AddFOp>(rhs) : apply<arith::AddIOp>(rhs);
}

Expr Expr::operator-(Operand rhs) const {
  return isFloat() ? apply<arith::SubFOp>(rhs) : apply<arith::SubIOp>(rhs);
}

Expr Expr::operator*(Operand rhs) const {
  return isFloat() ? apply<arith::MulFOp>(rhs) : apply<arith::MulIOp>(rhs);
}

Expr Expr::operator-() const {
  return isFloat() ? apply<arith::NegFOp>() : like(0) - *this;
}

Expr Expr::compare(IntPredicate ofIntegers, FloatPredicate ofFloats,
                   Operand rhs) const {
  Value other = like(rhs);
  if (isFloat())
    return {*builder, arith::CmpFOp::create(*builder, ofFloats, value, other)};
  return {*builder, arith::CmpIOp::create(*builder, ofIntegers, value, other)};
}

Expr Expr::operator<(Operand rhs) const {
  return compare(IntPredicate::slt, FloatPredicate::OLT, rhs);
}

Expr Expr::operator<=(Operand rhs) const {
  return compare(IntPredicate::sle, FloatPredicate::OLE, rhs);
}

Expr Expr::eq(Operand rhs) const {
  return compare(IntPredicate::eq, FloatPredicate::OEQ, rhs);
}

Expr Expr::ne(Operand rhs) const {
  return compare(IntPredicate::ne, FloatPredicate::ONE, rhs);
}

Expr Expr::isAboveUnsigned(Operand rhs) const {
  return compare(IntPredicate::ugt, FloatPredicate::UGT, rhs);
}

Expr Expr::min(Operand rhs) const {
  return isFloat() ? unless(*this > rhs, rhs) : apply<arith::MinSIOp>(rhs);
}

Expr Expr::max(Operand rhs) const {
  return isFloat() ? unless(*this < rhs, rhs) : apply<arith::MaxSIOp>(rhs);
}

Expr Expr::unless(Expr condition, Operand replacement) const {
  return {*builder, arith::SelectOp::create(*builder, condition.value,
                                            like(replacement).value, value)};
}

uint64_t FloatLayout::getBits(double value) const {
  if (width == 32)
    return llvm::bit_cast<uint32_t>(static_cast<float>(value));
  return llvm::bit_cast<uint64_t>(value);
}

Expr FloatLayout::getTrueExponent(Expr magnitude) const {
  Expr zeros = magnitude.apply<math::CountLeadingZerosOp>();
  return (magnitude >> mantissa)
      .unless(magnitude < getHiddenBit(), -zeros + (width - mantissa));
}

Expr FloatLayout::getSignificand(Expr magnitude) const {
  return ((magnitude & (getHiddenBit() - 1)) | getHiddenBit()).min(magnitude);
}
