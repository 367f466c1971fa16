//===- Casts.cpp - Conversions between builtin floats ---------------------===//

#include "fmt-mlir/Dialect/Casts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Value fmt::castFloats(ImplicitLocOpBuilder &builder, Value value, Type element,
                      StringRef mark) {
  Type from = getElementTypeOrSelf(value);
  if (from == element)
    return value;
  unsigned width = element.getIntOrFloatBitWidth();
  if (from.getIntOrFloatBitWidth() == width)
    value = castFloats(builder, value, builder.getF32Type(), mark);
  Type type = withElementType(value.getType(), element);
  if (from.getIntOrFloatBitWidth() < width)
    value = arith::ExtFOp::create(builder, type, value);
  else
    value = arith::TruncFOp::create(builder, type, value);
  if (!mark.empty())
    value.getDefiningOp()->setAttr(mark, builder.getUnitAttr());
  return value;
}

void fmt::spellOutCasts(EdgeOp edge) {
  ImplicitLocOpBuilder builder(edge.getLoc(), edge);
  Value value = edge.getInput();
  if (std::optional<Type> stored = edge.getStored())
    value = castFloats(builder, value, *stored);
  edge.getInputMutable().set(
      castFloats(builder, value, getElementTypeOrSelf(edge.getType())));
  edge.removeStoredAttr();
}

void fmt::removeEdge(EdgeOp edge) {
  spellOutCasts(edge);
  edge.replaceAllUsesWith(edge.getInput());
  edge.erase();
}

void fmt::replaceElementTypes(Operation *root,
                              function_ref<Type(Type)> replace) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Type type) -> std::optional<Type> {
    if (Type replacement = replace(type))
      return replacement;
    return std::nullopt;
  });
  root->walk([&](Operation *op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/false,
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
    if (auto function = dyn_cast<func::FuncOp>(op))
      function.setType(replacer.replace(function.getFunctionType()));
  });
}
