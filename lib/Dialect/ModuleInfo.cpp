//===- ModuleInfo.cpp - What a module says about itself -------------------===//

#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

FailureOr<func::FuncOp> fmt::getEntryFunction(ModuleOp module) {
  auto chosen = mark::Entry::get(module);
  StringRef name = chosen ? chosen.getValue() : "main";
  SmallVector<func::FuncOp> candidates;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    if (function.getName() == name)
      return function;
    if (function.isPublic())
      candidates.push_back(function);
  }
  if (!chosen && candidates.size() == 1)
    return candidates.front();

  InFlightDiagnostic error = emitError(module.getLoc())
                             << "there is no function '" << name << "'";
  if (candidates.empty())
    return error << ", and no other public function to run";
  auto names = llvm::map_range(
      candidates, [](func::FuncOp function) { return function.getName(); });
  return error << "; choose one of " << llvm::join(names, ", ")
               << " with --entry, or with the module attribute '"
               << mark::Entry::kName << "'";
}

FailureOr<func::FuncOp> fmt::getStraightEntry(ModuleOp module) {
  FailureOr<func::FuncOp> entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  if (!entry->getBody().hasOneBlock())
    return emitError(entry->getLoc())
           << "the entry function must have one block; write branches with scf";
  if (!isa<func::ReturnOp>(entry->front().back()))
    return emitError(entry->getLoc())
           << "the entry function must end in 'func.return'";
  return entry;
}

static int64_t getLength(ArrayAttr array) {
  return array ? static_cast<int64_t>(array.size()) : 0;
}

int64_t fmt::getNumSites(ModuleOp module) {
  return getLength(mark::Sites::get(module));
}

int64_t fmt::getNumCounterRows(ModuleOp module) {
  return getNumSites(module) + getLength(mark::Watches::get(module));
}

bool fmt::isFromJax(ModuleOp module) {
  return module->hasAttr("mhlo.num_partitions");
}
