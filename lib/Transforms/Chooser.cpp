//===- Chooser.cpp - Builds the choices of a call -------------------------===//

#include "Chooser.h"

#include "Blocks.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// The points
//===----------------------------------------------------------------------===//

Chooser::Chooser(func::FuncOp entry) : entry(entry) {
  Builder builder(entry.getContext());
  (void)entry.insertArgument(
      entry.getNumArguments(),
      RankedTensorType::get(ShapedType::kDynamic, builder.getI32Type()),
      nullptr, NameLoc::get(builder.getStringAttr(kChoicesArgument)));
  argument = entry.getArguments().back();
}

void Chooser::finish() {
  entry.walk(mark::Choice::remove);
  Builder builder(entry.getContext());
  argument.setType(
      RankedTensorType::get(std::ssize(points), builder.getI32Type()));
  auto describe = [&](const ChoicePoint &point) -> Attribute {
    return builder.getStringAttr(llvm::formatv("{0}", toJSON(point)));
  };
  mark::Choices::set(
      entry->getParentOp(),
      builder.getArrayAttr(llvm::map_to_vector(points, describe)));
}

std::vector<ChoicePoint> fmt::readChoicePoints(ModuleOp module) {
  std::vector<ChoicePoint> points;
  for (StringRef text :
       mark::Choices::get(module).getAsValueRange<StringAttr>())
    points.push_back(llvm::cantFail(llvm::json::parse<ChoicePoint>(text)));
  return points;
}

IntegerAttr Chooser::addPoint(ChoicePoint point) {
  points.push_back(std::move(point));
  return Builder(entry.getContext()).getIndexAttr(std::ssize(points) - 1);
}

Value Chooser::readChoice(ImplicitLocOpBuilder &builder, IntegerAttr point) {
  auto choice = tensor::ExtractOp::create(
      builder, argument, Value(arith::ConstantOp::create(builder, point)));
  mark::InBounds::set(choice);
  return choice;
}

//===----------------------------------------------------------------------===//
// Branches
//===----------------------------------------------------------------------===//

Operation *Chooser::buildSwitch(ImplicitLocOpBuilder &builder,
                                IntegerAttr point, TypeRange types,
                                unsigned numChoices,
                                function_ref<ValueRange(unsigned)> fill) {
  Value choice = arith::IndexCastOp::create(builder, builder.getIndexType(),
                                            readChoice(builder, point));
  // The first region is the default.
  auto branches = scf::IndexSwitchOp::create(
      builder, types, choice,
      llvm::to_vector(llvm::seq<int64_t>(1, numChoices)), numChoices - 1);
  mark::Emulated::set(branches);
  OpBuilder::InsertionGuard guard(builder);
  for (Region &region : branches->getRegions()) {
    builder.createBlock(&region);
    scf::YieldOp::create(builder, fill(region.getRegionNumber()));
  }
  return branches;
}

SmallVector<Operation *> Chooser::branch(Operation *op, IntegerAttr point,
                                         unsigned numChoices) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  SmallVector<Operation *> copies;
  Operation *branches = buildSwitch(
      builder, point, op->getResultTypes(), numChoices,
      [&](unsigned choice) -> ValueRange {
        if (choice + 1 < numChoices)
          return copies.emplace_back(builder.clone(*op))->getResults();
        op->remove();
        return copies.emplace_back(builder.insert(op))->getResults();
      });
  op->replaceUsesWithIf(branches->getResults(), [&](OpOperand &use) {
    return use.getOwner() != op->getNextNode();
  });
  return copies;
}

//===----------------------------------------------------------------------===//
// Keeping
//===----------------------------------------------------------------------===//

IntegerAttr Chooser::getKeepPoint(const ModelOp &op) {
  IntegerAttr &point = keepPoints[op.loc];
  if (!point)
    point = addPoint({op.info, getLocationLine(op.loc)});
  return point;
}

Value Chooser::select(ImplicitLocOpBuilder &builder, const ModelOp &op,
                      Value kept, Value rounded) {
  IntegerAttr point = getKeepPoint(op);
  Value isKept = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq, readChoice(builder, point),
      arith::ConstantIntOp::create(builder, kNoRounding, 32));
  auto chosen = arith::SelectOp::create(builder, isKept, kept, rounded);
  mark::Emulated::set(chosen);
  mark::Choice::set(chosen, point);
  return chosen;
}

