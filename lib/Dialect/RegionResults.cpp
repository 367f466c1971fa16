//===- RegionResults.cpp - Carrying more values out of a region -----------===//

#include "fmt-mlir/Dialect/RegionResults.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

bool fmt::canAddRegionResults(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return generic.hasPureTensorSemantics();
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp>(op) &&
         llvm::all_of(op->getRegions(), [](Region &region) {
           return region.getBlocks().size() <= 1;
         });
}

/// Makes `values` further outputs of rank 0, which every point updates.
static void addOutputs(OpBuilder &builder, linalg::GenericOp generic,
                       ValueRange values, SmallVectorImpl<Type> &resultTypes) {
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  unsigned numLoops = generic.getNumLoops();
  for (Value value : values) {
    auto type = RankedTensorType::get({}, value.getType());
    generic.getOutputsMutable().append(
        tensor::FromElementsOp::create(builder, generic.getLoc(), type, value)
            .getResult());
    maps.push_back(AffineMap::get(numLoops, 0, builder.getContext()));
    resultTypes.push_back(type);
  }
  generic.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  generic.setIteratorTypesAttr(builder.getArrayAttr(SmallVector<Attribute>(
      numLoops, linalg::IteratorTypeAttr::get(
                    builder.getContext(), utils::IteratorType::reduction))));
}

SmallVector<Value> fmt::addRegionResults(
    Operation *op, ValueRange inits,
    function_ref<SmallVector<Value>(Block &, ValueRange)> update) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  auto generic = dyn_cast<linalg::GenericOp>(op);
  bool isLoop = isa<scf::ForOp, scf::WhileOp>(op);
  SmallVector<Type> resultTypes(op->getResultTypes());
  if (generic)
    addOutputs(builder, generic, inits, resultTypes);
  else
    llvm::append_range(resultTypes, inits.getTypes());
  if (isLoop)
    op->insertOperands(op->getNumOperands(), inits);

  for (Region &region : op->getRegions()) {
    if (region.empty())
      scf::IfOp::ensureTerminator(region, builder, loc);
    Block &block = region.front();
    SmallVector<Value> carried(inits);
    if (isLoop || generic)
      for (Value &value : carried)
        value = block.addArgument(value.getType(), loc);
    SmallVector<Value> updated = update(block, carried);
    Operation *terminator = block.getTerminator();
    terminator->insertOperands(terminator->getNumOperands(), updated);
  }

  Operation *widened = builder.insert(
      Operation::create(loc, op->getName(), resultTypes, op->getOperands(),
                        op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                        BlockRange(), op->getNumRegions()));
  for (auto [from, to] : llvm::zip(op->getRegions(), widened->getRegions()))
    to.takeBody(from);
  op->replaceAllUsesWith(widened->getResults().drop_back(inits.size()));
  op->erase();
  builder.setInsertionPointAfter(widened);

  SmallVector<Value> added(widened->getResults().take_back(inits.size()));
  if (generic)
    for (Value &value : added)
      value = tensor::ExtractOp::create(builder, loc, value, ValueRange());
  return added;
}
