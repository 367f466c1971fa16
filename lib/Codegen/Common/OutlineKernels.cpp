//===- OutlineKernels.cpp - Kernels as shared functions -------------------===//
//
// Buffers, scalars and the numbers of sites become arguments, so the layers of
// a model share their code.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include <unordered_map>

namespace mlir::fmt {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Copies one kernel into a fmt.kernel_func, and collects what a launch passes.
class Extractor {
public:
  explicit Extractor(KernelOp kernel);
  explicit Extractor(scf::ForallOp loop);

  OwningOpRef<KernelFuncOp> function;
  SmallVector<Value> captures, dynamicSizes;
  SmallVector<int64_t> sites;

private:
  struct Buffer {
    Value flat;
    SmallVector<OpFoldResult> strides;
  };

  Value capture(Value outer, Type type);
  Value emitOffset(Value memref, ValueRange indices);
  IRMapping cloneBody(Block &original, ArrayRef<int64_t> domain);
  template <typename Access>
  void flatten(Access access);
  void numberSites();
  void finish();

  ImplicitLocOpBuilder host, builder;
  DenseMap<Value, Buffer> buffers;
};

class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  template <typename Op>
  void outline(Op op, ArrayRef<int64_t> domain);

private:
  /// Adds `function` to the module, unless an identical one is there.
  KernelFuncOp share(OwningOpRef<KernelFuncOp> function);

  SymbolTable symbols;
  std::unordered_multimap<size_t, KernelFuncOp> functions;
};
} // namespace

Value Extractor::capture(Value outer, Type type) {
  captures.push_back(outer);
  return function->getBody()->addArgument(type, outer.getLoc());
}

