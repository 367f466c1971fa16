//===- InlineFunctions.cpp - From fmt.call to basic operations ------------===//

#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_INLINEFUNCTIONSPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static LogicalResult inlineCall(fmt::CallOp call, func::FuncOp callee) {
  if (anyOp(callee, llvm::IsaPred<CallOpInterface, fmt::CallOp>))
    return emitError(call.getLoc()) << "cannot inline '" << callee.getName()
                                    << "', which has calls of its own";
  IRRewriter rewriter(call);
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getInputs());
  for (Operation &op : callee.front().without_terminator())
    rewriter.clone(op, mapping)->walk([&](Operation *copy) {
      copy->setLoc(call.getLoc());
    });
  rewriter.replaceOp(call, mapping.lookup(callee.front().back().getOperand(0)));
  return success();
}

namespace {
struct InlineFunctionsPass
    : fmt::impl::InlineFunctionsPassBase<InlineFunctionsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    WalkResult inlined = module.walk([&](fmt::CallOp call) {
      return WalkResult(
          inlineCall(call, symbols.lookup<func::FuncOp>(call.getCallee())));
    });
    if (inlined.wasInterrupted())
      return signalPassFailure();
    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function.isPrivate() && function.getName() != "main" &&
          users.useEmpty(function))
        function.erase();
  }
};
} // namespace
