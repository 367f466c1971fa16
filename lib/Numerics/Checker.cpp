//===- Checker.cpp - Asserting that an op is defined ----------------------===//

#include "Checker.h"
#include "fmt-mlir/Dialect/Expr.h"

using namespace mlir;
using namespace mlir::fmt;

bool Checker::emitAssert(StringRef message) {
  if (!holds || matchPattern(holds, m_One()))
    return false;
  cf::AssertOp::create(builder, holds, message);
  return true;
}

Value Checker::multiply(Value lhs, Value rhs) {
  Value product = builder.createOrFold<arith::MulIOp>(lhs, rhs);
  auto widen = [&](Value index) {
    return builder.createOrFold<arith::IndexCastOp>(builder.getIntegerType(128),
                                                    index);
  };
  requireEqual(widen(product),
               builder.createOrFold<arith::MulIOp>(widen(lhs), widen(rhs)));
  return product;
}

/// Whether `index` counts up from zero to at most `size`.
static bool isPlainlyBelow(Value index, int64_t size) {
  std::optional<int64_t> end;
  if (auto dim = index.getDefiningOp<linalg::IndexOp>())
    end = dim->getParentOfType<linalg::LinalgOp>()
              .getStaticLoopRanges()[dim.getDim()];
  else if (scf::ForOp loop = scf::getForInductionVarOwner(index);
           loop && isZeroInteger(loop.getLowerBound()))
    end = getConstantIntValue(loop.getUpperBound());
  return end && *end >= 0 && *end <= size;
}

void Checker::requireInside(Value tensor, ValueRange indices) {
  auto type = cast<TensorType>(tensor.getType());
  for (auto [dim, index] : llvm::enumerate(indices))
    if (!isPlainlyBelow(index, type.getDimSize(dim)))
      require(compare(arith::CmpIPredicate::ult, index, getSize(tensor, dim)));
}

void Checker::check(tensor::ExtractOp op) {
  if (mark::InBounds::isOn(op))
    return;
  requireInside(op.getTensor(), op.getIndices());
  TypedAttr zero = builder.getZeroAttr(op.getType());
  if (!emitAssert("an index is out of range") || !zero)
    return;
  // A kernel goes on after a failed assertion, so the read needs a guard.
  auto guard = scf::IfOp::create(builder, op.getType(), holds,
                                 /*withElseRegion=*/true);
  op.replaceAllUsesWith(guard.getResult(0));
  builder.setInsertionPointToStart(guard.thenBlock());
  op->moveBefore(scf::YieldOp::create(builder, op.getResult()));
  builder.setInsertionPointToStart(guard.elseBlock());
  scf::YieldOp::create(builder,
                       arith::ConstantOp::create(builder, zero).getResult());
}

void Checker::check(tensor::InsertOp op) {
  requireInside(op.getDest(), op.getIndices());
  emitAssert("an index is out of range");
}

void Checker::check(tensor::CastOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (!type)
    return;
  TypedValue<TensorType> source = op.getSource();
  while (!source.getType().hasRank())
    if (auto earlier = source.getDefiningOp<tensor::CastOp>())
      source = earlier.getSource();
    else
      return;
  bool hasSameRank = source.getType().getRank() == type.getRank();
  require(arith::ConstantIntOp::create(builder, hasSameRank, 1));
  for (int64_t dim = 0; hasSameRank && dim < type.getRank(); ++dim)
    requireStated(type, dim, getSize(source, dim));
  emitAssert("a tensor does not have the shape that it is cast to");
}

void Checker::check(tensor::ExpandShapeOp op) {
  if (op.getSrcType().hasStaticShape() && op.getType().hasStaticShape())
    return;
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    Value product = get(builder.getIndexAttr(1));
    for (int64_t member : group)
      product = multiplyBySize(product, get(sizes[member]));
    require(
        compare(arith::CmpIPredicate::eq, product, getSize(op.getSrc(), dim)));
  }
  emitAssert("a reshape changes the number of elements");
}

void Checker::check(tensor::ReshapeOp op) {
  auto from = dyn_cast<RankedTensorType>(op.getSource().getType());
  auto to = dyn_cast<RankedTensorType>(op.getType());
  if (!from || !to)
    return;
  Value before = get(builder.getIndexAttr(1)), after = before;
  for (int64_t dim = 0; dim < from.getRank(); ++dim)
    before = builder.createOrFold<arith::MulIOp>(before,
                                                 getSize(op.getSource(), dim));
  for (int64_t dim = 0; dim < to.getRank(); ++dim) {
    Value size = builder.createOrFold<tensor::ExtractOp>(
        op.getShape(), get(builder.getIndexAttr(dim)));
    size = getValueOrCreateCastToIndexLike(builder, op.getLoc(),
                                           after.getType(), size);
    requireStated(to, dim, size);
    after = multiplyBySize(after, size);
  }
  requireEqual(before, after);
  emitAssert("a reshape changes the number of elements");
}

