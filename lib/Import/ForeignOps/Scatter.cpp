//===- Scatter.cpp - Import scatters --------------------------------------===//
//
// A scatter becomes loops over its updates in row-major order, which fixes the
// order of its sums. A window that reaches outside the operand is skipped
// whole, as in XLA.
//
//===----------------------------------------------------------------------===//

#include "ForeignOp.h"

#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// How an index into the updates leads to an index into the operand.
struct ScatterLayout {
  // The dimension numbers of stablehlo.scatter.
  Integers updateWindowDims, insertedWindowDims, inputBatchingDims,
      indicesBatchingDims, indexedDims;
  int64_t indexVectorDim = 0;

  /// The dimensions of the updates that are not in `updateWindowDims`.
  Integers updateScatterDims;
  /// The dimension of the operand for each of `updateWindowDims`.
  Integers inputWindowDims;
};

struct Scatter : ScatterLayout {
  Values inputs, updates;
  Value indices;
  bool hasUnsignedIndices = false;
  /// A negative index counts from the end, and one out of range is an error.
  bool hasTorchIndices = false;
  /// Takes the old elements and then the updates' elements.
  std::function<Values(ValueRange, ValueRange)> combine;
};
} // namespace

/// The dimensions below `rank` that are not `used`. Fails unless those are
/// distinct and below `rank`.
static FailureOr<Integers> getOtherDims(int64_t rank, ArrayRef<int64_t> used) {
  Integers others;
  for (int64_t dim = 0; dim < rank; ++dim)
    if (!llvm::is_contained(used, dim))
      others.push_back(dim);
  if (int64_t(others.size() + used.size()) != rank)
    return failure();
  return others;
}

static bool mayBeEqual(int64_t a, int64_t b) {
  return a == b || ShapedType::isDynamic(a) || ShapedType::isDynamic(b);
}

/// Checks all that keeps the loops inside their tensors, and derives the rest
/// of the layout.
static LogicalResult completeLayout(ForeignOp op, Scatter &s) {
  if (failed(verifyCompatibleShapes(ValueRange(s.inputs).getTypes())) ||
      failed(verifyCompatibleShapes(ValueRange(s.updates).getTypes())))
    return op.emitError() << "its inputs, or its updates, differ in shape";
  RankedTensorType input = getTensorType(s.inputs.front()),
                   update = getTensorType(s.updates.front()),
                   indices = getTensorType(s.indices);
  if (!indices.getElementType().isIntOrIndex())
    return op.emitError() << "expected integer indices, but got " << indices;
  auto mismatch = [&] {
    return op.emitError() << "its dimension numbers do not fit the input "
                          << input << ", the indices " << indices
                          << " and the updates " << update;
  };

  auto withBatching = [&](ArrayRef<int64_t> dims) {
    Integers all(dims);
    all.append(s.inputBatchingDims);
    return all;
  };
  FailureOr<Integers> scatterDims =
      getOtherDims(update.getRank(), s.updateWindowDims);
  FailureOr<Integers> windowDims =
      getOtherDims(input.getRank(), withBatching(s.insertedWindowDims));
  if (failed(scatterDims) || failed(windowDims) ||
      failed(getOtherDims(input.getRank(), withBatching(s.indexedDims))) ||
      failed(getOtherDims(indices.getRank(), s.indicesBatchingDims)) ||
      windowDims->size() != s.updateWindowDims.size() ||
      s.inputBatchingDims.size() != s.indicesBatchingDims.size() ||
      llvm::is_contained(s.indicesBatchingDims, s.indexVectorDim) ||
      s.indexVectorDim < 0 || s.indexVectorDim > indices.getRank())
    return mismatch();
  s.updateScatterDims = *scatterDims;
  s.inputWindowDims = *windowDims;

  Integers expected;
  for (int64_t dim : s.updateScatterDims)
    expected.push_back(update.getDimSize(dim));
  if (s.indexVectorDim < indices.getRank() &&
      s.indexVectorDim <= int64_t(expected.size()))
    expected.insert(expected.begin() + s.indexVectorDim,
                    int64_t(s.indexedDims.size()));
  else if (s.indexVectorDim < indices.getRank() || s.indexedDims.size() != 1)
    return mismatch();
  if (failed(verifyCompatibleShape(expected, indices.getShape())))
    return mismatch();
  for (auto [a, b] : llvm::zip(s.inputBatchingDims, s.indicesBatchingDims))
    if (!mayBeEqual(input.getDimSize(a), indices.getDimSize(b)))
      return mismatch();
  return success();
}

