//===- Sources.cpp - Which values are already rounded ---------------------===//

#include "Sources.h"

#include "ModelOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

DenseFPElementsAttr fmt::getElements(arith::ConstantOp constant) {
  Attribute value = constant.getValue();
  if (auto scalar = dyn_cast<FloatAttr>(value))
    value = DenseElementsAttr::get(RankedTensorType::get({}, scalar.getType()),
                                   value);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    bool isSplat = false;
    if (DenseElementsAttr::isValidRawBuffer(resource.getType(),
                                            resource.getData(), isSplat))
      value = DenseElementsAttr::getFromRawBuffer(resource.getType(),
                                                  resource.getData());
  }
  return dyn_cast<DenseFPElementsAttr>(value);
}

void fmt::forEachElement(DenseFPElementsAttr elements,
                         function_ref<void(const APFloat &)> visit) {
  for (const APFloat &element : elements) {
    visit(element);
    if (elements.isSplat())
      return;
  }
}

bool fmt::allElements(arith::ConstantOp constant,
                      function_ref<bool(double)> test) {
  DenseFPElementsAttr elements = getElements(constant);
  auto passes = [&](const APFloat &x) { return test(toDouble(x)); };
  if (elements && elements.isSplat())
    return passes(elements.getSplatValue<APFloat>());
  return elements && llvm::all_of(elements, passes);
}

double fmt::toDouble(APFloat value) {
  bool losesInfo = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return value.convertToDouble();
}

//===----------------------------------------------------------------------===//
// One step back
//===----------------------------------------------------------------------===//

using Values = SmallVector<Value>;

static Values getEarlierValuesIn(linalg::LinalgOp op, Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  OpOperand *operand =
      argument ? op.getMatchingOpOperand(argument)
               : op.getDpsInitOperand(cast<OpResult>(value).getResultNumber());
  bool visitsOnce = op.getMatchingIndexingMap(operand).isPermutation();
  if (op.isDpsInput(operand) || (argument && visitsOnce))
    return {operand->get()};
  Value yielded = op.getMatchingYieldValue(operand)->get();
  if (visitsOnce)
    return {yielded};
  return {yielded, operand->get()};
}

/// Operand `index` of the terminators that leave `regions`.
static Values getYielded(MutableArrayRef<Region> regions, unsigned index) {
  Values values;
  for (Region &region : regions)
    for (Block &block : region)
      if (block.hasNoSuccessors() && index < block.back().getNumOperands())
        values.push_back(block.back().getOperand(index));
  return values;
}

/// What the callers pass, if they are all known.
static std::optional<Values> getPassed(func::FuncOp function, unsigned index) {
  auto module = function->getParentOfType<ModuleOp>();
  // Looking for calls walks the whole module, and an imported one has none.
  if (llvm::hasSingleElement(module.getOps<func::FuncOp>()) ||
      llvm::is_contained(getBoundaryFunctions(module), function))
    return std::nullopt;
  std::optional<SymbolTable::UseRange> uses = function.getSymbolUses(module);
  if (!uses || uses->empty())
    return std::nullopt;
  Values values;
  for (const SymbolTable::SymbolUse &use : *uses) {
    if (!isa<func::CallOp>(use.getUser()))
      return std::nullopt;
    values.push_back(use.getUser()->getOperand(index));
  }
  return values;
}

std::optional<Values> fmt::getEarlierValues(Value value) {
  Operation *op = getOwner(value);
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && !argument.getOwner()->isEntryBlock())
    return std::nullopt;
  unsigned index = argument ? argument.getArgNumber()
                            : cast<OpResult>(value).getResultNumber();

  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return getEarlierValuesIn(structured, value);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    index -= argument ? loop.getNumInductionVars() : 0;
    return Values{loop.getInitArgs()[index], loop.getYieldedValues()[index]};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (argument && argument.getOwner() == loop.getBeforeBody())
      return Values{loop.getInits()[index], loop.getYieldedValues()[index]};
    return Values{loop.getConditionOp().getArgs()[index]};
  }
  if (auto function = dyn_cast<func::FuncOp>(op))
    return getPassed(function, index);
  if (argument)
    return std::nullopt;
  if (isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op))
    return getYielded(op->getRegions(), index);
  if (auto call = dyn_cast<func::CallOp>(op))
    return getYielded(
        SymbolTable::lookupNearestSymbolFrom(op, call.getCalleeAttr())
            ->getRegions(),
        index);

  if (auto edge = dyn_cast<EdgeOp>(op);
      edge && !edge.getStored() && edge.getInput().getType() == edge.getType())
    return Values{edge.getInput()};

  bool moves = (isa_and_present<tensor::TensorDialect>(op->getDialect()) &&
                !isa<tensor::BitcastOp>(op)) ||
               isa<linalg::PackOp, linalg::UnPackOp, arith::ExtFOp,
                   DequantizeOp, ub::PoisonOp>(op);
  if (!moves && !onlyChooses(op) && !isAddedCast(op))
    return std::nullopt;
  Values values = getYielded(op->getRegions(), 0);
  for (Value operand : op->getOperands())
    if (hasFloats(operand.getType()))
      values.push_back(operand);
  return values;
}

//===----------------------------------------------------------------------===//
// Sources
//===----------------------------------------------------------------------===//

Sources::Sources(Value value, IntegerAttr notKept) {
  SetVector<Value> reached;
  // The roundings that a call may choose. A mask stays one whether it does.
  Values optional;
  reached.insert(value);
  for (size_t next = 0; next < reached.size() && !hasOthers; ++next) {
    Value source = reached[next];
    FormatAttr format = getFormatOf(source.getType());
    if (Operation *op = source.getDefiningOp(); op && !format)
      format = mark::Promise::get(op);
    if (format) {
      formats.push_back(format);
    } else if (auto constant = source.getDefiningOp<arith::ConstantOp>()) {
      constants.push_back(constant);
    } else if (std::optional<Values> earlier = getEarlierValues(source)) {
      areNegated |= isa<arith::NegFOp>(getOwner(source));
      areAbsolute |= isa<math::AbsFOp>(getOwner(source));
      IntegerAttr point = mark::Choice::get(getOwner(source));
      if (!point) {
        reached.insert_range(*earlier);
      } else if (point == notKept) {
        reached.insert(earlier->back());
      } else {
        reached.insert(earlier->front());
        optional.push_back(earlier->back());
      }
    } else {
      hasOthers = true;
    }
    if (next + 1 == reached.size() && !areConstant())
      reached.insert_range(std::exchange(optional, {}));
  }
}

bool Sources::areIn(const FloatSpec &spec) const {
  auto isRounded = [&](FormatAttr earlier) {
    return spec.hasValuesOf(earlier.getSpec());
  };
  auto staysAsItIs = [&](arith::ConstantOp constant) {
    return allElements(constant, [&](double x) {
      return std::isnan(x) || (std::isinf(x) && spec.hasInfinity());
    });
  };
  bool mayLeave = areNegated || (areAbsolute && spec.isSigned);
  return !hasOthers && (spec.isSymmetric() || !mayLeave) &&
         llvm::all_of(formats, isRounded) &&
         llvm::all_of(constants, staysAsItIs);
}

bool Sources::areNonFiniteConstants() const {
  return areConstant() &&
         llvm::all_of(constants, [](arith::ConstantOp constant) {
           return allElements(constant,
                              [](double x) { return !std::isfinite(x); });
         });
}

FormatAttr Sources::getFormat() const {
  return !formats.empty() && areIn(formats.front().getSpec()) ? formats.front()
                                                              : nullptr;
}
