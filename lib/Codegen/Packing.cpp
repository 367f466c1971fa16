//===- Packing.cpp - Operands in the order in which loops read them -------===//
//
// A packed operand is cut into panels as wide as a tile. Each panel has the
// operand's other dimensions, and then the lanes, so a loop reads whole vectors
// from consecutive addresses.
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"
#include "Schedule.h"
#include "Steps.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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
    if (found || !index.getDefiningOp<linalg::IndexOp>())
      return std::nullopt;
    found = position;
  }
  return found;
}

static SmallVector<Access> collectAccesses(linalg::GenericOp kernel,
                                           const Slopes &slopes) {
  unsigned rank = kernel.getNumLoops();
  SmallVector<Access> accesses;
  kernel.walk([&](tensor::ExtractOp read) {
    ArrayRef<int64_t> shape = read.getTensor().getType().getShape();
    Access access{
        read, slopes.getPosition(read.getIndices(), shape), false, {}};
    for (unsigned dim = 0; dim < rank; ++dim)
      access.isPackable.push_back(getTrips(read) > 1 &&
                                  findLaneIndex(read, dim, slopes));
    accesses.push_back(access);
  });
  for (OpOperand &output : kernel.getDpsInitsMutable()) {
    // Only whether a store is contiguous matters here.
    Slopes::PerDim position(rank, Slopes::kVarying);
    AffineMap map = kernel.getMatchingIndexingMap(&output);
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
static linalg::GenericOp createPanels(ImplicitLocOpBuilder &builder,
                                      Value source, unsigned lanePosition,
                                      int64_t width) {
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
  double reuse = getReuse(access, sizes);
  if (access.slopes[laneDim] != 1)
    return reuse > 1;
  // Rows that are far apart evict each other from the cache.
  return reuse >= kMinReuse && getTrips(access.op) >= kMinTrips &&
         (ShapedType::isDynamic(sizes[laneDim]) || sizes[laneDim] > 2 * width);
}

static void pack(linalg::GenericOp kernel, const Target &target) {
  SmallVector<int64_t> sizes = getDomain(kernel);
  if (sizes.empty() || !hasLoops(kernel))
    return;
  Slopes slopes(*kernel.getBody(), sizes.size());
  SmallVector<Access> accesses = collectAccesses(kernel, slopes);
  LaneChoice lanes = chooseLanes(*kernel.getBody(), sizes, accesses, target);
  int64_t width = int64_t{lanes.vectors} * target.lanes;

  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  llvm::MapVector<std::pair<Value, unsigned>, linalg::GenericOp> packed;
  for (const Access &access : accesses) {
    if (!paysToPack(access, sizes, lanes.dim, width))
      continue;
    auto read = cast<tensor::ExtractOp>(access.op);
    unsigned position = *findLaneIndex(read, lanes.dim, slopes);
    linalg::GenericOp &panels = packed[{read.getTensor(), position}];
    if (!panels)
      panels = createPanels(builder, read.getTensor(), position, width);
    readFromPanels(read, position, panels.getResult(0), width);
  }
  for (auto &[operand, panels] : packed)
    sinkProducers(panels);
  if (!packed.empty())
    kernel->setAttr(kLanesAttrName,
                    builder.getDenseI64ArrayAttr(
                        {lanes.dim, lanes.vectors, lanes.isOutermost}));
}

void fmt::packOperands(func::FuncOp entry, const Target &target) {
  // Packing erases only kernels without loops.
  for (linalg::GenericOp kernel :
       llvm::filter_to_vector(collectKernels(entry), hasLoops))
    pack(kernel, target);
  eraseDeadCode(entry);
}
