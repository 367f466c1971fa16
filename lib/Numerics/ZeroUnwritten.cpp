//===- ZeroUnwritten.cpp - No element without a value ---------------------===//
//
// A model may fill a tensor.empty piece by piece, and never look at the rest.
// A rounding of the whole tensor does look, and would count what the memory
// happens to hold, or take a block's scale from it. The same goes for poison.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Numerics/Expand.h"

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_ZEROUNWRITTENPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

Value fmt::createZero(OpBuilder &builder, Location loc, Type element) {
  FormatAttr format = getFormatOf(element);
  Value zero = arith::ConstantOp::create(
      builder, loc,
      builder.getZeroAttr(format ? format.getCarrierType() : element));
  if (!format)
    return zero;
  auto typed = QuantizeOp::create(builder, loc, zero, format);
  mark::Exact::set(typed);
  return typed;
}

/// Whether an element can be read at `use`, or reach a result.
static bool exposesElements(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return structured.payloadUsesValueFromOperand(&use) ||
           (structured.isDpsInit(&use) &&
            !structured.getMatchingIndexingMap(&use).isPermutation());
  if (isa<linalg::PackOp, linalg::UnPackOp, linalg::SoftmaxOp>(op))
    return !cast<DestinationStyleOpInterface>(op).isDpsInit(&use);
  return !isa<tensor::DimOp>(op);
}

static bool hasZero(Type type) {
  return type.isSignlessIntOrIndexOrFloat() || isa<FmtFloatType>(type);
}

static void replacePoison(ub::PoisonOp op) {
  IRRewriter rewriter(op);
  auto type = dyn_cast<RankedTensorType>(op.getType());
  if (type && type.hasStaticShape())
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, type, ValueRange());
  else if (hasZero(op.getType()))
    rewriter.replaceOp(op, createZero(rewriter, op.getLoc(), op.getType()));
}

void fmt::zeroUnwrittenElements(ModuleOp module) {
  module.walk(replacePoison);
  module.walk([](tensor::EmptyOp empty) {
    Type element = empty.getType().getElementType();
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(
        llvm::make_filter_range(empty->getUses(), exposesElements)));
    if (uses.empty() || !hasZero(element))
      return;
    OpBuilder builder(empty->getNextNode());
    Location loc = empty.getLoc();
    auto zeros = linalg::FillOp::create(
        builder, loc, createZero(builder, loc, element), empty.getResult());
    for (OpOperand *use : uses)
      use->set(zeros.getResult(0));
  });
}

namespace {
struct ZeroUnwrittenPass : fmt::impl::ZeroUnwrittenPassBase<ZeroUnwrittenPass> {
  void runOnOperation() override { zeroUnwrittenElements(getOperation()); }
};
} // namespace
