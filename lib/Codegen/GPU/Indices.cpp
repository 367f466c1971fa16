//===- Indices.cpp - Arithmetic on sizes and positions --------------------===//

#include "Indices.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::fmt;

double fmt::estimatePoints(ArrayRef<int64_t> sizes) {
  double points = 1;
  for (int64_t size : sizes)
    points *= ShapedType::isDynamic(size) ? kAssumedSize : size;
  return points;
}

Type fmt::getPositionType(Builder &builder, ArrayRef<int64_t> domain) {
  bool isSmall =
      ShapedType::isStaticShape(domain) && estimatePoints(domain) <= 1 << 28;
  return builder.getIntegerType(isSmall ? 32 : 64);
}

Expr fmt::toIndex(Expr position) {
  return position.cast<arith::IndexCastUIOp>(
      position.getBuilder().getIndexType());
}

static Value getConstant(ImplicitLocOpBuilder &builder, Type type,
                         int64_t value) {
  return arith::ConstantOp::create(builder,
                                   builder.getIntegerAttr(type, value));
}

Value fmt::emitProduct(ImplicitLocOpBuilder &builder, ValueRange factors,
                       Type type) {
  Value product = getConstant(builder, type, 1);
  for (Value factor : factors)
    product = builder.createOrFold<arith::MulIOp>(factor, product);
  return product;
}

Value fmt::emitCeilDiv(ImplicitLocOpBuilder &builder, Value size,
                       int64_t divisor) {
  Type type = size.getType();
  return builder.createOrFold<arith::DivUIOp>(
      builder.createOrFold<arith::AddIOp>(
          size, getConstant(builder, type, divisor - 1)),
      getConstant(builder, type, divisor));
}

SmallVector<Value> fmt::emitDigits(ImplicitLocOpBuilder &builder,
                                   Value position, ValueRange sizes) {
  SmallVector<Value> digits(sizes.size());
  for (size_t dim = sizes.size(); dim-- > 1;) {
    digits[dim] = builder.createOrFold<arith::RemUIOp>(position, sizes[dim]);
    position = builder.createOrFold<arith::DivUIOp>(position, sizes[dim]);
  }
  if (!digits.empty())
    digits.front() = position;
  return digits;
}
