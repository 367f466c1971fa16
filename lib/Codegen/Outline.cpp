//===- Outline.cpp - From kernels to launches -----------------------------===//
//
// Buffers, scalars and the numbers of sites become arguments, so the layers of
// a model share their code.
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"
#include "KernelFunction.h"
#include "Steps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include <unordered_map>

using namespace mlir;
using namespace mlir::fmt;

static constexpr StringLiteral kSizesAttrName = "fmt.sizes";

namespace {
/// Copies one kernel into a PointFunction, and collects what a launch passes.
class Extractor {
public:
  explicit Extractor(linalg::GenericOp kernel);

  OwningOpRef<func::FuncOp> function;
  SmallVector<Value> captures, dynamicSizes;
  SmallVector<uint64_t> sites;

private:
  struct Buffer {
    Value flat;
    SmallVector<OpFoldResult> strides;
  };

  Value capture(Value outer, Type type);
  Value emitOffset(Value memref, ValueRange indices);
  void flatten(memref::LoadOp load);
  void numberSites();

  ImplicitLocOpBuilder host, builder;
  DenseMap<Value, Buffer> buffers;
};

/// A compiled kernel, and the body that identical ones are recognised by.
struct Code {
  OwningOpRef<func::FuncOp> body;
  Schedule schedule;
  LLVM::LLVMFuncOp function;
};

class Outliner {
public:
  Outliner(func::FuncOp entry, const Target &target, bool histogram,
           Externals &externals)
      : entry(entry), target(target), histogram(histogram),
        externals(externals),
        slots(createStackArray(entry.front(),
                               Builder(entry.getContext()).getI64Type(), 1)) {}

  void outline(linalg::GenericOp kernel);

private:
  const Code &getCode(Extractor &extracted);

  func::FuncOp entry;
  const Target &target;
  bool histogram;
  Externals &externals;
  /// The arguments of one launch after another.
  Value slots;
  std::unordered_multimap<size_t, Code> codes;
};
} // namespace

Value Extractor::capture(Value outer, Type type) {
  captures.push_back(outer);
  return function->front().addArgument(type, outer.getLoc());
}

/// The position of an element in the buffer's flat form, which this captures.
Value Extractor::emitOffset(Value memref, ValueRange indices) {
  auto type = cast<MemRefType>(memref.getType());
  Buffer &buffer = buffers[memref];
  if (!buffer.flat) {
    buffer.flat =
        capture(emitPointer(host, memref),
                MemRefType::get(ShapedType::kDynamic, type.getElementType()));
    for (auto [dim, stride] : llvm::enumerate(type.getStridesAndOffset().first))
      if (ShapedType::isStatic(stride))
        buffer.strides.push_back(builder.getIndexAttr(stride));
      else
        buffer.strides.push_back(
            capture(memref::ExtractStridedMetadataOp::create(host, memref)
                        .getStrides()[dim],
                    builder.getIndexType()));
  }
  Expr offset(builder, arith::ConstantIndexOp::create(builder, 0));
  for (auto [index, stride] : llvm::zip_equal(indices, buffer.strides))
    if (!isZeroInteger(index))
      offset =
          offset + Expr(builder, index) *
                       Expr(builder, getValueOrCreateConstantIndexOp(
                                         builder, builder.getLoc(), stride));
  return offset;
}

void Extractor::flatten(memref::LoadOp load) {
  builder.setInsertionPoint(load);
  Value memref = load.getMemRef();
  Value offset = emitOffset(memref, load.getIndices());
  if (!load.getIndices().empty())
    if (auto lane = load.getIndices().back().getDefiningOp<arith::RemUIOp>();
        lane && mark::InTile::isOn(lane))
      load->setAttr(kPaddedAttrName, builder.getUnitAttr());
  load->setOperands({buffers[memref].flat, offset});
}

void Extractor::numberSites() {
  auto renumber = [&](uint64_t site) -> uint64_t {
    const auto *found = llvm::find(sites, site);
    if (found != sites.end())
      return found - sites.begin();
    sites.push_back(site);
    return sites.size() - 1;
  };
  function->walk([&](Operation *op) {
    if (auto tally = dyn_cast<TallyOp>(op))
      tally.setSite(renumber(tally.getSite()));
    else if (auto round = dyn_cast<RoundOp>(op); round && round.getSite())
      round.setSite(renumber(*round.getSite()));
  });
}