static Value buildTorchIndex(ImplicitLocOpBuilder &builder, Value given,
                             Value tensor, int64_t dim) {
  Expr index(builder, given), size(builder, buildSizes(builder, tensor)[dim]);
  index = index.unless(index < 0, index + size);
  cf::AssertOp::create(builder, size.isAboveUnsigned(index),
                       "an index is out of range");
  return index;
}

/// Where in the operand the window starts, for the update at `position`.
static Values buildWindowStart(ImplicitLocOpBuilder &builder, const Scatter &s,
                               ValueRange position) {
  Values at;
  for (int64_t dim : s.updateScatterDims)
    at.push_back(position[dim]);
  bool hasVector = s.indexVectorDim < getTensorType(s.indices).getRank();
  if (hasVector)
    at.insert(at.begin() + s.indexVectorDim, Value());

  Values start(getTensorType(s.inputs.front()).getRank(),
               buildIndex(builder, 0));
  for (auto [i, dim] : llvm::enumerate(s.indexedDims)) {
    if (hasVector)
      at[s.indexVectorDim] = buildIndex(builder, int64_t(i));
    Value index = read(builder, s.indices, at);
    Type type = builder.getIndexType();
    if (index.getType() == type)
      start[dim] = index;
    else if (s.hasUnsignedIndices)
      start[dim] = arith::IndexCastUIOp::create(builder, type, index);
    else
      start[dim] = arith::IndexCastOp::create(builder, type, index);
    if (s.hasTorchIndices)
      start[dim] = buildTorchIndex(builder, start[dim], s.inputs.front(), dim);
  }
  for (auto [to, from] : llvm::zip(s.inputBatchingDims, s.indicesBatchingDims))
    start[to] = at[from];
  return start;
}

static Values buildScatter(ImplicitLocOpBuilder &builder, const Scatter &s) {
  Values updateSizes = buildSizes(builder, s.updates.front());
  Values windowSizes(getTensorType(s.inputs.front()).getRank(),
                     buildIndex(builder, 1));
  for (auto [to, from] : llvm::zip(s.inputWindowDims, s.updateWindowDims))
    windowSizes[to] = updateSizes[from];
  Values lastStarts;
  for (auto [size, window] :
       llvm::zip(buildSizes(builder, s.inputs.front()), windowSizes))
    lastStarts.push_back(builder.createOrFold<arith::SubIOp>(size, window));

  auto isInside = [&](ValueRange start) {
    Value inside = arith::ConstantIntOp::create(builder, 1, 1);
    auto require = [&](Value low, Value high) {
      inside = builder.createOrFold<arith::AndIOp>(
          builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle, low,
                                              high),
          inside);
    };
    for (auto [first, last] : llvm::zip(start, lastStarts)) {
      require(buildIndex(builder, 0), first);
      require(first, last);
    }
    return inside;
  };
  auto applyUpdate = [&](Values target, ValueRange position, ValueRange state) {
    for (auto [to, from] : llvm::zip(s.inputWindowDims, s.updateWindowDims))
      target[to] =
          builder.createOrFold<arith::AddIOp>(position[from], target[to]);
    Values old = readEach(builder, state, target);
    Values combined = s.combine(old, readEach(builder, s.updates, position));
    return writeEach(builder, combined, state, target);
  };

  // The window is known after the last loop over the indices.
  size_t depth =
      s.updateScatterDims.empty() ? 0 : s.updateScatterDims.back() + 1;
  ValueRange bounds = updateSizes;
  auto visitWindow = [&](ValueRange outer, ValueRange state) {
    Values start = buildWindowStart(builder, s, outer);
    return buildIf(builder, isInside(start), state, [&] {
      return buildLoops(builder, bounds.drop_front(depth), state,
                        [&](ValueRange inner, ValueRange state) {
                          return applyUpdate(start, join(outer, inner), state);
                        });
    });
  };
  return buildNest(builder, bounds.take_front(depth), s.inputs, visitWindow);
}

