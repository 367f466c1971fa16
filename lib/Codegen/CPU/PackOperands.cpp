//===- PackOperands.cpp - Operands in the order in which loops read them --===//
//
// A packed operand is cut into panels as wide as a tile. Each panel has the
// operand's other dimensions, and then the lanes, so a loop reads whole vectors
// from consecutive addresses.
//
//===----------------------------------------------------------------------===//

#include "Schedule.h"
#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_CPUPACKOPERANDSPASS
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// The one index of `read` that changes along `dim`, if it is that dimension's
/// own index.
static std::optional<unsigned>
findLaneIndex(tensor::ExtractOp read, unsigned dim, const Slopes &slopes) {
  std::optional<unsigned> found;
  for (auto [position, index] : llvm::enumerate(read.getIndices())) {
    if (slopes.get(index, dim) == 0)
      continue;
    if (found || !getKernelDim(index))
      return std::nullopt;
    found = position;
  }
  return found;
}

/// Whether panels of `tensor` for `kernel` need to be made only once.
static bool canPrepare(Value tensor, KernelOp kernel) {
  return isPrepared(tensor) && isa<func::FuncOp>(kernel->getParentOp()) &&
         cast<ShapedType>(tensor.getType()).hasStaticShape();
}

static SmallVector<Access> collectAccesses(KernelOp kernel,
                                           const Slopes &slopes) {
  unsigned rank = kernel.getIndices().size();
  SmallVector<Access> accesses;
  kernel.walk([&](tensor::ExtractOp read) {
    ArrayRef<int64_t> shape = read.getTensor().getType().getShape();
    Access access{
        read, slopes.getPosition(read.getIndices(), shape), false, {}};
    for (unsigned dim = 0; dim < rank; ++dim)
      access.isPackable.push_back(getTrips(read) > 1 &&
                                  findLaneIndex(read, dim, slopes));
    access.isPrepared = canPrepare(read.getTensor(), kernel);
    accesses.push_back(access);
  });
  for (AffineMap map : kernel.getMaps().getAsValueRange<AffineMapAttr>()) {
    // Only whether a store is contiguous matters here.
    Slopes::PerDim position(rank, Slopes::kVarying);
    for (AffineExpr expr : llvm::reverse(map.getResults()))
      if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
        position[dim.getPosition()] = 1;
        break;
      }
    accesses.push_back({kernel, position, /*isStore=*/true, {}});
  }
  return accesses;
}

/// Creates the panels of `source`, whose lanes run along `lanePosition`.
static KernelOp createPanels(ImplicitLocOpBuilder &builder, Value source,
                             unsigned lanePosition, int64_t width) {
  Location loc = builder.getLoc();
  Type element = getElementTypeOrSelf(source);
  auto producer = source.getDefiningOp<DestinationStyleOpInterface>();
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(
      builder, loc,
      producer ? producer.getTiedOpOperand(cast<OpResult>(source))->get()
               : source);
  Value length =
      getValueOrCreateConstantIndexOp(builder, loc, sizes[lanePosition]);
  sizes.erase(sizes.begin() + lanePosition);
  sizes.insert(sizes.begin(),
               getAsOpFoldResult(builder.createOrFold<arith::CeilDivUIOp>(
                   length, arith::ConstantIndexOp::create(builder, width))));
  sizes.push_back(builder.getIndexAttr(width));

  auto readElement = [&](ValueRange point) -> Value {
    Expr lane =
        Expr(builder, point.front()) * width + Expr(builder, point.back());
    SmallVector<Value> indices(point.drop_front().drop_back());
    indices.insert(indices.begin() + lanePosition, lane);
    auto read = [&]() -> Value {
      auto extract = tensor::ExtractOp::create(builder, source, indices);
      mark::Once::set(extract);
      return extract;
    };
    if (getConstantIntValue(length).value_or(1) % width == 0)
      return read();
    Value zero =
        arith::ConstantOp::create(builder, builder.getZeroAttr(element));
    // Each callback is handed this same builder.
    return scf::IfOp::create(
               builder, lane < Expr(builder, length),
               [&](OpBuilder &, Location) {
                 scf::YieldOp::create(builder, read());
               },
               [&](OpBuilder &, Location) {
                 scf::YieldOp::create(builder, zero);
               })
        .getResult(0);
  };
  return createFillingKernel(builder, loc,
                             tensor::EmptyOp::create(builder, sizes, element),
                             readElement);
}

