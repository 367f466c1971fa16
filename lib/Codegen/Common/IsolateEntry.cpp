//===- IsolateEntry.cpp - One function to compile -------------------------===//

#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_ISOLATEENTRYPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static bool needsImport(Operation *op) {
  return isa<func::CallOp, scf::ForallOp>(op) || !op->isRegistered();
}

static LogicalResult isolateEntry(ModuleOp module) {
  FailureOr<func::FuncOp> entry = getStraightEntry(module);
  if (failed(entry))
    return failure();
  DenseSet<StringRef> called;
  entry->walk([&](fmt::CallOp call) { called.insert(call.getCallee()); });
  for (auto other : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (other != *entry && !called.contains(other.getName()))
      other.erase();
  // The user's name could be one that a back end needs.
  entry->setName("main");
  mark::Entry::remove(module);
  // What an earlier lowering added is now an argument like any other.
  mark::AddedArguments::remove(module);
  return success();
}

namespace {
struct IsolateEntryPass : fmt::impl::IsolateEntryPassBase<IsolateEntryPass> {
  void runOnOperation() override {
    if (anyOp(getOperation(), needsImport)) {
      OpPassManager passes(ModuleOp::getOperationName());
      buildImportPipeline(passes);
      if (failed(runPipeline(passes, getOperation())))
        return signalPassFailure();
    }
    if (failed(isolateEntry(getOperation())))
      signalPassFailure();
  }
};
} // namespace
