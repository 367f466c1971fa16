//===- PointCode.cpp - A linalg op, one point at a time -------------------===//

#include "fmt-mlir/Numerics/PointCode.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/KernelOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = PointCode::Values;

bool PointCode::isSupported(linalg::LinalgOp op) {
  auto visit = [](Operation *inner) {
    return WalkResult(
        success(isa<linalg::IndexOp, linalg::YieldOp>(inner) ||
                (KernelOp::canHold(inner) && !isa<memref::LoadOp>(inner))));
  };
  return ExplicitLoops::isSupported(op) &&
         !op->getParentOfType<linalg::LinalgOp>() &&
         llvm::all_of(op.getBlock()->getArgumentTypes(),
                      [](Type type) { return type.isIntOrIndexOrFloat(); }) &&
         !op.getBlock()->walk(visit).wasInterrupted();
}

PointCode::PointCode(OpBuilder &builder, linalg::LinalgOp op)
    : ExplicitLoops(builder, op), builder(builder), op(op) {}

linalg::GenericOp PointCode::create(function_ref<Values()> body) {
  linalg::GenericOp generic = ExplicitLoops::create(
      llvm::map_to_vector(
          op->getResults(),
          [](Value result) { return getElementTypeOrSelf(result); }),
      body);
  generic.walk([](affine::AffineApplyOp index) {
    IRRewriter rewriter(index);
    rewriter.replaceOp(index,
                       affine::expandAffineExpr(rewriter, index.getLoc(),
                                                index.getMap().getResult(0),
                                                index.getDimOperands(), {}));
  });
  return generic;
}

linalg::GenericOp PointCode::createInOrder() {
  return create([&] {
    return buildNest(readInits(), [&](ValueRange point, ValueRange sums) {
      return step(point, sums);
    });
  });
}

static void markOnce(Value element) {
  mark::Once::set(element.getDefiningOp());
}

bool PointCode::isReadOnce(OpOperand &input) {
  AffineMap map = op.getMatchingIndexingMap(&input);
  if (!isa<TensorType>(input.get().getType()) ||
      !op.payloadUsesValueFromOperand(&input) ||
      !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;
  for (auto [expr, size] : llvm::zip(map.getResults(), op.getShape(&input)))
    if (isa<AffineConstantExpr>(expr) && size != 1)
      return false;
  return llvm::all_of(
      llvm::enumerate(op.getStaticLoopRanges()), [&](auto range) {
        return range.value() == 1 || map.isFunctionOfDim(range.index());
      });
}

Values PointCode::readInits() {
  Values inits;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (op.payloadUsesValueFromOperand(&init) || !getReductionDims().empty()) {
      inits.push_back(read(init));
      markOnce(inits.back());
    } else {
      inits.push_back(arith::ConstantOp::create(
          builder, op.getLoc(),
          builder.getZeroAttr(getElementTypeOrSelf(init.get()))));
    }
  }
  return inits;
}

Values PointCode::step(ValueRange point, ValueRange carried) {
  IRMapping mapping = bindArguments(point, carried);
  for (OpOperand *input : op.getDpsInputOperands())
    if (isReadOnce(*input))
      markOnce(mapping.lookup(op.getMatchingBlockArgument(input)));
  return cloneBody(point, mapping);
}