void Checker::check(tensor::DimOp op) {
  TensorType type = op.getSource().getType();
  if (!type.hasRank() ||
      llvm::is_contained(llvm::seq(type.getRank()), op.getConstantIndex()))
    return;
  require(compare(arith::CmpIPredicate::ult, op.getIndex(),
                  get(builder.getIndexAttr(type.getRank()))));
  emitAssert("the tensor has no such dimension");
  op.getIndexMutable().set(builder.createOrFold<arith::SelectOp>(
      holds, op.getIndex(), get(builder.getIndexAttr(0))));
}

void Checker::check(scf::ForOp op) {
  if (getConstantIntValue(op.getStep()).value_or(0) > 0)
    return;
  Expr step(builder, op.getStep());
  Expr isValid = op.getUnsignedCmp() ? step.ne(0) : step > 0;
  require(isValid);
  emitAssert("a loop's step is not positive");
  op.setStep(step.unless(~isValid, 1));
}

void Checker::check(tensor::ConcatOp op) {
  for (int64_t dim = 0; dim < op.getRank(); ++dim) {
    Value size = getSize(op.getInputs().front(), dim);
    for (Value input : op.getInputs().drop_front()) {
      if (std::cmp_equal(dim, op.getDim()))
        size = builder.createOrFold<arith::AddIOp>(size, getSize(input, dim));
      else
        requireEqual(size, getSize(input, dim));
    }
    requireStated(op.getType(), dim, size);
  }
  emitAssert("the sizes of the joined tensors disagree");
}

void Checker::check(tensor::PadOp op) {
  for (OpFoldResult amount :
       llvm::concat<OpFoldResult>(op.getMixedLowPad(), op.getMixedHighPad()))
    require(compare(arith::CmpIPredicate::sge, get(amount),
                    get(builder.getIndexAttr(0))));
  emitAssert("the padding is negative; cut with tensor.extract_slice");
  holds = nullptr;
  for (auto [dim, low, high] :
       llvm::enumerate(op.getMixedLowPad(), op.getMixedHighPad()))
    requireStated(
        op.getType(), dim,
        builder.createOrFold<arith::AddIOp>(
            getSize(op.getSource(), dim),
            builder.createOrFold<arith::AddIOp>(get(low), get(high))));
  emitAssert("the padded tensor does not have the shape of the result");
}

/// `pads` tells whether the last tile may be incomplete.
template <typename PackOrUnpack>
void Checker::checkTiles(PackOrUnpack op, Value plain, Value tiled, bool pads) {
  if (!op.hasPureTensorSemantics() || !op.getInnerTiles().empty())
    return;
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, op.getLoc(), plain);
  for (auto [dim, size] : llvm::enumerate(linalg::PackOp::getResultShape(
           builder, op.getLoc(), sizes, op.getMixedTiles(),
           op.getInnerDimsPos(), op.getOuterDimsPerm())))
    requireEqual(get(size), getSize(tiled, dim));
  for (auto [dim, tile] : llvm::zip(op.getInnerDimsPos(), op.getMixedTiles()))
    if (!pads)
      requireEqual(
          builder.createOrFold<arith::RemUIOp>(get(sizes[dim]), get(tile)),
          get(builder.getIndexAttr(0)));
  emitAssert("the tensor does not fit its tiles");
}

void Checker::check(linalg::PackOp op) {
  checkTiles(op, op.getSource(), op.getDest(), op.getPaddingValue() != nullptr);
}

void Checker::check(linalg::UnPackOp op) {
  checkTiles(op, op.getDest(), op.getSource(), /*pads=*/true);
}

/// `part` is what the op inserts, if it does.
void Checker::checkSlice(OffsetSizeAndStrideOpInterface op, Value whole,
                         Value part) {
  using enum arith::CmpIPredicate;
  Value zero = get(builder.getIndexAttr(0)), one = get(builder.getIndexAttr(1));
  for (auto [dim, offset, length, stride] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    Value size = getSize(whole, dim);
    Value steps = builder.createOrFold<arith::SubIOp>(get(length), one);
    Value last = builder.createOrFold<arith::AddIOp>(
        get(offset), multiply(steps, get(stride)));
    Value isInside = builder.createOrFold<arith::AndIOp>(
        compare(ult, get(offset), size), compare(ult, last, size));
    require(compare(sge, get(length), zero));
    require(builder.createOrFold<arith::OrIOp>(isInside,
                                               compare(eq, get(length), zero)));
  }
  if (part) {
    OperandRange lengths = op.getSizes();
    auto length = lengths.begin();
    for (auto [dim, size] :
         llvm::enumerate(cast<TensorType>(part.getType()).getShape()))
      if (ShapedType::isDynamic(size))
        requireEqual(*length++, getSize(part, dim));
  }
  emitAssert("a slice is out of range");
}

void Checker::checkDivision(Operation *op, bool isSigned) {
  if (getConstantIntValue(op->getOperand(1)).value_or(0) > 0)
    return;
  Expr dividend(builder, op->getOperand(0)),
      divisor(builder, op->getOperand(1));
  // Lanes that are switched off divide too, and these two cases would trap.
  Expr traps = divisor.eq(0);
  if (!isa<VectorType>(op->getResult(0).getType())) {
    require(~traps);
    emitAssert("an integer is divided by zero");
  }
  if (isSigned)
    traps = traps | (divisor.eq(-1) & dividend.eq(-dividend));
  op->setOperand(1, divisor.unless(traps, 1));
}