Extractor::Extractor(linalg::GenericOp kernel)
    : host(kernel.getLoc(), kernel),
      builder(kernel.getLoc(), kernel.getContext()) {
  SmallVector<int64_t> sizes = getDomain(kernel);
  for (auto [size, position] :
       llvm::zip_equal(sizes, getOutputPositions(kernel)))
    if (ShapedType::isDynamic(size))
      dynamicSizes.push_back(
          memref::DimOp::create(host, kernel.getOutputs().front(), position));
  sizes.append(2, 1);

  function = func::FuncOp::create(
      kernel.getLoc(), "point",
      builder.getFunctionType(
          SmallVector<Type>(sizes.size(), builder.getIndexType()), {}));
  (*function)->setAttr(kSizesAttrName, builder.getDenseI64ArrayAttr(sizes));
  if (Attribute lanes = kernel->getAttr(kLanesAttrName))
    (*function)->setAttr(kLanesAttrName, lanes);
  Block *body = function->addEntryBlock();
  SmallVector<Value> indices(body->getArguments().drop_back(2));
  builder.setInsertionPointToStart(body);

  IRMapping mapping;
  llvm::SetVector<Value> used;
  getUsedValuesDefinedAbove(kernel.getRegion(), kernel.getRegion(), used);
  for (Value value : used)
    if (matchPattern(value, m_Constant()))
      builder.clone(*value.getDefiningOp(), mapping);
    else if (!isa<MemRefType>(value.getType()))
      mapping.map(value, capture(value, value.getType()));
  for (Operation &op : kernel.getBody()->without_terminator())
    if (auto index = dyn_cast<linalg::IndexOp>(op))
      mapping.map(index.getResult(), indices[index.getDim()]);
    else
      builder.clone(op, mapping);

  for (auto [output, map, value] :
       llvm::zip_equal(kernel.getOutputs(), kernel.getIndexingMapsArray(),
                       kernel.getBody()->back().getOperands())) {
    Value offset =
        emitOffset(output, *affine::expandAffineMap(builder, kernel.getLoc(),
                                                    map, indices));
    memref::StoreOp::create(builder, mapping.lookup(value),
                            buffers[output].flat, offset);
  }
  func::ReturnOp::create(builder);
  function->walk([&](memref::LoadOp load) { flatten(load); });
  eraseDeadCode(*function);
  numberSites();
  function->setType(builder.getFunctionType(body->getArgumentTypes(), {}));
}

const Code &Outliner::getCode(Extractor &extracted) {
  func::FuncOp body = *extracted.function;
  llvm::hash_code hash(0);
  body.walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  for (auto &[key, code] : llvm::make_range(codes.equal_range(hash)))
    if (OperationEquivalence::isEquivalentTo(
            *code.body, body, OperationEquivalence::IgnoreLocations))
      return code;

  OwningOpRef<func::FuncOp> expanded = body.clone();
  expandMath(*expanded, externals);
  ArrayRef<int64_t> sizes =
      body->getAttrOfType<DenseI64ArrayAttr>(kSizesAttrName);
  std::optional<LaneChoice> lanes;
  if (auto fields = body->getAttrOfType<DenseI64ArrayAttr>(kLanesAttrName))
    lanes = LaneChoice{static_cast<unsigned>(fields[0]),
                       static_cast<int>(fields[1]), fields[2] != 0};
  Block &block = expanded->front();
  Slopes slopes(block, sizes.size(),
                block.getArguments().take_front(sizes.size()));
  Schedule schedule = makeSchedule(block, slopes, sizes, lanes, target);
  LLVM::LLVMFuncOp function = emitKernelFunction(
      {block, static_cast<unsigned>(extracted.sites.size()), slopes, schedule},
      "kernel" + std::to_string(codes.size()), histogram, externals);
  return codes
      .emplace(hash, Code{std::move(extracted.function), schedule, function})
      ->second;
}

void Outliner::outline(linalg::GenericOp kernel) {
  if (llvm::is_contained(getDomain(kernel), 0))
    return kernel.erase();
  Extractor extracted(kernel);
  const Code &code = getCode(extracted);
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 64);
  };
  SmallVector<Value> arguments = extracted.captures;
  llvm::append_range(arguments, llvm::map_range(extracted.sites, constant));
  llvm::append_range(arguments, extracted.dynamicSizes);
  for (auto [slot, argument] : llvm::enumerate(arguments))
    storeSlot(builder, slots, slot, argument);
  auto capacity = slots.getDefiningOp()
                      ->getOperand(0)
                      .getDefiningOp<arith::ConstantIntOp>();
  if (capacity.value() < std::ssize(arguments))
    capacity.setValueAttr(builder.getI64IntegerAttr(arguments.size()));

  Value tiles = arith::ConstantIndexOp::create(builder, 1);
  for (Value count :
       emitTileCounts(builder, code.schedule, extracted.dynamicSizes))
    tiles = builder.createOrFold<arith::MulIOp>(tiles, count);
  Value error = externals.call(
      builder, "fmtLaunch", getPointerType(builder),
      {entry.getArgument(0), LLVM::AddressOfOp::create(builder, code.function),
       slots, toStorage(builder, tiles), constant(code.schedule.cost)});
  emitStopOnError(builder, error);
  kernel.erase();
}

void fmt::outlineKernels(func::FuncOp entry, const Target &target,
                         bool histogram, Externals &externals) {
  Outliner outliner(entry, target, histogram, externals);
  for (linalg::GenericOp kernel : collectKernels(entry))
    outliner.outline(kernel);
}