static void readFromPanels(tensor::ExtractOp read, unsigned lanePosition,
                           Value panels, int64_t width) {
  ImplicitLocOpBuilder builder(read.getLoc(), read);
  SmallVector<Value> indices(read.getIndices());
  Expr lane(builder, indices[lanePosition]);
  indices.erase(indices.begin() + lanePosition);
  indices.insert(indices.begin(), lane.apply<arith::DivUIOp>(width));
  indices.push_back(lane.apply<arith::RemUIOp>(width));
  for (Value index : {indices.front(), indices.back()})
    mark::InTile::set(index.getDefiningOp());
  read.getTensorMutable().set(panels);
  read.getIndicesMutable().assign(indices);
}

static bool paysToPack(const Access &access, ArrayRef<int64_t> sizes,
                       unsigned laneDim, int64_t width) {
  constexpr double kMinReuse = 48, kMinTrips = 16;
  if (access.isStore || !access.isPackable[laneDim])
    return false;
  if (access.isPrepared && getTrips(access.op) >= kMinTrips)
    return true;
  double reuse = getReuse(access, sizes);
  if (access.slopes[laneDim] != 1)
    return reuse > 1;
  // Rows that are far apart evict each other from the cache.
  return reuse >= kMinReuse && getTrips(access.op) >= kMinTrips &&
         (ShapedType::isDynamic(sizes[laneDim]) || sizes[laneDim] > 2 * width);
}

static void pack(KernelOp kernel, CpuTargetAttr target) {
  SmallVector<int64_t> sizes = kernel.getDomain();
  // The panels of a prepared kernel would have to be prepared too.
  if (sizes.empty() || kernel.getLanes() || mark::Prepared::isOn(kernel))
    return;
  Slopes slopes(*kernel.getBody(), kernel.getIndices());
  SmallVector<Access> accesses = collectAccesses(kernel, slopes);
  LaneChoice lanes = chooseLanes(*kernel.getBody(), sizes, accesses, target);
  int64_t width = int64_t{lanes.vectors} * target.getLanes();

  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  llvm::MapVector<std::pair<Value, unsigned>, KernelOp> packed;
  for (const Access &access : accesses) {
    if (!paysToPack(access, sizes, lanes.dim, width))
      continue;
    auto read = cast<tensor::ExtractOp>(access.op);
    unsigned position = *findLaneIndex(read, lanes.dim, slopes);
    KernelOp &panels = packed[{read.getTensor(), position}];
    if (!panels)
      panels = createPanels(builder, read.getTensor(), position, width);
    if (canPrepare(read.getTensor(), kernel))
      mark::Prepared::set(panels);
    readFromPanels(read, position, panels.getResult(0), width);
  }
  for (auto &[operand, panels] : packed)
    sinkProducers(panels);
  if (!packed.empty())
    kernel.setLanesAttr(LanesAttr::get(kernel.getContext(), lanes.dim,
                                       lanes.vectors, lanes.isOutermost));
}

namespace {
struct CpuPackOperandsPass
    : fmt::impl::CpuPackOperandsPassBase<CpuPackOperandsPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    FailureOr<CpuTargetAttr> target = getCpuTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      // Packing erases only kernels without loops.
      for (KernelOp kernel :
           llvm::filter_to_vector(collectKernels(function), hasLoops))
        pack(kernel, *target);
      eraseDeadCode(function);
    }
  }
};
} // namespace