/// The position of an element in the buffer's flat form, which this captures.
Value Extractor::emitOffset(Value memref, ValueRange indices) {
  auto type = cast<MemRefType>(memref.getType());
  Buffer &buffer = buffers[memref];
  if (!buffer.flat) {
    buffer.flat = capture(
        memref, MemRefType::get(ShapedType::kDynamic, type.getElementType()));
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

template <typename Access>
void Extractor::flatten(Access access) {
  builder.setInsertionPoint(access);
  Value memref = access.getMemref();
  Value offset = emitOffset(memref, access.getIndices());
  access.getMemrefMutable().set(buffers[memref].flat);
  access.getIndicesMutable().assign(offset);
}

void Extractor::numberSites() {
  auto renumber = [&](int64_t site) -> uint64_t {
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

/// Creates the function, and leaves the builder at the end of its body.
IRMapping Extractor::cloneBody(Block &original, ArrayRef<int64_t> domain) {
  function = KernelFuncOp::create(builder, "kernel", domain, /*num_sites=*/0,
                                  /*lanes=*/nullptr);
  Block *body = &function->getRegion().emplaceBlock();
  builder.setInsertionPointToStart(body);
  IRMapping mapping;
  for (Value index : original.getArguments())
    mapping.map(index, body->addArgument(index.getType(), index.getLoc()));

  llvm::SetVector<Value> used;
  getUsedValuesDefinedAbove(*original.getParent(), *original.getParent(), used);
  for (Value value : used)
    if (matchPattern(value, m_Constant()))
      builder.clone(*value.getDefiningOp(), mapping);
    else if (!isa<MemRefType>(value.getType()))
      mapping.map(value, capture(value, value.getType()));
  for (Operation &op : original.without_terminator())
    builder.clone(op, mapping);
  return mapping;
}

void Extractor::finish() {
  YieldOp::create(builder);
  function->walk([&](memref::LoadOp load) { flatten(load); });
  eraseDeadCode(*function);
  numberSites();
  function->setNumSites(sites.size());
}

Extractor::Extractor(KernelOp kernel)
    : host(kernel.getLoc(), kernel),
      builder(kernel.getLoc(), kernel.getContext()) {
  SmallVector<int64_t> sizes = kernel.getDomain();
  for (auto [size, position] :
       llvm::zip_equal(sizes, kernel.getOutputPositions()))
    if (ShapedType::isDynamic(size))
      dynamicSizes.push_back(
          memref::DimOp::create(host, kernel.getOutputs().front(), position));
  IRMapping mapping = cloneBody(*kernel.getBody(), sizes);
  function->setLanesAttr(kernel.getLanesAttr());

  SmallVector<Value> indices(
      function->getBody()->getArguments().take_front(sizes.size()));
  for (auto [output, map, value] :
       llvm::zip_equal(kernel.getOutputs(),
                       kernel.getMaps().getAsValueRange<AffineMapAttr>(),
                       kernel.getBody()->back().getOperands())) {
    Value offset =
        emitOffset(output, *affine::expandAffineMap(builder, kernel.getLoc(),
                                                    map, indices));
    memref::StoreOp::create(builder, mapping.lookup(value),
                            buffers[output].flat, offset);
  }
  finish();
}

Extractor::Extractor(scf::ForallOp loop)
    : dynamicSizes(loop.getDynamicUpperBound()), host(loop.getLoc(), loop),
      builder(loop.getLoc(), loop.getContext()) {
  cloneBody(*loop.getBody(), loop.getStaticUpperBound());
  function->setInPlace(true);
  {
    OpBuilder::InsertionGuard guard(builder);
    function->walk([&](memref::StoreOp store) { flatten(store); });
    function->walk([&](memref::AtomicRMWOp update) { flatten(update); });
  }
  finish();
}

/// Whether two functions differ only in their names and locations.
static bool areIdentical(KernelFuncOp a, KernelFuncOp b) {
  return a.getDomain() == b.getDomain() &&
         a.getLanesAttr() == b.getLanesAttr() &&
         a.getInPlace() == b.getInPlace() &&
         OperationEquivalence::isRegionEquivalentTo(
             &a.getRegion(), &b.getRegion(),
             OperationEquivalence::IgnoreLocations);
}

KernelFuncOp Outliner::share(OwningOpRef<KernelFuncOp> function) {
  llvm::hash_code hash(0);
  function->walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  for (auto [key, known] : llvm::make_range(functions.equal_range(hash)))
    if (areIdentical(known, *function))
      return known;
  function->setSymName("kernel" + std::to_string(functions.size()));
  symbols.insert(*function);
  return functions.emplace(hash, function.release())->second;
}

template <typename Op>
void Outliner::outline(Op op, ArrayRef<int64_t> domain) {
  if (llvm::none_of(domain, [](int64_t size) {
        return size <= 0 && ShapedType::isStatic(size);
      })) {
    Extractor extracted(op);
    OpBuilder builder(op);
    LaunchOp::create(
        builder, op.getLoc(), share(std::move(extracted.function)).getSymName(),
        extracted.captures, extracted.dynamicSizes, extracted.sites);
  }
  op.erase();
}

static LogicalResult verifyUsesBuffers(Operation *kernel) {
  auto usesOther = [](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), [](Type type) {
      auto buffer = dyn_cast<MemRefType>(type);
      return buffer ? !buffer.isStrided() : isa<TensorType>(type);
    });
  };
  if (!anyOp(kernel, usesOther))
    return success();
  return emitError(kernel->getLoc())
         << "only a kernel on strided buffers can be "
            "outlined; run --fmt-bufferize first";
}

namespace {
struct OutlineKernelsPass
    : fmt::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    Outliner outliner(getOperation());
    for (KernelOp kernel : collectKernels(getOperation())) {
      if (failed(verifyUsesBuffers(kernel)))
        return signalPassFailure();
      outliner.outline(kernel, kernel.getDomain());
    }
    auto outlineLoop = [&](scf::ForallOp loop) -> WalkResult {
      if (!loop.isNormalized() || loop.getNumResults() != 0 ||
          !llvm::all_of(loop.getBody()->without_terminator(),
                        [](Operation &op) { return isScalarCode(&op); }))
        return success();
      if (failed(verifyUsesBuffers(loop)))
        return failure();
      outliner.outline(loop, loop.getStaticUpperBound());
      return success();
    };
    if (getOperation().walk(outlineLoop).wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