Operation *Chooser::addKeptCopy(const ModelOp &op, bool runsBoth) {
  if (!runsBoth) {
    IntegerAttr point = getKeepPoint(op);
    Operation *copy = branch(op.op, point, 2).front();
    mark::Choice::set(copy->getParentOp(), point);
    return copy;
  }
  ImplicitLocOpBuilder builder(op.loc, op.op);
  Operation *copy = builder.clone(*op.op);
  builder.setInsertionPointAfter(op.op);
  for (auto [kept, own] : llvm::zip(copy->getResults(), op.op->getResults())) {
    Value chosen = select(builder, op, kept, own);
    own.replaceAllUsesExcept(chosen, chosen.getDefiningOp());
  }
  return copy;
}

//===----------------------------------------------------------------------===//
// Formats
//===----------------------------------------------------------------------===//

static ChoicePoint describeInput(const ModelOp &op, size_t input,
                                 OpOperand &use, ArrayRef<AnyFormat> formats) {
  ChoicePoint point{op.info, getLocationLine(op.loc), input, op.inputs.size()};
  auto type = dyn_cast<ShapedType>(use.get().getType());
  if (type && !type.hasStaticShape())
    return point;
  uint64_t elements = type ? type.getNumElements() : 1, length = 1;
  if (type && type.getRank() > 0)
    length = type.getDimSize(
        getBlockDim(op.opClass, use).value_or(type.getRank() - 1));
  point.elements = elements;
  for (const AnyFormat &format : formats)
    point.bits.push_back(countBits(format, elements, length));
  return point;
}

FailureOr<std::vector<ModelOp>>
Chooser::offerFormats(const ModelOp &op, ArrayRef<AnyFormat> formats,
                      Warned &warned) {
  SmallVector<SmallVector<OpOperand *, 1>> inputs = getInputs(op.op);
  std::vector<ChoicePoint> offered;
  for (auto [index, uses, format] : llvm::enumerate(inputs, op.inputs))
    if (format)
      offered.push_back(describeInput(op, index, *uses.front(), formats));
  if (offered.empty())
    return std::vector<ModelOp>{op};

  // The op goes into the branches of its largest input, whose rounding can then
  // fuse with it. Each of the others is stored between two switches.
  llvm::sort(offered, [](const ChoicePoint &a, const ChoicePoint &b) {
    return std::tie(a.elements, a.input) < std::tie(b.elements, b.input);
  });
  unsigned numChoices = formats.size() + 1;
  SiteBuilder rounder(op.loc, op.opClass, warned);
  rounder.setInsertionPoint(op.op);
  for (const ChoicePoint &point : llvm::drop_end(offered)) {
    OpOperand &first = *inputs[point.input].front();
    Value input = first.get(), chosen;
    bool hasFailed = false;
    auto fill = [&](unsigned choice) -> ValueRange {
      FailureOr<Value> rounded = input;
      if (choice != kNoRounding && !hasFailed)
        rounded = rounder.round(input, formats[choice - 1], "inputs",
                                getBlockDim(op.opClass, first));
      hasFailed |= failed(rounded);
      chosen = rounder.convert(rounded.value_or(input),
                               getElementTypeOrSelf(input), "inputs");
      return chosen;
    };
    Operation *branches = buildSwitch(rounder, addPoint(point), input.getType(),
                                      numChoices, fill);
    if (hasFailed)
      return failure();
    for (OpOperand *use : inputs[point.input])
      use->set(branches->getResult(0));
  }

  std::vector<ModelOp> copies;
  for (auto [choice, each] :
       llvm::enumerate(branch(op.op, addPoint(offered.back()), numChoices))) {
    ModelOp &copy = copies.emplace_back(op);
    copy.op = each;
    llvm::fill(copy.inputs, nullptr);
    if (choice != kNoRounding)
      copy.inputs[offered.back().input] = &formats[choice - 1];
  }
  return copies;
}