static LogicalResult readDimensionNumbers(ForeignOp op, ScatterLayout &layout) {
  FailureOr<DictionaryAttr> fields = op.getFields("scatter_dimension_numbers");
  if (failed(fields))
    return failure();
  Integers vectorDim;
  for (auto [name, list] :
       {std::pair{"update_window_dims", &layout.updateWindowDims},
        {"inserted_window_dims", &layout.insertedWindowDims},
        {"input_batching_dims", &layout.inputBatchingDims},
        {"scatter_indices_batching_dims", &layout.indicesBatchingDims},
        {"scatter_dims_to_operand_dims", &layout.indexedDims},
        {"index_vector_dim", &vectorDim}}) {
    FailureOr<Integers> values = op.getIntegers(fields->get(name), name);
    if (failed(values))
      return failure();
    *list = *values;
  }
  layout.indexVectorDim = vectorDim.empty() ? 0 : vectorDim.front();
  return success();
}

static FailureOr<Values> rewriteScatter(ImplicitLocOpBuilder &builder,
                                        ForeignOp op) {
  size_t count = std::max(1U, op->getNumResults());
  Scatter s;
  if (failed(op.expect(2 * count + 1, count, 1)) ||
      failed(readDimensionNumbers(op, s)))
    return failure();
  s.inputs = op->getOperands().take_front(count);
  s.indices = op->getOperand(count);
  s.hasUnsignedIndices = op.isUnsigned(count);
  s.updates = op->getOperands().take_back(count);

  SmallVector<Type> types = getElementTypes(op->getResults()), pairs = types;
  pairs.append(types);
  if (failed(completeLayout(op, s)) ||
      failed(op.expectScalarRegion(0, pairs, types)))
    return failure();

  // The combiner may work in a wider type, which is then that of the result.
  for (size_t i = 0; i < count; ++i) {
    for (Value *tensor : {&s.inputs[i], &s.updates[i]}) {
      if (getElementTypeOrSelf(*tensor) == types[i])
        continue;
      *tensor = buildElementwise(builder, *tensor, types[i], [&](ValueRange x) {
        return convertScalarToDtype(builder, builder.getLoc(), x.front(),
                                    types[i], op.isUnsigned(i));
      });
    }
  }
  s.combine = [&](ValueRange old, ValueRange updates) {
    return applyBlock(builder, op.getBlock(0), join(old, updates));
  };
  return buildScatter(builder, s);
}

/// The updates are a list of windows, each of the operand's last dimensions.
static FailureOr<Values> rewriteTorchScatter(ImplicitLocOpBuilder &builder,
                                             ForeignOp op) {
  if (failed(op.expect(3, 1, 1)))
    return failure();
  Scatter s;
  s.updates = {op->getOperand(0)};
  s.indices = op->getOperand(1);
  s.inputs = {op->getOperand(2)};
  FailureOr<Integers> dims =
      op.getIntegers(op.get("dimension_map"), "dimension_map");
  if (failed(dims))
    return failure();
  s.indexedDims = *dims;
  s.indexVectorDim = 1;
  s.hasTorchIndices = true;
  int64_t windowRank = getTensorType(s.updates.front()).getRank() - 1;
  for (int64_t dim = 1; dim <= windowRank; ++dim)
    s.updateWindowDims.push_back(dim);
  for (int64_t dim = 0;
       dim < getTensorType(s.inputs.front()).getRank() - windowRank; ++dim)
    s.insertedWindowDims.push_back(dim);

  if (failed(completeLayout(op, s)) ||
      failed(op.expectScalarRegion(0,
                                   getElementTypes(join(s.updates, s.inputs)),
                                   getElementTypes(s.inputs))))
    return failure();
  s.combine = [&](ValueRange old, ValueRange updates) {
    return applyBlock(builder, op.getBlock(0), join(updates, old));
  };
  return buildScatter(builder, s);
}

void fmt::addScatterRewrites(ForeignRewrites &rewrites) {
  rewrites["tm_tensor.scatter"] = rewriteTorchScatter;
  rewrites["stablehlo.scatter"] = rewriteScatter;
}
