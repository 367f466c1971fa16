//===- Probes.cpp - Tests for infinities and NaNs, as IR ------------------===//

#include "Probes.h"

#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Format/Watch.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

static constexpr int kInfinite = 1, kNaN = 2;

bool fmt::holdsFloats(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    type = tensor.getElementType();
  return isSupportedFloat(type) || isa<FmtFloatType>(type);
}

Expr Probes::widen(Value value) {
  if (FormatAttr format = getFormatOf(value.getType()))
    value = DequantizeOp::create(builder, format.getCarrierType(), value);
  Expr x(builder, value);
  return x.getWidth() < 32 ? x.resize(builder.getF32Type()) : x;
}

void Probes::tally(Expr happens, unsigned column) {
  TallyOp::create(builder, happens, row, column);
}

Expr Probes::classify(ValueRange values) {
  Expr worst(builder, arith::ConstantIntOp::create(builder, 0, 32));
  for (Value value : values) {
    Expr magnitude = widen(value).apply<math::AbsFOp>();
    worst = worst.max(worst.like(kNaN)
                          .unless(magnitude.eq(HUGE_VAL), kInfinite)
                          .unless(magnitude < HUGE_VAL, 0));
  }
  return worst;
}

void Probes::countMade(Value result, Value classOfOperands) {
  Expr own = classify(result);
  Expr isMade = own > Expr(builder, classOfOperands);
  tally(isMade & own.eq(kInfinite), WatchInfo::MadeInfinity);
  tally(isMade & own.eq(kNaN), WatchInfo::MadeNaN);
}

void Probes::countGiven(Value result) {
  Expr own = classify(result);
  tally(own.eq(kInfinite), WatchInfo::GaveInfinity);
  tally(own.eq(kNaN), WatchInfo::GaveNaN);
}

void Probes::soundAlarm(Value result, ValueRange masks) {
  auto compare = [&](arith::CmpFPredicate predicate, Expr lhs, Expr rhs) {
    return Expr(builder, arith::CmpFOp::create(builder, predicate, lhs, rhs));
  };
  Expr x = widen(result);
  Expr sounds = compare(arith::CmpFPredicate::UGE, x.apply<math::AbsFOp>(),
                        x.like(HUGE_VAL));
  for (Value mask : masks)
    if (Expr operand = widen(mask);
        operand.getElementType() == x.getElementType())
      sounds = sounds & compare(arith::CmpFPredicate::UNE, x, operand);
  tally(sounds, 0);
}

static Value createEmptyLike(ImplicitLocOpBuilder &builder, Value tensor,
                             Type element) {
  // Sizes that come from its memory leave the tensor with one user.
  while (auto producer = tensor.getDefiningOp<DestinationStyleOpInterface>())
    tensor = producer.getTiedOpOperand(cast<OpResult>(tensor))->get();
  return tensor::EmptyOp::create(
      builder, tensor::getMixedSizes(builder, builder.getLoc(), tensor),
      element);
}

void Probes::forEachElement(Value value, ValueRange others,
                            function_ref<void(ValueRange)> probe) {
  SmallVector<Value> inputs{value};
  llvm::append_range(inputs, others);
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    return probe(inputs);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(value.getUses()));
  auto copy = linalg::GenericOp::create(
      builder, type, inputs,
      createEmptyLike(builder, value, type.getElementType()),
      SmallVector<AffineMap>(inputs.size() + 1,
                             builder.getMultiDimIdentityMap(type.getRank())),
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      // The callback is handed this same builder.
      [&](OpBuilder &, Location, ValueRange elements) {
        probe(elements.drop_back());
        linalg::YieldOp::create(builder, elements.front());
      });
  for (OpOperand *use : uses)
    use->set(copy.getResult(0));
}

Value Probes::classifyTerms(linalg::GenericOp reduction, OpResult result) {
  OpOperand *init = reduction.getDpsInitOperand(result.getResultNumber());
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  SmallVector<bool> isTerm;
  auto addInput = [&](OpOperand *operand) {
    inputs.push_back(operand->get());
    maps.push_back(reduction.getMatchingIndexingMap(operand));
    // The window of a pooling only gives its loops their lengths.
    isTerm.push_back(holdsFloats(operand->get().getType()) &&
                     reduction.payloadUsesValueFromOperand(operand));
  };
  llvm::for_each(reduction.getDpsInputOperands(), addInput);
  addInput(init);
  maps.push_back(maps.back());

  Value finite = linalg::FillOp::create(
                     builder, Value(classify({})),
                     createEmptyLike(builder, result, builder.getI32Type()))
                     .getResult(0);
  auto step = [&](OpBuilder &, Location, ValueRange elements) {
    SmallVector<Value> terms;
    for (auto [element, counts] : llvm::zip(elements, isTerm))
      if (counts)
        terms.push_back(element);
    linalg::YieldOp::create(
        builder, Value(classify(terms).max(Expr(builder, elements.back()))));
  };
  return linalg::GenericOp::create(builder, finite.getType(), inputs, finite,
                                   maps, reduction.getIteratorTypesArray(),
                                   step)
      .getResult(0);
}
