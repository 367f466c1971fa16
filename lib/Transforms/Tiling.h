//===- Tiling.h - A tensor, cut into blocks ---------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_TILING_H
#define FMT_MLIR_LIB_TRANSFORMS_TILING_H

#include "TensorBuilder.h"

namespace mlir::fmt {

/// A tensor with one value for each block has the dimensions of the whole one,
/// apart from those that a block spans.
class Tiling {
public:
  using Values = TensorBuilder::Values;

  /// The extent of a block that spans its dimension.
  static constexpr int64_t kAll = 0;

  /// `extents` has the size of a block along each dimension of `tensor`.
  Tiling(TensorBuilder &tensors, Value tensor, ArrayRef<int64_t> extents);

  Value getTensor() const { return tensor; }

  /// The elements, with further dimensions that run through each block. A short
  /// block repeats its last elements.
  Value getBlocks();
  ArrayRef<int64_t> getInnerDims() const { return innerDims; }
  TensorBuilder::Sizes getNumBlocks();

  /// The size of every block along `dim`, if that is known.
  std::optional<int64_t> getUniformSize(int64_t dim) const;
  /// That of each block, as an f32.
  Value findSizes(int64_t dim);

  /// Gives a tensor like the whole one. For each element, `body` takes the
  /// value that belongs to it in each of the tensors, in the order of the
  /// arguments.
  Value map(ValueRange perElement, ValueRange perBlock, ValueRange perTensor,
            Type type, function_ref<Value(ArrayRef<Expr>)> body);

  /// `perBlock` with all dimensions of the whole tensor, and with its sizes
  /// apart from that of `dim`.
  Value spread(Value perBlock, int64_t dim);

private:
  Value split(Value whole);
  Value gather();
  /// The indices of the block that has `point`, which is one along `blockDim`.
  Values findBlock(ValueRange point, std::optional<int64_t> blockDim = {});

  TensorBuilder &tensors;
  Value tensor, blocks;
  ArrayRef<int64_t> shape;
  SmallVector<int64_t> extents, innerDims;
  /// Whether a reshape forms the blocks.
  bool isWhole = true;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_TILING_H
