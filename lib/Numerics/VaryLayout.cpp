//===- VaryLayout.cpp - One compiled program for many formats -------------===//

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Format/Layout.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_VARYLAYOUTPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static Value addLayoutArgument(func::FuncOp entry) {
  Builder builder(entry.getContext());
  ArrayAttr added = mark::AddedArguments::get(entry->getParentOp());
  unsigned index = entry.getNumArguments() - (added ? added.size() : 0);
  (void)entry.insertArgument(
      index, builder.getI32Type(), nullptr,
      NameLoc::get(builder.getStringAttr(kLayoutArgument)));
  return entry.getArgument(index);
}

namespace {
struct VaryLayoutPass : fmt::impl::VaryLayoutPassBase<VaryLayoutPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(verifyRoundsScalars(*entry)))
      return signalPassFailure();
    Value layout = addLayoutArgument(*entry);
    WalkResult result = entry->walk([&](RoundOp op) -> WalkResult {
      if (op.getVaries() || !getLayout(op.getFormat().getSpec()))
        return emitError(op.getLoc())
               << "the layout of '" << op.getFormat().getName()
               << "' cannot vary; that needs IEEE 754's specials, and normal "
                  "numbers that are normal in f32";
      op.getWordsMutable().append(layout);
      op.setVaries(true);
      return success();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
