//===- Slopes.cpp - How values change across a kernel's points ------------===//

#include "fmt-mlir/Codegen/Common/Slopes.h"

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::fmt;

/// `sum += factor * term`, where a factor may be unknown too.
static void addMultiple(Slopes::PerDim &sum, int64_t factor,
                        const Slopes::PerDim &term) {
  for (auto [total, slope] : llvm::zip_equal(sum, term)) {
    if (slope == 0)
      continue;
    total = llvm::is_contained({total, slope, factor}, Slopes::kVarying)
                ? Slopes::kVarying
                : llvm::checkedMulAdd(factor, slope, total)
                      .value_or(Slopes::kVarying);
  }
}

Slopes::Slopes(Block &body, ValueRange indices)
    : body(body), rank(indices.size()) {
  for (auto [dim, index] : llvm::enumerate(indices))
    known.try_emplace(index, rank).first->second[dim] = 1;
  visit(body, PerDim(rank));
}

Slopes::PerDim Slopes::get(Value value) const {
  return known.lookup_or(value, PerDim(rank));
}

int64_t Slopes::get(Value value, unsigned dim) const {
  auto found = known.find(value);
  return found == known.end() ? 0 : found->second[dim];
}

Slopes::PerDim Slopes::getPosition(ValueRange indices,
                                   ArrayRef<int64_t> shape) const {
  PerDim position(rank);
  for (auto [index, size] : llvm::zip_equal(indices, shape)) {
    PerDim next = get(index);
    addMultiple(next, size, position);
    position = next;
  }
  return position;
}

void Slopes::addDependencies(PerDim &slopes, ValueRange values) const {
  for (Value value : values)
    addMultiple(slopes, kVarying, get(value));
}

/// Whether a cast keeps sums, as a truncation does and an extension does not.
static bool isLinearCast(Operation &op) {
  if (!isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::TruncIOp>(op))
    return false;
  Type source = op.getOperand(0).getType();
  return !op.getResult(0).getType().isIndex() || source.isInteger(64);
}

/// `guard` varies where the conditions around `op` do.
Slopes::PerDim Slopes::compute(Operation &op, const PerDim &guard) {
  PerDim slopes(rank), everywhere(rank, kVarying);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    addDependencies(slopes, op.getOperands().take_front(3));
    known[loop.getInductionVar()] = slopes;
    for (Value carried : loop.getRegionIterArgs())
      known[carried] = everywhere;
    visit(*loop.getBody(), guard);
    return everywhere;
  }
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    PerDim inner = guard;
    addDependencies(inner, branch.getCondition());
    slopes = inner;
    for (Region &region : op.getRegions())
      for (Block &block : region) {
        visit(block, inner);
        addDependencies(slopes, block.back().getOperands());
      }
    return hasEffects(&op) || hasLoops(&op) ? everywhere : slopes;
  }
  if (hasEffects(&op))
    return everywhere;
  if (mark::InTile::isOn(&op))
    return isa<arith::RemUIOp>(op) ? get(op.getOperand(0)) : slopes;
  if (isLinearCast(op))
    return get(op.getOperand(0));
  if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    slopes = get(op.getOperand(0));
    addMultiple(slopes, isa<arith::AddIOp>(op) ? 1 : -1, get(op.getOperand(1)));
    return slopes;
  }
  if (isa<arith::MulIOp>(op)) {
    for (unsigned side : {0, 1})
      addMultiple(slopes,
                  getConstantIntValue(op.getOperand(side)).value_or(kVarying),
                  get(op.getOperand(1 - side)));
    return slopes;
  }
  if (isa<tensor::ExtractOp, memref::LoadOp>(op))
    slopes = guard;
  addDependencies(slopes, op.getOperands());
  return slopes;
}

void Slopes::visit(Block &block, const PerDim &guard) {
  for (Operation &op : block.without_terminator()) {
    PerDim slopes = compute(op, guard);
    for (Value result : op.getResults())
      known[result] = slopes;
  }
}

bool Slopes::canCollapse(unsigned outer, unsigned inner,
                         int64_t innerSize) const {
  auto isLinear = [&](Value value) {
    return get(value, outer) != kVarying && get(value, inner) != kVarying;
  };
  // Where linear arithmetic ends, only the combined position may matter.
  auto visitOp = [&](Operation *op) {
    if (op->getNumResults() == 1 && isLinear(op->getResult(0)) &&
        !mark::InTile::isOn(op))
      return WalkResult::advance();
    for (Value operand : op->getOperands())
      if (isLinear(operand) &&
          llvm::checkedMul(get(operand, inner), innerSize) !=
              get(operand, outer))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return !body.walk(visitOp).wasInterrupted();
}
