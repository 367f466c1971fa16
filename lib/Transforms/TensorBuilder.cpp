//===- TensorBuilder.cpp - Whole-tensor ops of emulation ------------------===//

#include "TensorBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = TensorBuilder::Values;
using Sizes = TensorBuilder::Sizes;

static int64_t getRank(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getRank();
}

Sizes TensorBuilder::getSizes(Value tensor) {
  return tensor::getMixedSizes(rounder, rounder.getLoc(), tensor);
}

Expr TensorBuilder::getIndex(OpFoldResult index) {
  return {rounder,
          getValueOrCreateConstantIndexOp(rounder, rounder.getLoc(), index)};
}

Expr TensorBuilder::extract(Value tensor, ValueRange indices) {
  auto element = create<tensor::ExtractOp>(tensor, indices);
  mark::InBounds::set(element);
  return {rounder, element};
}

Values TensorBuilder::getPoint(size_t rank) {
  return llvm::map_to_vector(llvm::seq(rank), [&](size_t dim) -> Value {
    return linalg::IndexOp::create(rounder, dim);
  });
}

Values TensorBuilder::buildGeneric(ArrayRef<Operand> inputs, ValueRange outputs,
                                   ArrayRef<int64_t> reduced, size_t numLoops,
                                   Body body) {
  AffineMap all = rounder.getMultiDimIdentityMap(numLoops);
  Values tensors;
  SmallVector<AffineMap> maps;
  for (const Operand &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(all.dropResults(input.droppedLoops));
  }
  maps.append(outputs.size(), all.dropResults(reduced));
  SmallVector<utils::IteratorType> iterators(numLoops,
                                             utils::IteratorType::parallel);
  for (int64_t dim : reduced)
    iterators[dim] = utils::IteratorType::reduction;
  // The callback is handed this same builder.
  auto fillBody = [&](OpBuilder &, Location, ValueRange arguments) {
    linalg::YieldOp::create(
        rounder, body(llvm::map_to_vector(arguments, [&](Value argument) {
          return Expr(rounder, argument);
        })));
  };
  return create<linalg::GenericOp>(outputs.getTypes(), tensors, outputs, maps,
                                   iterators, fillBody)
      .getResults();
}

Values TensorBuilder::map(ArrayRef<Operand> inputs, const Sizes &sizes,
                          TypeRange types, Body body) {
  Values outputs = llvm::map_to_vector(types, [&](Type type) -> Value {
    return tensor::EmptyOp::create(rounder, sizes, type);
  });
  return buildGeneric(inputs, outputs, {}, sizes.size(), body);
}

Value TensorBuilder::fill(const Sizes &sizes, Type type, Expr::Operand number) {
  return map({}, sizes, type,
             [&](ArrayRef<Expr> x) -> Values { return {x[0].like(number)}; })
      .front();
}

Value TensorBuilder::reduce(Value tensor, ArrayRef<int64_t> dims, Type type,
                            Expr::Operand initial,
                            function_ref<Expr(Expr, Expr)> step) {
  Sizes sizes = getSizes(tensor), kept;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!llvm::is_contained(dims, static_cast<int64_t>(dim)))
      kept.push_back(size);
  return buildGeneric(
             Operand{tensor}, fill(kept, type, initial), dims, sizes.size(),
             [&](ArrayRef<Expr> x) -> Values { return {step(x[0], x[1])}; })
      .front();
}

Value TensorBuilder::findLargest(Value tensor, ArrayRef<int64_t> dims) {
  Type bits = rounder.getIntegerType(
      getElementTypeOrSelf(tensor).getIntOrFloatBitWidth());
  return reduce(tensor, dims, bits, 0, [&](Expr x, Expr largest) {
    return largest.apply<arith::MaxSIOp>(
        x.getElementType() == bits ? x : x.apply<math::AbsFOp>().toBits());
  });
}

Value TensorBuilder::findLargest(Value tensor) {
  return findLargest(tensor, llvm::to_vector(llvm::seq(getRank(tensor))));
}

/// Groups `dim` with the next, among `rank` dimensions.
static SmallVector<ReassociationIndices> pairUp(int64_t rank, int64_t dim) {
  SmallVector<ReassociationIndices> groups(rank - 1);
  for (int64_t index = 0; index < rank; ++index)
    groups[index > dim ? index - 1 : index].push_back(index);
  return groups;
}

Value TensorBuilder::split(Value tensor, int64_t dim, int64_t inner) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  if (!type.isDynamicDim(dim))
    shape[dim] /= inner;
  shape.insert(shape.begin() + dim + 1, inner);
  return create<tensor::ExpandShapeOp>(type.clone(shape), tensor,
                                       pairUp(type.getRank() + 1, dim));
}

Value TensorBuilder::join(Value tensor, int64_t dim) {
  return create<tensor::CollapseShapeOp>(tensor, pairUp(getRank(tensor), dim));
}

Value TensorBuilder::transpose(Value tensor, ArrayRef<int64_t> permutation) {
  if (isIdentityPermutation(permutation))
    return tensor;
  Value empty = tensor::EmptyOp::create(
      rounder, applyPermutation(getSizes(tensor), permutation),
      getElementTypeOrSelf(tensor));
  return create<linalg::TransposeOp>(tensor, empty, permutation)->getResult(0);
}
