//===- Kernel.cpp - Building and inspecting kernels -----------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"

#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

SmallVector<KernelOp> fmt::collectKernels(Operation *root) {
  SmallVector<KernelOp> kernels;
  root->walk<WalkOrder::PreOrder>([&](KernelOp kernel) {
    kernels.push_back(kernel);
    return WalkResult::skip();
  });
  return kernels;
}

KernelOp fmt::createFillingKernel(OpBuilder &builder, Location loc,
                                  Value output,
                                  function_ref<Value(ValueRange)> element) {
  int64_t rank = cast<ShapedType>(output.getType()).getRank();
  auto kernel = KernelOp::create(builder, loc, output,
                                 builder.getMultiDimIdentityMap(rank));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(kernel.getBody());
  YieldOp::create(builder, loc, element(kernel.getIndices()));
  dropUnitDims(kernel);
  return kernel;
}

void fmt::createCopyKernel(OpBuilder &builder, Location loc, Value source,
                           Value target) {
  createFillingKernel(builder, loc, target, [&](ValueRange indices) {
    return memref::LoadOp::create(builder, loc, source, indices);
  });
}

void fmt::dropUnitDims(KernelOp kernel) {
  IRRewriter rewriter(kernel.getContext());
  rewriter.setInsertionPointToStart(kernel.getBody());
  unsigned rank = 0;
  SmallVector<AffineExpr> replacements;
  for (int64_t size : kernel.getDomain()) {
    if (size != 1) {
      replacements.push_back(rewriter.getAffineDimExpr(rank++));
      continue;
    }
    replacements.push_back(rewriter.getAffineConstantExpr(0));
    kernel.getIndices()[rank].replaceAllUsesWith(
        arith::ConstantIndexOp::create(rewriter, kernel.getLoc(), 0));
    kernel.getBody()->eraseArgument(rank);
  }
  kernel.setMapsAttr(rewriter.getAffineMapArrayAttr(llvm::map_to_vector(
      kernel.getMaps().getAsValueRange<AffineMapAttr>(), [&](AffineMap map) {
        return map.replaceDimsAndSymbols(replacements, {}, rank, 0);
      })));
  kernel.walk([&](scf::ForOp loop) {
    if (loop.getStaticTripCount() == 1)
      (void)loop.promoteIfSingleIteration(rewriter);
  });
}

std::optional<unsigned> fmt::getKernelDim(Value value) {
  auto index = dyn_cast<BlockArgument>(value);
  if (!index || !isa<KernelOp>(index.getOwner()->getParentOp()))
    return std::nullopt;
  return index.getArgNumber();
}

Value fmt::skipTensorReshapes(Value tensor) {
  while (isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
      tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

bool fmt::isPrepared(Value tensor) {
  tensor = skipTensorReshapes(tensor);
  auto argument = dyn_cast<BlockArgument>(tensor);
  if (!argument)
    return mark::Prepared::isOn(tensor.getDefiningOp());
  auto entry = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return entry && mark::Frozen::getOnArgument(entry, argument.getArgNumber());
}

bool fmt::isScalarCode(Operation *op) {
  return !anyOp(op, [](Operation *inner) {
    return !KernelFuncOp::canHoldInPlace(inner);
  });
}

bool fmt::hasLoops(Operation *op) {
  return anyOp(op, llvm::IsaPred<scf::ForOp>);
}

bool fmt::hasEffects(Operation *op) {
  return anyOp(op, [](Operation *inner) {
    return isa<cf::AssertOp>(inner) || getSiteOf(inner);
  });
}

void fmt::eraseDeadCode(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op) && !hasEffects(op))
      op->erase();
  });
}

std::string fmt::locateMessage(Location loc, StringRef message) {
  auto line = loc->findInstanceOf<FileLineColRange>();
  if (!line)
    return message.str();
  return llvm::formatv("{0}:{1}:{2}: {3}", line.getFilename().getValue(),
                       line.getStartLine(), line.getStartColumn(), message);
}
