//===- LoopNest.cpp - Loops that update buffers ---------------------------===//

#include "LoopNest.h"

#include "Accesses.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::fmt;

static bool isPlain(scf::ForOp loop, scf::ForOp root) {
  return loop.getNumResults() == 0 && loop.getStep().getType().isIndex() &&
         !loop.getUnsignedCmp() && isZeroInteger(loop.getLowerBound()) &&
         isOneInteger(loop.getStep()) &&
         root.isDefinedOutsideOfLoop(loop.getUpperBound());
}

static bool isAround(Operation *outer, ArrayRef<Operation *> ops) {
  return llvm::all_of(ops,
                      [&](Operation *op) { return outer->isAncestor(op); });
}

std::optional<LoopNest> LoopNest::analyze(scf::ForOp root,
                                          const BufferViewFlowAnalysis &views) {
  if (!isScalarCode(root))
    return std::nullopt;
  SetVector<Value> used, written;
  root.walk([&](memref::StoreOp store) { written.insert(store.getMemref()); });
  LoopNest nest;
  root.walk([&](Operation *op) {
    if (getSiteOf(op))
      nest.counting.push_back(op);
    if (Value buffer = getBuffer(op)) {
      used.insert(buffer);
      if (written.contains(buffer))
        nest.accesses.push_back(op);
    }
  });
  for (Value buffer : written)
    for (Value other : used)
      if (other != buffer && llvm::set_intersects(views.resolveReverse(buffer),
                                                  views.resolveReverse(other)))
        return std::nullopt;
  if (written.empty())
    return std::nullopt;

  SmallVector<Operation *> around{nest.accesses.front()->getParentOp()};
  while (around.back() != root)
    around.push_back(around.back()->getParentOp());
  for (Operation *op : llvm::reverse(around)) {
    auto loop = dyn_cast<scf::ForOp>(op);
    if (!isAround(op, nest.accesses) || !isAround(op, nest.counting) ||
        !(loop ? isPlain(loop, root)
               : isa<scf::IfOp>(op) && op->getNumResults() == 0))
      break;
    if (loop)
      nest.loops.push_back(loop);
  }
  return nest.loops.empty() ? std::nullopt : std::optional(nest);
}

bool LoopNest::isParallel(scf::ForOp loop) const {
  auto separates = [&](Value buffer, size_t dim) {
    return llvm::all_of(accesses, [&](Operation *access) {
      return getBuffer(access) != buffer ||
             getIndices(access)[dim] == loop.getInductionVar();
    });
  };
  return llvm::all_of(accesses, [&](Operation *access) {
    return llvm::any_of(llvm::seq(getIndices(access).size()), [&](size_t dim) {
      return separates(getBuffer(access), dim);
    });
  });
}

memref::StoreOp LoopNest::findScatter() const {
  auto store = dyn_cast<memref::StoreOp>(accesses.back());
  if (!store)
    return {};
  scf::ForOp innermost = loops.back();
  for (Operation *op = store->getParentOp(); op != innermost;
       op = op->getParentOp())
    if (!isa<scf::IfOp>(op) || op->getNumResults() != 0)
      return {};
  auto isBeside = [&](Operation *op) {
    return store->getBlock()->findAncestorOpInBlock(*op) != nullptr;
  };
  if (!llvm::all_of(counting, isBeside))
    return {};
  for (Operation *access : accesses)
    if (!isBeside(access) ||
        !llvm::equal(getIndices(access), store.getIndices()))
      return {};
  for (Operation *source : collectSources(store.getIndices(), loops.front()))
    for (Operation *access : accesses)
      if (source->isAncestor(access))
        return {};
  return store;
}

bool LoopNest::steers(scf::ForOp loop, memref::StoreOp scatter) {
  Value counter = loop.getInductionVar();
  SmallVector<Value> deciding(scatter.getIndices());
  llvm::erase(deciding, counter);
  for (Operation *op = scatter; op != loop; op = op->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(op))
      deciding.push_back(branch.getCondition());
  return llvm::any_of(collectSources(deciding, loop), [&](Operation *source) {
    return llvm::any_of(counter.getUsers(), [&](Operation *user) {
      return source->isAncestor(user);
    });
  });
}

IRMapping LoopNest::clone(OpBuilder &builder, ArrayRef<scf::ForOp> fixed,
                          ValueRange counters) const {
  IRMapping mapping;
  scf::ForOp root = loops.front();
  builder.clone(*root, mapping);
  IRRewriter rewriter(builder.getContext());
  for (auto [original, counter] : llvm::zip_equal(fixed, counters)) {
    Operation *key = original;
    auto loop = cast<scf::ForOp>(mapping.lookup(key));
    loop.getBody()->back().erase();
    rewriter.inlineBlockBefore(loop.getBody(), loop, counter);
    loop.erase();
  }
  return mapping;
}
