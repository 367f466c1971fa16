//===- LoopSizes.cpp - The checked domain of a linalg op ------------------===//

#include "fmt-mlir/Dialect/LoopSizes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using arith::CmpIPredicate;

/// Whether `index` never falls as a dimension rises.
static bool onlyRises(AffineExpr index) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(index);
  if (!binary)
    return true;
  if (index.getKind() == AffineExprKind::Add)
    return onlyRises(binary.getLHS()) && onlyRises(binary.getRHS());
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  return index.getKind() != AffineExprKind::Mod && constant &&
         constant.getValue() > 0 && onlyRises(binary.getLHS());
}

namespace {
/// Asserts that one dimension of an operand fits the loops.
class ExtentCheck {
public:
  ExtentCheck(OpBuilder &builder, ArrayRef<OpFoldResult> sizes,
              OpOperand &operand, int64_t position)
      : builder(builder), loc(operand.getOwner()->getLoc()), sizes(sizes),
        extent(tensor::getMixedSize(builder, loc, operand.get(), position)),
        message(
            llvm::formatv("the sizes of this op's operands disagree: dimension "
                          "{0} of operand {1} does not fit the others",
                          position, operand.getOperandNumber())) {}

  void emit(AffineExpr index);

private:
  Value materialize(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(builder, loc, value);
  }
  Value compare(CmpIPredicate predicate, OpFoldResult lhs, OpFoldResult rhs) {
    return builder.createOrFold<arith::CmpIOp>(loc, predicate, materialize(lhs),
                                               materialize(rhs));
  }
  Value isInside(AffineExpr index, ArrayRef<OpFoldResult> point) {
    return compare(
        CmpIPredicate::ult,
        affine::makeComposedFoldedAffineApply(
            builder, loc, AffineMap::get(sizes.size(), 0, index), point),
        extent);
  }
  void require(Value holds) {
    if (!isOneInteger(holds) && getConstantIntValue(holds) != -1)
      cf::AssertOp::create(builder, loc, holds, message);
  }
  void requireUnlessEmpty(Value holds);
  void checkEnds(AffineExpr index);
  void checkEachPoint(AffineExpr index);

  OpBuilder &builder;
  Location loc;
  ArrayRef<OpFoldResult> sizes;
  OpFoldResult extent;
  std::string message;
};
} // namespace

void ExtentCheck::requireUnlessEmpty(Value holds) {
  for (OpFoldResult size : sizes)
    holds = builder.createOrFold<arith::OrIOp>(
        loc, holds, compare(CmpIPredicate::eq, size, builder.getIndexAttr(0)));
  require(holds);
}

void ExtentCheck::checkEnds(AffineExpr index) {
  SmallVector<OpFoldResult> zeros(sizes.size(), builder.getIndexAttr(0));
  SmallVector<AffineExpr> last;
  for (unsigned dim = 0; dim < sizes.size(); ++dim)
    last.push_back(builder.getAffineDimExpr(dim) - 1);
  requireUnlessEmpty(isInside(index, zeros));
  requireUnlessEmpty(isInside(index.replaceDims(last), sizes));
}

/// Loops over only the dimensions that `index` depends on.
void ExtentCheck::checkEachPoint(AffineExpr index) {
  OpBuilder::InsertionGuard guard(builder);
  SmallVector<OpFoldResult> point(sizes.size(), builder.getIndexAttr(0));
  Value zero = materialize(builder.getIndexAttr(0));
  Value one = materialize(builder.getIndexAttr(1));
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (!index.isFunctionOfDim(dim))
      continue;
    auto loop = scf::ForOp::create(builder, loc, zero, materialize(size), one);
    builder.setInsertionPointToStart(loop.getBody());
    point[dim] = loop.getInductionVar();
  }
  requireUnlessEmpty(isInside(index, point));
}

void ExtentCheck::emit(AffineExpr index) {
  if (auto dim = dyn_cast<AffineDimExpr>(index))
    require(compare(CmpIPredicate::eq, extent, sizes[dim.getPosition()]));
  else if (onlyRises(index))
    checkEnds(index);
  else
    checkEachPoint(index);
}

/// Any operand may know a size that the first one leaves dynamic.
static OpFoldResult findSize(OpBuilder &builder, linalg::LinalgOp op,
                             unsigned dim) {
  OpFoldResult found;
  for (OpOperand &operand : op->getOpOperands())
    if (auto position = op.getMatchingIndexingMap(&operand).getResultPosition(
            builder.getAffineDimExpr(dim)))
      if (!found || ShapedType::isStatic(op.getShape(&operand)[*position]))
        found = tensor::getMixedSize(builder, op.getLoc(), operand.get(),
                                     *position);
  return found;
}

SmallVector<OpFoldResult> fmt::emitLoopSizes(OpBuilder &builder,
                                             linalg::LinalgOp op) {
  builder.getContext()
      ->loadDialect<affine::AffineDialect, cf::ControlFlowDialect,
                    scf::SCFDialect>();
  SmallVector<OpFoldResult> sizes;
  for (auto [dim, size] : llvm::enumerate(op.getStaticLoopRanges()))
    sizes.push_back(ShapedType::isStatic(size) ? builder.getIndexAttr(size)
                                               : findSize(builder, op, dim));

  bool isDynamic = op.hasDynamicShape();
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (auto [position, index] : llvm::enumerate(map.getResults()))
      if (isDynamic || !onlyRises(index))
        ExtentCheck(builder, sizes, operand, position).emit(index);
  }
  return sizes;
}
