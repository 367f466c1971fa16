//===- Tiling.cpp - A tensor, cut into blocks -----------------------------===//

#include "Tiling.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = Tiling::Values;
using Sizes = TensorBuilder::Sizes;

Tiling::Tiling(TensorBuilder &tensors, Value tensor, ArrayRef<int64_t> extents)
    : tensors(tensors), tensor(tensor),
      shape(cast<RankedTensorType>(tensor.getType()).getShape()),
      extents(extents) {
  int64_t position = 0;
  for (auto [extent, size] : llvm::zip_equal(extents, shape)) {
    position += extent > 1;
    if (extent != 1)
      innerDims.push_back(position);
    ++position;
    if (extent > 1)
      isWhole &= ShapedType::isStaticShape(shape) && size % extent == 0;
  }
}

Value Tiling::split(Value whole) {
  for (int64_t dim : llvm::reverse(llvm::seq(std::ssize(shape))))
    if (extents[dim] > 1)
      whole = tensors.split(whole, dim, extents[dim]);
  return whole;
}

Sizes Tiling::getNumBlocks() {
  SiteBuilder &rounder = tensors.rounder;
  Sizes counts;
  for (auto [extent, size] :
       llvm::zip_equal(extents, tensors.getSizes(tensor))) {
    if (extent == 1)
      counts.push_back(size);
    else if (extent != kAll)
      counts.push_back(getAsOpFoldResult(rounder.createOrFold<arith::DivUIOp>(
          rounder.createOrFold<arith::AddIOp>(
              tensors.getIndex(size),
              tensors.getIndex(rounder.getIndexAttr(extent - 1))),
          tensors.getIndex(rounder.getIndexAttr(extent)))));
  }
  return counts;
}

Value Tiling::gather() {
  Sizes whole = tensors.getSizes(tensor), counts = getNumBlocks(), sizes;
  const OpFoldResult *count = counts.begin();
  for (auto [extent, size] : llvm::zip_equal(extents, whole)) {
    sizes.push_back(extent == kAll ? size : *count++);
    if (extent > 1)
      sizes.push_back(tensors.rounder.getIndexAttr(extent));
  }
  auto read = [&](ArrayRef<Expr>) -> Values {
    Values point = tensors.getPoint(sizes.size()), indices;
    const Value *next = point.begin();
    for (auto [extent, size] : llvm::zip_equal(extents, whole)) {
      Expr index(tensors.rounder, *next++);
      if (extent > 1)
        index = (index * extent + Expr(tensors.rounder, *next++))
                    .apply<arith::MinSIOp>(tensors.getIndex(size) - 1);
      indices.push_back(index);
    }
    return {tensors.extract(tensor, indices)};
  };
  return tensors.map({}, sizes, getElementTypeOrSelf(tensor), read).front();
}

Value Tiling::getBlocks() {
  if (!blocks)
    blocks = isWhole ? split(tensor) : gather();
  return blocks;
}

std::optional<int64_t> Tiling::getUniformSize(int64_t dim) const {
  if (ShapedType::isDynamic(shape[dim]))
    return std::nullopt;
  if (extents[dim] == kAll)
    return shape[dim];
  return shape[dim] % extents[dim] ? std::nullopt : std::optional(extents[dim]);
}

Value Tiling::findSizes(int64_t dim) {
  SiteBuilder &rounder = tensors.rounder;
  Expr length = tensors.getIndex(tensors.getSizes(tensor)[dim]);
  auto measure = [&](ArrayRef<Expr>) -> Values {
    Expr size = length;
    if (extents[dim] != kAll) {
      Expr block(rounder, linalg::IndexOp::create(rounder, dim));
      size =
          (length - block * extents[dim]).apply<arith::MinSIOp>(extents[dim]);
    }
    return {size.cast<arith::IndexCastOp>(rounder.getI64Type())
                .cast<arith::SIToFPOp>(rounder.getF32Type())};
  };
  return tensors.map({}, getNumBlocks(), rounder.getF32Type(), measure).front();
}

Values Tiling::findBlock(ValueRange point, std::optional<int64_t> blockDim) {
  Values indices;
  for (auto [dim, extent, index] : llvm::enumerate(extents, point)) {
    if (extent == 1 ||
        (extent != kAll && blockDim == static_cast<int64_t>(dim)))
      indices.push_back(index);
    else if (extent != kAll)
      indices.push_back(
          Expr(tensors.rounder, index).apply<arith::DivUIOp>(extent));
  }
  return indices;
}

Value Tiling::map(ValueRange perElement, ValueRange perBlock,
                  ValueRange perTensor, Type type,
                  function_ref<Value(ArrayRef<Expr>)> body) {
  Sizes sizes = tensors.getSizes(isWhole ? getBlocks() : tensor);
  SmallVector<TensorBuilder::Operand> inputs;
  for (Value each : perElement)
    inputs.push_back({!isWhole ? each : each == tensor ? blocks : split(each)});
  for (Value each : isWhole ? perBlock : ValueRange())
    inputs.push_back({each, innerDims});
  for (Value each : perTensor)
    inputs.push_back(
        {each, llvm::to_vector(llvm::seq<int64_t>(std::ssize(sizes)))});

  auto compute = [&](ArrayRef<Expr> given) -> Values {
    if (isWhole)
      return {body(given)};
    Values block = findBlock(tensors.getPoint(sizes.size()));
    SmallVector<Expr> x(given.take_front(perElement.size()));
    for (Value each : perBlock)
      x.push_back(tensors.extract(each, block));
    llvm::append_range(x, given.drop_front(perElement.size()));
    return {body(x)};
  };
  Value result = tensors.map(inputs, sizes, type, compute).front();
  for (auto [dim, extent] : llvm::enumerate(extents))
    if (isWhole && extent > 1)
      result = tensors.join(result, static_cast<int64_t>(dim));
  return result;
}

Value Tiling::spread(Value perBlock, int64_t dim) {
  if (extents[dim] != kAll &&
      llvm::count(extents, 1) + (extents[dim] != 1) == std::ssize(extents))
    return perBlock;
  Sizes sizes = tensors.getSizes(tensor);
  sizes[dim] = extents[dim] == kAll ? tensors.rounder.getIndexAttr(1)
                                    : getNumBlocks()[dim];
  auto read = [&](ArrayRef<Expr>) -> Values {
    return {tensors.extract(perBlock,
                            findBlock(tensors.getPoint(sizes.size()), dim))};
  };
  return tensors.map({}, sizes, getElementTypeOrSelf(perBlock), read).front();
}
