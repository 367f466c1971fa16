//===- Bufferize.cpp - From tensors to buffers ----------------------------===//

#include "Externals.h"
#include "Kernel.h"
#include "Steps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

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

/// Reads the FmtArgument at `index`.
static Value readArgument(ImplicitLocOpBuilder &builder, Value arguments,
                          unsigned index, Type type) {
  Type pointer = getPointerType(builder);
  Value data = loadSlot(builder, arguments, 2 * index, pointer);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return loadSlot(builder, data, 0, type);
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(tensor.getShape()))
    if (ShapedType::isDynamic(size))
      sizes.push_back(loadSlot(
          builder, loadSlot(builder, arguments, 2 * index + 1, pointer), dim,
          builder.getIndexType()));
  return bufferization::ToTensorOp::create(
      builder, type, wrapPointer(builder, getBufferType(type), data, sizes),
      /*restrict=*/true, /*writable=*/false);
}

static void takeContext(func::FuncOp entry, ArrayRef<StringRef> getters,
                        Externals &externals) {
  Block &body = entry.front();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &body);
  unsigned count = body.getNumArguments(), given = count - getters.size();
  Value context = body.addArgument(getPointerType(builder), entry.getLoc());
  Value arguments =
      externals.call(builder, "fmtGetArguments", context.getType(), context);
  for (BlockArgument argument : body.getArguments().take_front(count)) {
    unsigned index = argument.getArgNumber();
    argument.replaceAllUsesWith(
        index < given
            ? readArgument(builder, arguments, index, argument.getType())
            : externals.call(builder, getters[index - given],
                             argument.getType(), context));
  }
  body.eraseArguments(0, count);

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
  entry.removeArgAttrsAttr();
  entry.removeResAttrsAttr();
  entry.setType(
      builder.getFunctionType(context.getType(), exit->getOperandTypes()));
}

/// Whether `value` has a buffer of its own, made in `block`.
static bool isFresh(Value value, Block *block) {
  while (isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getParentBlock() == block &&
         isa_and_present<linalg::GenericOp, tensor::FromElementsOp>(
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
    if (type && type.hasStaticShape() && operand.get().getType() == type &&
        isFresh(operand.get(), block))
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
  if (!structured || asKernel(op))
    return success();
  if (failed(linalg::linalgOpToLoops(rewriter, structured)))
    return emitError(op->getLoc()) << "cannot compile '" << op->getName()
                                   << "'; write it as a linalg.generic";
  rewriter.eraseOp(op);
  return success();
}

LogicalResult fmt::bufferize(func::FuncOp entry, ArrayRef<StringRef> getters,
                             Externals &externals) {
  if (failed(verifySignature(entry)) || failed(verifyTensorOps(entry)))
    return failure();
  takeContext(entry, getters, externals);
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
