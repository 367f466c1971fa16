//===- InlineCalls.cpp - Inline calls, keeping names and lines ------------===//
//
// Upstream's inliner cannot be used: it folds what it inlines, and it crashes
// on unregistered ops that have regions.
//
//===----------------------------------------------------------------------===//

#include "ForeignOps/ForeignOp.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/KernelOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_INLINECALLSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Far above what programs have, and far below what the stack holds.
static constexpr unsigned kMaxCallDepth = 500;

static StringRef getName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : "";
}

static Location getFrames(Location loc) {
  auto named = dyn_cast<NameLoc>(loc);
  return named ? named.getChildLoc() : loc;
}

/// The location of an op at `own`, once inlined at `call`.
static Location getInlinedLocation(Location own, Location call) {
  Location frames = getFrames(call);
  if (own->findInstanceOf<FileLineColRange>())
    frames = CallSiteLoc::get(getFrames(own), frames);

  StringRef prefix = getName(call), name = getName(own);
  if (prefix.empty() && name.empty())
    return frames;
  StringRef separator = prefix.empty() || name.empty() ? "" : "/";
  return NameLoc::get(
      StringAttr::get(own.getContext(), prefix + separator + name), frames);
}

static void relocate(Operation *root, Location call) {
  root->walk([&](Operation *op) {
    op->setLoc(getInlinedLocation(op->getLoc(), call));
  });
  root->walk([&](Block *block) {
    for (BlockArgument argument : block->getArguments())
      argument.setLoc(block->getParentOp()->getLoc());
  });
}

namespace {
/// Inlines from the callers down, so each op of the result is copied once.
class CallInliner {
public:
  explicit CallInliner(ModuleOp module) : symbols(module) {}

  LogicalResult run(func::FuncOp function) {
    active = {function};
    return inlineCallsIn(function);
  }

private:
  LogicalResult inlineCallsIn(Operation *root);
  LogicalResult inlineCall(func::CallOp call);
  FailureOr<func::FuncOp> getCallee(func::CallOp call);

  SymbolTable symbols;
  /// The functions whose bodies are being copied.
  llvm::SmallPtrSet<Operation *, 8> active;
};
} // namespace

LogicalResult CallInliner::inlineCallsIn(Operation *root) {
  SmallVector<Operation *> calls;
  root->walk([&](Operation *op) {
    if (isa<func::CallOp, func::CallIndirectOp>(op))
      calls.push_back(op);
  });
  for (Operation *op : calls) {
    auto call = dyn_cast<func::CallOp>(op);
    if (!call)
      return emitError(op->getLoc())
             << "cannot import an indirect call; name the function in a "
                "'func.call'";
    if (failed(inlineCall(call)))
      return failure();
  }
  return success();
}

FailureOr<func::FuncOp> CallInliner::getCallee(func::CallOp call) {
  auto error = [&] {
    return emitError(call.getLoc())
           << "cannot inline '" << call.getCallee() << "': ";
  };
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee || callee.isExternal())
    return error() << "it has no body, so its arithmetic cannot be emulated; "
                      "define it in this module";
  if (active.contains(callee))
    return error() << "it is recursive; write it as a loop";
  if (!callee.getBody().hasOneBlock())
    return error() << "it has several blocks; use 'scf' ops for control flow";
  if (callee.getFunctionType() != call.getCalleeType())
    return error() << "its type is " << callee.getFunctionType()
                   << ", but it is called as " << call.getCalleeType();
  if (!isa<func::ReturnOp>(callee.front().back()))
    return error() << "it does not end in 'func.return'";
  if (active.size() > kMaxCallDepth)
    return error() << "calls nest more than " << kMaxCallDepth << " deep";
  return callee;
}

LogicalResult CallInliner::inlineCall(func::CallOp call) {
  FailureOr<func::FuncOp> callee = getCallee(call);
  if (failed(callee))
    return failure();

  OpBuilder builder(call);
  IRMapping mapping;
  mapping.map(callee->getArguments(), call.getOperands());
  SmallVector<Operation *> copies;
  for (Operation &op : callee->front().without_terminator()) {
    copies.push_back(builder.clone(op, mapping));
    relocate(copies.back(), call.getLoc());
  }
  for (auto [result, returned] :
       llvm::zip_equal(call.getResults(), callee->front().back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();

  active.insert(*callee);
  llvm::scope_exit leave([&] { active.erase(*callee); });
  return success(llvm::all_of(
      copies, [&](Operation *op) { return succeeded(inlineCallsIn(op)); }));
}

/// A composite is a call of its decomposition, with a name for other compilers.
static void turnCompositesIntoCalls(ModuleOp module) {
  module.walk([](Operation *op) {
    if (op->getName().getStringRef() != "stablehlo.composite")
      return;
    auto callee = dyn_cast_if_present<FlatSymbolRefAttr>(
        ForeignOp(op).get("decomposition"));
    if (!callee)
      return;
    OpBuilder builder(op);
    op->replaceAllUsesWith(func::CallOp::create(builder, op->getLoc(), callee,
                                                op->getResultTypes(),
                                                op->getOperands()));
    op->erase();
  });
}

/// The later passes refer to functions in ways that inlining does not follow.
static LogicalResult checkNotLowered(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    if (!isa<fmt::CallOp, LaunchOp>(op))
      return success();
    return emitError(op->getLoc())
           << "this model has been through fmt-numerics already; give it as it "
              "was before, or go on with fmt-opt's remaining passes";
  });
  return failure(result.wasInterrupted());
}

static LogicalResult inlineAllCalls(ModuleOp module) {
  if (failed(checkNotLowered(module)))
    return failure();
  turnCompositesIntoCalls(module);
  func::FuncOp chosen;
  if (mark::Entry::isOn(module)) {
    FailureOr<func::FuncOp> entry = getEntryFunction(module);
    if (failed(entry))
      return failure();
    chosen = *entry;
  }

  CallInliner inliner(module);
  SmallVector<func::FuncOp> dead;
  for (auto function : module.getOps<func::FuncOp>()) {
    bool isLive = chosen ? function == chosen
                         : function.isPublic() || function.getName() == "main";
    if (!isLive)
      dead.push_back(function);
    else if (failed(inliner.run(function)))
      return failure();
  }
  for (func::FuncOp function : dead)
    function.erase();
  return success();
}

namespace {
struct InlineCallsPass : fmt::impl::InlineCallsPassBase<InlineCallsPass> {
  void runOnOperation() override {
    if (failed(inlineAllCalls(getOperation())))
      signalPassFailure();
  }
};
} // namespace
