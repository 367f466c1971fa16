//===- Widen.cpp - A model in f64 -----------------------------------------===//

#include "Widen.h"
#include "fmt-mlir/Dialect/Casts.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

static APFloat widen(APFloat value) {
  bool losesInfo = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return value;
}

static bool isNarrowFloat(Type type) {
  Type element = getElementTypeOrSelf(type);
  return isSupportedFloat(element) && !element.isF64();
}

static void replaceTypes(ModuleOp module) {
  auto f64 = Float64Type::get(module.getContext());
  auto widenAll = [&](DenseElementsAttr elements) {
    return elements.mapValues(f64, [](const APFloat &value) {
      return widen(value).bitcastToAPInt();
    });
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Type type) -> std::optional<Type> {
    return isSupportedFloat(type) ? std::optional<Type>(f64) : std::nullopt;
  });
  replacer.addReplacement([&](FloatAttr attr) -> Attribute {
    return FloatAttr::get(f64, widen(attr.getValue()));
  });
  replacer.addReplacement(
      [&](DenseFPElementsAttr attr) -> Attribute { return widenAll(attr); });
  replacer.addReplacement([&](DenseResourceElementsAttr attr) -> Attribute {
    bool isSplat = false;
    if (!isNarrowFloat(attr.getType()) ||
        !DenseElementsAttr::isValidRawBuffer(attr.getType(), attr.getData(),
                                             isSplat))
      return attr;
    return widenAll(
        DenseElementsAttr::getFromRawBuffer(attr.getType(), attr.getData()));
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Gives a bitcast its own types again, between conversions.
static void restoreTypes(Operation *op, Type from, Type to) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value value = op->getOperand(0), result = op->getResult(0);
  if (isNarrowFloat(from))
    value = arith::TruncFOp::create(builder, from, value);
  value = arith::BitcastOp::create(builder, to, value);
  if (isNarrowFloat(to))
    value = arith::ExtFOp::create(builder, result.getType(), value);
  result.replaceAllUsesWith(value);
  op->erase();
}

LogicalResult mlir::fmt::widenToF64(ModuleOp module) {
  module.walk(removeEdge);
  SmallVector<std::tuple<Operation *, Type, Type>> bitcasts;
  SmallVector<Operation *> conversions;
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    if (isa_and_present<FmtDialect>(op->getDialect()))
      return op->emitError("this model is emulated already, so it cannot run "
                           "in f64; give the model as it was exported");
    if (isa<arith::BitcastOp, tensor::BitcastOp>(op))
      bitcasts.emplace_back(op, op->getOperand(0).getType(),
                            op->getResult(0).getType());
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      conversions.push_back(op);
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();

  replaceTypes(module);
  for (Operation *op : conversions) {
    if (op->getOperand(0).getType() != op->getResult(0).getType())
      continue;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  }
  for (auto [op, from, to] : bitcasts)
    restoreTypes(op, from, to);
  return success();
}
