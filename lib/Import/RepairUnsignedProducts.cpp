//===- RepairUnsignedProducts.cpp - Signs that an export lost -------------===//
//
// StableHLO's lowering widens the operands of a dot or a convolution as signed
// integers, whatever they were. Often the IR still shows what they were.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_REPAIRUNSIGNEDPRODUCTSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// The value whose elements `op` moves to `result`, or null.
static Value findMoved(Operation *op, OpResult result) {
  if (isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ConcatOp,
          tensor::ExpandShapeOp, tensor::ExtractOp, tensor::ExtractSliceOp,
          tensor::InsertSliceOp, tensor::PadOp, UnrealizedConversionCastOp>(op))
    return op->getNumOperands() > 0 ? op->getOperand(0) : nullptr;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return {};
  Block *body = structured.getBlock();
  Value yielded = body->getTerminator()->getOperand(result.getResultNumber());
  auto argument = dyn_cast<BlockArgument>(yielded);
  return argument && argument.getOwner() == body
             ? structured.getMatchingOpOperand(argument)->get()
             : yielded;
}

/// Whether `value` was unsigned, if that can be told or makes no difference.
static std::optional<bool> wasUnsigned(Value value) {
  while (value) {
    Type element = getElementTypeOrSelf(value);
    if (element.isUnsignedInteger() || element.isInteger(1))
      return true;
    Operation *op = value.getDefiningOp();
    if (!op) {
      auto function =
          dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
      if (!function || !value.getParentBlock()->isEntryBlock())
        return std::nullopt;
      return mark::Unsigned::getOnArgument(
                 function, cast<BlockArgument>(value).getArgNumber()) !=
             nullptr;
    }
    if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
      return isa<arith::FPToUIOp>(op);
    DenseIntElementsAttr constant;
    if (matchPattern(op, m_Constant(&constant)) &&
        llvm::all_of(constant, std::mem_fn(&APInt::isNonNegative)))
      return false;
    value = findMoved(op, cast<OpResult>(value));
  }
  return std::nullopt;
}

/// The op that takes an input of `op` for signed as it widens it, or null.
static Operation *findSignedCast(linalg::LinalgOp op, unsigned input) {
  BlockArgument element = op.getBlock()->getArgument(input);
  if (!element.hasOneUse())
    return nullptr;
  Operation *user = *element.user_begin();
  return isa<arith::ExtSIOp, arith::SIToFPOp>(user) ? user : nullptr;
}

static void repairProduct(linalg::LinalgOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInputs() != 2 ||
      !op.hasPureTensorSemantics())
    return;
  SmallVector<unsigned> inputs;
  bool isGuess = false;
  for (unsigned input : {0, 1}) {
    if (!findSignedCast(op, input))
      continue;
    std::optional<bool> isUnsigned = wasUnsigned(op->getOperand(input));
    isGuess |= !isUnsigned;
    if (isUnsigned.value_or(false))
      inputs.push_back(input);
  }
  if (isGuess)
    emitWarning(op.getLoc())
        << "the export lost whether the integers of this product are signed, "
           "and they are taken to be; if they are not, use fm.export, or cast "
           "them to the result's type first";
  if (inputs.empty())
    return;

  // The body of a named op is not printed.
  IRRewriter rewriter(op);
  FailureOr<linalg::GenericOp> generic = generalizeNamedOp(rewriter, op);
  if (succeeded(generic))
    op = *generic;
  for (unsigned input : inputs) {
    Operation *cast = findSignedCast(op, input);
    Type type = cast->getResult(0).getType();
    rewriter.setInsertionPoint(cast);
    if (type.isFloat())
      rewriter.replaceOpWithNewOp<arith::UIToFPOp>(cast, type,
                                                   cast->getOperand(0));
    else
      rewriter.replaceOpWithNewOp<arith::ExtUIOp>(cast, type,
                                                  cast->getOperand(0));
  }
}

namespace {
struct RepairUnsignedProductsPass
    : fmt::impl::RepairUnsignedProductsPassBase<RepairUnsignedProductsPass> {
  void runOnOperation() override {
    if (isFromJax(getOperation()))
      getOperation().walk(repairProduct);
  }
};
} // namespace
