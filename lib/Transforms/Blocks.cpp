//===- Blocks.cpp - Rounds to block formats -------------------------------===//

#include "Blocks.h"

#include "BlockArithmetic.h"
#include "ModelOps.h"
#include "Proxies.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

std::optional<int64_t> fmt::getBlockDim(OpClass opClass, OpOperand &input) {
  auto op = dyn_cast<linalg::LinalgOp>(input.getOwner());
  if (!op || opClass != OpClass::Contraction)
    return std::nullopt;
  // Of several reduced dimensions, the last that both factors run along wins,
  // such as the channels of a convolution.
  std::optional<int64_t> best;
  std::pair<int64_t, bool> bestRank;
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  for (unsigned dim : reduced) {
    auto findIn = [&](OpOperand *operand) {
      return op.getMatchingIndexingMap(operand).getResultPosition(
          getAffineDimExpr(dim, op.getContext()));
    };
    std::optional<unsigned> position = findIn(&input);
    if (!position)
      continue;
    std::pair<int64_t, bool> rank(
        llvm::count_if(op.getDpsInputOperands(), findIn),
        op.getShape(&input)[*position] != 1);
    if (rank >= bestRank)
      std::tie(best, bestRank) = std::pair(*position, rank);
  }
  return best;
}

bool fmt::canSplit(const BlockFormat &format) {
  return !format.flatten && !format.steps.contains("value");
}

static Format nameAsPart(Format part, const BlockFormat &whole,
                         const Twine &suffix) {
  part.name = (whole.name + suffix).str();
  return part;
}

FormatAttr BlockJob::getPart(Format part, const Twine &suffix,
                             bool saturates) const {
  if (saturates)
    part.spec.overflow = Overflow::Saturate;
  return tensors.rounder.getAttr(nameAsPart(std::move(part), format, suffix));
}

static RankedTensorType getType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// The dimension that the rows of a tile are counted along, if there is one.
static std::optional<int64_t> getDimAcross(int64_t rank, int64_t dim) {
  if (rank < 2)
    return std::nullopt;
  return dim == rank - 1 ? rank - 2 : rank - 1;
}

//===----------------------------------------------------------------------===//
// The Hadamard transform
//===----------------------------------------------------------------------===//

static LogicalResult checkWholeRuns(TensorBuilder &tensors, Value tensor,
                                    const BlockFormat &format, int64_t dim) {
  RankedTensorType type = getType(tensor);
  int64_t size = std::ssize(format.hadamard);
  std::string message = llvm::formatv(
      "the Hadamard transform of '{0}' needs a multiple of {1} values, which "
      "in a weight's gradient are the tokens; pad them",
      format.name, size);
  int64_t length = type.getRank() == 0 ? 1 : type.getDimSize(dim);
  if (ShapedType::isStatic(length))
    return length % size == 0 ? success()
                              : tensors.rounder.emitError()
                                    << message << ", as there are " << length;
  Expr rest = tensors.getIndex(tensors.getSizes(tensor)[dim]) & (size - 1);
  cf::AssertOp::create(tensors.rounder, rest.eq(0), message);
  return success();
}

/// Multiplies each run along `dim` by the signs, and by the orthonormal matrix.
static Value multiplyByHadamard(TensorBuilder &tensors, Value tensor,
                                StringRef signs, int64_t dim) {
  SiteBuilder &rounder = tensors.rounder;
  Type element = getElementTypeOrSelf(tensor);
  int64_t size = std::ssize(signs);
  SmallVector<Attribute> entries;
  for (auto [row, sign] : llvm::enumerate(signs))
    for (uint64_t column : llvm::seq(signs.size())) {
      bool isNegative = (llvm::popcount(row & column) + (sign == '-')) % 2;
      entries.push_back(rounder.getFloatAttr(element, (isNegative ? -1 : 1) /
                                                          std::sqrt(size)));
    }
  Value matrix = tensors.create<arith::ConstantOp>(DenseElementsAttr::get(
      RankedTensorType::get({size, size}, element), entries));

  Value runs = tensors.split(tensor, dim, size);
  int64_t rank = getType(runs).getRank();
  AffineMap all = rounder.getMultiDimIdentityMap(rank + 1);
  AffineMap result = all.dropResult(rank);
  AffineExpr summed = all.getResult(rank);
  SmallVector<AffineMap> maps = {
      result.dropResult(dim + 1).insertResult(summed, dim + 1),
      AffineMap::get(rank + 1, 0, {summed, all.getResult(dim + 1)},
                     rounder.getContext()),
      result};
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.push_back(utils::IteratorType::reduction);
  Value zeros = tensors.fill(tensors.getSizes(runs), element, 0);
  auto product = tensors.create<linalg::GenericOp>(
      zeros.getType(), ValueRange{runs, matrix}, zeros, maps, iterators,
      [](OpBuilder &builder, Location loc, ValueRange x) {
        linalg::YieldOp::create(
            builder, loc,
            Value(math::FmaOp::create(builder, loc, x[0], x[1], x[2])));
      });
  return tensors.join(product.getResult(0), dim);
}

