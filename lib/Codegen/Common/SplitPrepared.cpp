//===- SplitPrepared.cpp - What runs once, and what each call runs --------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_SPLITPREPAREDPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Whether anything but a prepared kernel needs `value`.
static bool isNeededByCall(Value value, Block &body) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    user = body.findAncestorOpInBlock(*user);
    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(user))
      return isNeededByCall(user->getResult(0), body);
    return !mark::Prepared::isOn(user);
  });
}

static SmallVector<Value> collectKept(Block &body) {
  SmallVector<Value> kept;
  for (KernelOp kernel : body.getOps<KernelOp>())
    for (Value result : kernel.getResults())
      if (mark::Prepared::isOn(kernel) && isNeededByCall(result, body))
        kept.push_back(result);
  return kept;
}

/// Erases the ops that pass `test`, unless one that stays uses them.
static void eraseUnused(Block &body, function_ref<bool(Operation *)> test) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (&op != body.getTerminator() && op.use_empty() && test(&op))
      op.erase();
}

static void keepPreparation(func::FuncOp entry) {
  Block &body = entry.front();
  SmallVector<Value> kept = collectKept(body);
  body.getTerminator()->setOperands(kept);
  entry.removeResAttrsAttr();
  entry.setType(FunctionType::get(entry.getContext(), entry.getArgumentTypes(),
                                  ValueRange(kept).getTypes()));
  eraseUnused(body, [](Operation *op) { return !mark::Prepared::isOn(op); });
}

static void keepCall(func::FuncOp entry) {
  Block &body = entry.front();
  SmallVector<Value> kept = collectKept(body);
  ArrayAttr added = mark::AddedArguments::get(entry->getParentOp());
  unsigned first = entry.getNumArguments() - (added ? added.size() : 0);
  (void)entry.insertArguments(
      SmallVector<unsigned>(kept.size(), first), ValueRange(kept).getTypes(),
      {}, SmallVector<Location>(kept.size(), entry.getLoc()));
  for (auto [index, value] : llvm::enumerate(kept))
    value.replaceAllUsesWith(entry.getArgument(first + index));
  eraseUnused(body, [](Operation *op) {
    return mark::Prepared::isOn(op) || (isPure(op) && !hasEffects(op));
  });
}

namespace {
struct SplitPreparedPass : fmt::impl::SplitPreparedPassBase<SplitPreparedPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry))
      return signalPassFailure();
    (preparation ? keepPreparation : keepCall)(*entry);
  }
};
} // namespace
