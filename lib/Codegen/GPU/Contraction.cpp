//===- Contraction.cpp - Kernels whose points share their loads -----------===//

#include "Contraction.h"

#include "Accesses.h"
#include "Indices.h"
#include "fmt-mlir/Codegen/Common/Slopes.h"

using namespace mlir;
using namespace mlir::fmt;

namespace {
class Finder {
public:
  explicit Finder(KernelFuncOp kernel)
      : kernel(kernel),
        slopes(*kernel.getBody(), kernel.getBody()->getArguments().take_front(
                                      kernel.getDomain().size())) {}

  /// Tries the two loads as the operands of a row and of a column.
  std::optional<Contraction> tryPair(memref::LoadOp ofRow,
                                     memref::LoadOp ofColumn);

private:
  bool changesIn(Value value, ArrayRef<unsigned> dims) const {
    return llvm::any_of(
        dims, [&](unsigned dim) { return slopes.get(value, dim) != 0; });
  }
  bool moveDenseDimLast(Operation *access,
                        SmallVectorImpl<unsigned> &dims) const;
  void addLoops(Operation *op, Contraction &found) const;

  KernelFuncOp kernel;
  Slopes slopes;
};
} // namespace

/// The loads that are made in each step of `loop`, at a new place.
static SmallVector<memref::LoadOp> getSteppingLoads(scf::ForOp loop) {
  Slopes slopes(*loop.getBody(), loop.getInductionVar());
  return llvm::filter_to_vector(
      loop.getBody()->getOps<memref::LoadOp>(), [&](memref::LoadOp load) {
        return slopes.get(load.getIndices().front(), 0) != 0;
      });
}

bool Finder::moveDenseDimLast(Operation *access,
                              SmallVectorImpl<unsigned> &dims) const {
  auto *dense = llvm::find_if(dims, [&](unsigned dim) {
    return slopes.get(getIndices(access).front(), dim) == 1;
  });
  if (dense == dims.end())
    return false;
  std::rotate(dense, dense + 1, dims.end());
  return true;
}

void Finder::addLoops(Operation *op, Contraction &found) const {
  auto loop = dyn_cast<scf::ForOp>(op);
  for (Value control :
       op->getOperands().take_front(loop ? loop.getNumControlOperands() : 1))
    if (changesIn(control, found.rows) || changesIn(control, found.columns))
      return;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (inner.getNumRegions() != 0)
        addLoops(&inner, found);
  // The shared memory serves one loop at a time.
  if (!loop || llvm::any_of(found.loops.keys(), [&](Operation *other) {
        return op->isAncestor(other);
      }))
    return;
  if (!loop.getStep().getType().isIndex() || loop.getUnsignedCmp() ||
      getConstantIntValue(loop.getStep()).value_or(0) <= 0)
    return;
  for (memref::LoadOp load : getSteppingLoads(loop)) {
    Value offset = load.getIndices().front();
    bool isOfRow = changesIn(offset, found.rows);
    if (isOfRow == changesIn(offset, found.columns))
      continue;
    found.loops[op].push_back(
        {load, isOfRow,
         slopes.get(offset, (isOfRow ? found.rows : found.columns).back()) ==
             1});
  }
}

std::optional<Contraction> Finder::tryPair(memref::LoadOp ofRow,
                                           memref::LoadOp ofColumn) {
  Contraction found;
  found.root =
      dyn_cast<scf::ForOp>(kernel.getBody()->findAncestorOpInBlock(*ofRow));
  SmallVector<int64_t> rowSizes, columnSizes;
  for (auto [index, size] : llvm::enumerate(kernel.getDomain())) {
    unsigned dim = index;
    bool isRow = changesIn(ofRow.getIndices().front(), dim);
    if (isRow == changesIn(ofColumn.getIndices().front(), dim)) {
      found.batch.push_back(dim);
      continue;
    }
    (isRow ? found.rows : found.columns).push_back(dim);
    (isRow ? rowSizes : columnSizes).push_back(size);
  }
  if (!found.root ||
      std::min(estimatePoints(rowSizes), estimatePoints(columnSizes)) < kWide)
    return std::nullopt;

  // Neighbouring threads take neighbouring columns, and should store so.
  moveDenseDimLast(ofRow, found.rows);
  moveDenseDimLast(ofColumn, found.columns);
  Operation *store = *kernel.getBody()->getOps<memref::StoreOp>().begin();
  if (!moveDenseDimLast(store, found.columns) &&
      moveDenseDimLast(store, found.rows))
    std::swap(found.rows, found.columns);
  addLoops(found.root, found);
  return found.loops.empty() ? std::nullopt : std::optional(found);
}

std::optional<Contraction> Contraction::find(KernelFuncOp kernel) {
  if (kernel.getInPlace())
    return std::nullopt;
  Finder finder(kernel);
  std::optional<Contraction> found;
  kernel.walk([&](scf::ForOp loop) {
    SmallVector<memref::LoadOp> loads = getSteppingLoads(loop);
    for (auto [position, first] : llvm::enumerate(loads))
      for (memref::LoadOp second : llvm::drop_begin(loads, position + 1))
        if (!found)
          found = finder.tryPair(first, second);
  });
  return found;
}