static Value applyHadamard(TensorBuilder &tensors, Value tensor,
                           const BlockFormat &format, int64_t dim) {
  SiteBuilder &rounder = tensors.rounder;
  auto round = [&](Value value) {
    if (!format.hadamardFormat)
      return value;
    Format part = nameAsPart(*format.hadamardFormat, format, ".hadamard");
    return rounder.convert(
        rounder.emit<QuantizeOp>(rounder.getAttr(part), "hadamard", value),
        getElementTypeOrSelf(value));
  };
  return round(
      multiplyByHadamard(tensors, round(tensor), format.hadamard, dim));
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static SmallVector<int64_t> getExtents(const BlockFormat &format, int64_t rank,
                                       int64_t dim) {
  if (format.block == BlockFormat::kWholeTensor || rank == 0)
    return SmallVector<int64_t>(rank, Tiling::kAll);
  SmallVector<int64_t> extents(rank, 1);
  extents[dim] =
      format.block == BlockFormat::kWholeRow ? Tiling::kAll : format.block;
  if (std::optional<int64_t> across = getDimAcross(rank, dim))
    extents[*across] = format.rows;
  return extents;
}

static Blocks roundTiles(TensorBuilder &tensors, Value tensor,
                         const BlockFormat &format, const BlockRequest &request,
                         int64_t dim) {
  int64_t rank = getType(tensor).getRank();
  Tiling tiling(tensors, tensor, getExtents(format, rank, dim));
  BlockJob job{tensors, tiling, format, request, dim};
  RoundedBlocks rounded =
      format.steps.empty() ? applyScaleRule(job) : applySteps(job);
  if (!request.wantsElements)
    return {rounded.values};
  Scales scales;
  if (format.block == BlockFormat::kWholeTensor || rank == 0)
    scales.ofTensor.push_back(rounded.scales);
  else
    scales.ofBlocks = tiling.spread(rounded.scales, dim);
  if (rounded.tensorScale)
    scales.ofTensor.push_back(rounded.tensorScale);
  return {rounded.values, scales};
}

/// Rounds all rows along `dim` as one.
static Value roundFlattened(TensorBuilder &tensors, Value tensor,
                            const BlockFormat &format,
                            const BlockRequest &request, int64_t dim) {
  auto order = llvm::to_vector(llvm::seq(getType(tensor).getRank()));
  SmallVector<ReassociationIndices> all{{order.begin(), order.end()}};
  std::rotate(order.begin() + dim, order.begin() + dim + 1, order.end());
  Value rows = tensors.transpose(tensor, order);
  Value flat = tensors.create<tensor::CollapseShapeOp>(rows, all);
  flat = roundTiles(tensors, flat, format, request, 0).values;
  TensorBuilder::Sizes sizes = tensors.getSizes(tensor);
  auto read = [&](ArrayRef<Expr>) -> TensorBuilder::Values {
    TensorBuilder::Values point = tensors.getPoint(sizes.size());
    Expr position(tensors.rounder, point[order.front()]);
    for (int64_t each : llvm::drop_begin(order))
      position = position * tensors.getIndex(sizes[each]) +
                 Expr(tensors.rounder, point[each]);
    return {tensors.extract(flat, Value(position))};
  };
  return tensors.map({}, sizes, getElementTypeOrSelf(flat), read).front();
}

static Blocks roundAlong(TensorBuilder &tensors, Value tensor,
                         const BlockFormat &format, const BlockRequest &request,
                         int64_t dim) {
  RankedTensorType type = getType(tensor);
  if (format.flatten && type.getRank() > 1 &&
      (type.isDynamicDim(dim) || type.getDimSize(dim) % format.block != 0))
    return {roundFlattened(tensors, tensor, format, request, dim)};
  return roundTiles(tensors, tensor, format, request, dim);
}

static FailureOr<Blocks> roundTensor(TensorBuilder &tensors, Value tensor,
                                     const BlockFormat &format,
                                     const BlockRequest &request) {
  int64_t rank = getType(tensor).getRank();
  int64_t dim = request.dim.value_or(std::max<int64_t>(rank - 1, 0));
  if (std::optional<int64_t> across = getDimAcross(rank, dim);
      across && format.requantize) {
    BlockRequest first = request;
    first.wantsElements = false;
    tensor = roundAlong(tensors, tensor, format, first, *across).values;
  }
  if (!format.hadamard.empty()) {
    if (failed(checkWholeRuns(tensors, tensor, format, dim)))
      return failure();
    tensor = applyHadamard(tensors, tensor, format, dim);
  }
  return roundAlong(tensors, tensor, format, request, dim);
}

FailureOr<Blocks> fmt::formBlocks(SiteBuilder &rounder, Value value,
                                  const BlockFormat &format,
                                  const BlockRequest &request) {
  if (isa<VectorType, UnrankedTensorType>(value.getType()))
    return rounder.emitError()
           << "the block format '" << format.name
           << "' needs a ranked tensor or a scalar, but got "
           << value.getType();
  // Infinite and NaN constants stay as they are.
  if (Sources(value).areNonFiniteConstants())
    return Blocks{value};

  if (!request.wantsElements)
    rounder.checkFits(format, value.getType());
  if (format.history && !request.exchangeAmax)
    rounder.warnOfNoHistory(format);
  bool isWide =
      format.steps.empty() && getCarrier(getElementTypeOrSelf(value)).isF64();
  value = rounder.convert(value,
                          isWide ? rounder.getF64Type() : rounder.getF32Type());
  TensorBuilder tensors(rounder);
  if (isa<RankedTensorType>(value.getType()))
    return roundTensor(tensors, value, format, request);

  BlockRequest ofValues = request;
  ofValues.wantsElements = false;
  FailureOr<Blocks> blocks =
      roundTensor(tensors,
                  tensors.create<tensor::FromElementsOp>(
                      RankedTensorType::get({}, value.getType()), value),
                  format, ofValues);
  if (failed(blocks))
    return failure();
  return Blocks{
      tensors.create<tensor::ExtractOp>(blocks->values, ValueRange())};
}
