//===- Instrument.cpp - Make each rounding a site -------------------------===//

#include "ModelOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "fmt-mlir/Transforms/Sites.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_INSTRUMENTPASS
#include "fmt-mlir/Transforms/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static bool isSite(Operation *op) {
  return isa<RoundingOpInterface>(op) && !mark::Exact::isOn(op) &&
         !mark::Uncounted::isOn(op);
}

/// Marks the roundings of the arguments that another program has counted.
static void markCountedElsewhere(ModuleOp module) {
  for (func::FuncOp function : getBoundaryFunctions(module))
    for (BlockArgument argument : function.getArguments())
      if (mark::Uncounted::getOnArgument(function, argument.getArgNumber()))
        for (Operation *user : argument.getUsers())
          if (isa<QuantizeOp>(user))
            mark::Uncounted::set(user);
}

/// The names of the entry function's arguments and results that sites round.
static DenseMap<Operation *, std::string> findTensorNames(ModuleOp module) {
  DenseMap<Operation *, std::string> names;
  for (func::FuncOp function : getBoundaryFunctions(module)) {
    for (BlockArgument argument : function.getArguments())
      for (Operation *user : argument.getUsers())
        if (isa<QuantizeOp>(user))
          names.try_emplace(user, getArgumentName(argument));
    for (auto exit : function.getOps<func::ReturnOp>()) {
      for (OpOperand &result : exit->getOpOperands()) {
        Value value = result.get();
        while (value && !isSite(getOwner(value)))
          value = getSameElements(value);
        if (value)
          names.try_emplace(getOwner(value),
                            getResultName(function, result.getOperandNumber()));
      }
    }
  }
  return names;
}

/// Lists `format` under a name that no other format has.
static std::string addFormat(SiteTable &table, FormatAttr format) {
  std::string base = format.getName().empty() ? getShortForm(format.getSpec())
                                              : format.getName().str();
  std::string name = base;
  for (int number = 2; table.formats.contains(name); ++number)
    name = base + "#" + std::to_string(number);
  table.formats.emplace(name, format.getFormat());
  return name;
}

namespace {
struct InstrumentPass : fmt::impl::InstrumentPassBase<InstrumentPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    markCountedElsewhere(module);
    DenseMap<Operation *, std::string> tensorNames = findTensorNames(module);
    DenseMap<FormatAttr, std::string> formatNames;
    SiteTable table;
    module.walk([&](RoundingOpInterface op) {
      if (!isSite(op))
        return op.setSite(std::nullopt);
      op.setSite(table.sites.size());
      if (auto tally = dyn_cast_if_present<TallyOp>(op->getNextNode()))
        tally.setSite(table.sites.size());

      std::string &format = formatNames[op.getFormat()];
      if (format.empty())
        format = addFormat(table, op.getFormat());
      SiteInfo &site = table.sites.emplace_back();
      site.name = getLocationName(op.getLoc());
      site.location = getLocationLine(op.getLoc());
      site.format = format;
      if (PurposeAttr purpose = op.getPurposeAttr()) {
        site.op = purpose.getOp();
        site.role = purpose.getRole();
        site.tensor = purpose.getTensor();
      }
      if (auto sum = op->getParentOfType<linalg::GenericOp>();
          sum && site.role == "accumulate")
        site.accumulator = readSettings(mark::Accumulator::get(sum));
      if (site.tensor.empty())
        site.tensor = tensorNames.lookup(op);
    });
    writeSiteTable(module, table);
  }
};
} // namespace
