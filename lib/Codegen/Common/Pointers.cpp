//===- Pointers.cpp - Memory through LLVM's pointers ----------------------===//

#include "fmt-mlir/Codegen/Common/Pointers.h"

#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Value fmt::toStorage(ImplicitLocOpBuilder &builder, Value value) {
  Type element = getElementTypeOrSelf(value);
  Expr expr(builder, value);
  return element.isIndex()
             ? expr.cast<arith::IndexCastOp>(getStorageType(element))
             : expr.cast<arith::ExtUIOp>(getStorageType(element));
}

Value fmt::fromStorage(ImplicitLocOpBuilder &builder, Value stored,
                       Type element) {
  Expr expr(builder, stored);
  return element.isIndex() ? expr.cast<arith::IndexCastOp>(element)
                           : expr.cast<arith::TruncIOp>(element);
}

Value fmt::emitAddress(ImplicitLocOpBuilder &builder, Value base, Type element,
                       OpFoldResult index) {
  Value offset;
  if (auto constant = dyn_cast<Attribute>(index))
    offset = arith::ConstantIntOp::create(
        builder, cast<IntegerAttr>(constant).getInt(), 64);
  else
    offset = toStorage(builder, cast<Value>(index));
  Type type = base.getType();
  if (auto lanes = dyn_cast<VectorType>(offset.getType()))
    type = lanes.clone(type);
  return LLVM::GEPOp::create(builder, type, getStorageType(element), base,
                             offset);
}

static Value emitSlotAddress(ImplicitLocOpBuilder &builder, Value slots,
                             int64_t index) {
  return emitAddress(builder, slots, builder.getI64Type(),
                     builder.getIndexAttr(index));
}

Value fmt::loadSlot(ImplicitLocOpBuilder &builder, Value slots, int64_t index,
                    Type type) {
  return fromStorage(
      builder,
      LLVM::LoadOp::create(builder, getStorageType(type),
                           emitSlotAddress(builder, slots, index)),
      type);
}

void fmt::storeSlot(ImplicitLocOpBuilder &builder, Value slots, int64_t index,
                    Value value) {
  LLVM::StoreOp::create(builder, toStorage(builder, value),
                        emitSlotAddress(builder, slots, index));
}

Value fmt::createStackArray(Block &entry, Type type, int64_t count) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getParentOp()->getLoc(), &entry);
  return LLVM::AllocaOp::create(
      builder, getPointerType(builder), type,
      arith::ConstantIntOp::create(builder, count, 64));
}
