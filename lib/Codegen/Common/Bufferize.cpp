//===- Bufferize.cpp - From tensors to buffers ----------------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static MemRefType getBufferType(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return MemRefType::get(tensor.getShape(), tensor.getElementType());
}

static LogicalResult verifySignature(func::FuncOp entry) {
  for (Type type : llvm::concat<const Type>(entry.getArgumentTypes(),
                                            entry.getResultTypes()))
    if (!(isa<RankedTensorType>(type) ? getElementTypeOrSelf(type) : type)
             .isIntOrIndexOrFloat())
      return emitError(entry.getLoc())
             << "the entry function can take and give integers, floats and "
                "ranked tensors of them, but not "
             << type;
  return success();
}

static LogicalResult verifyTensorOps(func::FuncOp entry) {
  auto visit = [](Operation *op) -> WalkResult {
    if (!isa<tensor::CastOp>(op) &&
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedTensorType>))
      return emitError(op->getLoc())
             << "cannot compile '" << op->getName()
             << "' on a tensor without a rank; give its type one";
    if (llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
        isa<bufferization::BufferizableOpInterface>(op))
      return success();
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName()
           << "'; write it as a linalg.generic, or as loops";
  };
  return failure(entry.walk(visit).wasInterrupted());
}

static void passBuffers(func::FuncOp entry) {
  Block &body = entry.front();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &body);
  for (BlockArgument argument : body.getArguments()) {
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (!type)
      continue;
    argument.setType(getBufferType(type));
    auto tensor = bufferization::ToTensorOp::create(
        builder, type, argument, /*restrict=*/true, /*writable=*/false);
    argument.replaceAllUsesExcept(tensor, tensor);
  }

  Operation *exit = body.getTerminator();
  builder.setInsertionPoint(exit);
  for (OpOperand &operand : exit->getOpOperands()) {
    Value result = operand.get();
    if (!isa<TensorType>(result.getType()))
      result = tensor::FromElementsOp::create(
          builder, RankedTensorType::get({}, result.getType()), result);
    operand.set(bufferization::ToBufferOp::create(
        builder, getBufferType(result.getType()), result, /*read_only=*/true));
  }
  entry.setType(builder.getFunctionType(body.getArgumentTypes(),
                                        exit->getOperandTypes()));
}

/// Whether `value` has a buffer of its own, made in `block`.
static bool isFresh(Value value, Block *block) {
  value = skipTensorReshapes(value);
  return value.getParentBlock() == block &&
         isa_and_present<KernelOp, linalg::GenericOp, tensor::FromElementsOp>(
             value.getDefiningOp());
}

/// Copies what a loop yields back into the buffers that it carries, so that no
/// allocation outlives its iteration.
static void yieldInPlace(scf::YieldOp yield) {
  Block *block = yield->getBlock();
  if (!isa<scf::ForOp, scf::WhileOp>(yield->getParentOp()) ||
      block->getNumArguments() < yield.getNumOperands())
    return;
  ImplicitLocOpBuilder builder(yield.getLoc(), yield);
  for (auto [operand, carried] : llvm::zip_equal(
           yield->getOpOperands(),
           block->getArguments().take_back(yield.getNumOperands()))) {
    auto type = dyn_cast<RankedTensorType>(carried.getType());
    if (type && type.hasStaticShape() && type.getNumElements() > 0 &&
        operand.get().getType() == type && isFresh(operand.get(), block))
      operand.set(tensor::createCanonicalRankReducingInsertSliceOp(
          builder, yield.getLoc(), operand.get(), carried));
  }
}

/// Makes kernels of copies, and loops of the ops that could not become kernels.
static LogicalResult lowerRemainder(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    if (copy.getSource() != copy.getTarget())
      createCopyKernel(rewriter, op->getLoc(), copy.getSource(),
                       copy.getTarget());
    rewriter.eraseOp(op);
    return success();
  }
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return success();
  if (failed(linalg::linalgOpToLoops(rewriter, structured)))
    return emitError(op->getLoc()) << "cannot compile '" << op->getName()
                                   << "'; write it as a linalg.generic";
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult bufferize(func::FuncOp entry) {
  if (failed(verifySignature(entry)) || failed(verifyTensorOps(entry)))
    return failure();
  passBuffers(entry);
  entry.walk(yieldInPlace);

  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  bufferization::BufferizationState state;
  if (failed(bufferization::runOneShotBufferize(entry, options, state)))
    return failure();

  IRRewriter rewriter(entry.getContext());
  return failure(entry
                     .walk([&](Operation *op) {
                       return WalkResult(lowerRemainder(rewriter, op));
                     })
                     .wasInterrupted());
}

namespace {
struct BufferizePass : fmt::impl::BufferizePassBase<BufferizePass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(bufferize(*entry)))
      signalPassFailure();
  }
};
} // namespace
