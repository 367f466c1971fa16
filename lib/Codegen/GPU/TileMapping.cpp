//===- TileMapping.cpp - Blocks that share a contraction's operands -------===//

#include "Indices.h"
#include "Mapping.h"
#include "Staging.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Codegen/Common/Slopes.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Where a thread keeps a value of each of its points, after the loop.
using Parked = llvm::MapVector<Value, Value>;

/// A thread runs the contraction's loop on all of its points at once, in
/// registers. The rest of the kernel follows in a loop over them, so that it is
/// not copied for each.
class TileMapping : public Mapping {
public:
  TileMapping(KernelFuncOp kernel, Contraction found,
              const Alignment &alignment);

  int64_t getNumThreads() const override { return kSide * kSide; }
  Value emitNumBlocks(ImplicitLocOpBuilder &builder,
                      ValueRange sizes) const override {
    return emitProduct(builder, emitRadices(builder, sizes),
                       sizes.front().getType());
  }
  void emitBody(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp function,
                const IRMapping &captures, ValueRange sizes) const override;
  std::string describe() const override {
    return llvm::formatv("tiles of {0}x{1}, {2}x{3} in a thread",
                         kSide * numRows, kSide * numColumns, numRows,
                         numColumns);
  }

private:
  double estimate(ArrayRef<unsigned> dims) const {
    return estimatePoints(
        llvm::map_to_vector(dims, [&](unsigned dim) { return domain[dim]; }));
  }
  SmallVector<Value> emitRadices(ImplicitLocOpBuilder &builder,
                                 ValueRange sizes) const;
  TileAxis makeAxis(ArrayRef<unsigned> dims, int64_t perThread,
                    ValueRange sizes, Expr tile, Expr thread) const;
  Parked emitContraction(gpu::GPUFuncOp function, const IRMapping &block,
                         const TileAxis &rows, const TileAxis &columns) const;
  void emitRest(IRMapping point, const Parked &parked, const TileAxis &rows,
                const TileAxis &columns) const;

  Block &body;
  ArrayRef<int64_t> domain;
  Contraction contraction;
  const Alignment &alignment;
  /// Of one thread.
  int64_t numRows = 8, numColumns = 8;
};
} // namespace

TileMapping::TileMapping(KernelFuncOp kernel, Contraction found,
                         const Alignment &alignment)
    : body(*kernel.getBody()), domain(kernel.getDomain()),
      contraction(std::move(found)), alignment(alignment) {
  // A loop that rounds is limited by arithmetic, and needs its registers.
  scf::ForOp root = contraction.root;
  if (hasEffects(root) || anyOp(root, llvm::IsaPred<RoundOp, fmt::CallOp>) ||
      root.getNumResults() != 1 || contraction.loops.size() > 1)
    std::tie(numRows, numColumns) = std::pair(2, kWide);
  else if (getStorageType(root.getType(0)).getIntOrFloatBitWidth() > 32)
    numRows = numColumns = kWide;

  double rows = estimate(contraction.rows),
         columns = estimate(contraction.columns);
  while (numRows > 1 && kSide * numRows >= 2 * rows)
    numRows /= 2;
  while (numColumns > 1 && kSide * numColumns >= 2 * columns)
    numColumns /= 2;
  constexpr double kMultiprocessors = 128;
  auto countTiles = [&] {
    return estimate(contraction.batch) * std::ceil(rows / (kSide * numRows)) *
           std::ceil(columns / (kSide * numColumns));
  };
  while (countTiles() < kMultiprocessors && (numRows > 1 || numColumns > kWide))
    (numColumns > std::max(numRows, kWide) ? numColumns : numRows) /= 2;
}

static SmallVector<Value> pick(ValueRange values, ArrayRef<unsigned> dims) {
  return llvm::map_to_vector(dims, [&](unsigned dim) { return values[dim]; });
}

/// A block's number has a digit for each dimension of the batch, its rows and
/// its columns.
SmallVector<Value> TileMapping::emitRadices(ImplicitLocOpBuilder &builder,
                                            ValueRange sizes) const {
  SmallVector<Value> radices = pick(sizes, contraction.batch);
  auto addTiles = [&](ArrayRef<unsigned> dims, int64_t perThread) {
    Value size =
        emitProduct(builder, pick(sizes, dims), sizes.front().getType());
    radices.push_back(emitCeilDiv(builder, size, kSide * perThread));
  };
  addTiles(contraction.rows, numRows);
  addTiles(contraction.columns, numColumns);
  return radices;
}

TileAxis TileMapping::makeAxis(ArrayRef<unsigned> dims, int64_t perThread,
                               ValueRange sizes, Expr tile, Expr thread) const {
  ImplicitLocOpBuilder &builder = tile.getBuilder();
  int64_t last = domain[dims.back()];
  return {.indices = pick(body.getArguments(), dims),
          .sizes = pick(sizes, dims),
          .size = {builder, emitProduct(builder, pick(sizes, dims),
                                        tile.getElementType())},
          .first = tile * (kSide * perThread),
          .thread = thread,
          .perThread = perThread,
          .hasWholeRuns = ShapedType::isStatic(last) && last % kWide == 0};
}

/// The thread's places on `axis`. One beyond the end repeats the last.
static SmallVector<ThreadCode::Point, 0> listPlaces(const TileAxis &axis) {
  std::optional<int64_t> size = getConstantIntValue(Value(axis.size));
  bool isRagged = !size || *size % axis.getLength() != 0;
  SmallVector<ThreadCode::Point, 0> places(axis.perThread);
  for (auto [number, place] : llvm::enumerate(places)) {
    Expr position = axis.first + axis.getOffset(axis.thread.like(number));
    axis.bind(place.values, isRagged ? position.min(axis.size - 1) : position);
    if (isRagged)
      place.isReal = axis.hasWholeRuns && number % axis.getRun() != 0
                         ? places[number - 1].isReal
                         : position < axis.size;
  }
  return places;
}

static SmallVector<ThreadCode::Point, 0> listPoints(const IRMapping &block,
                                                    const TileAxis &rows,
                                                    const TileAxis &columns) {
  ImplicitLocOpBuilder &builder = rows.size.getBuilder();
  SmallVector<ThreadCode::Point, 0> points, across = listPlaces(columns);
  for (const ThreadCode::Point &row : listPlaces(rows)) {
    DenseMap<Value, Value> isReal{{nullptr, row.isReal}};
    for (const ThreadCode::Point &column : across) {
      if (!isReal.contains(column.isReal))
        isReal[column.isReal] =
            row.isReal
                ? arith::AndIOp::create(builder, row.isReal, column.isReal)
                : column.isReal;
      points.push_back({block, isReal[column.isReal]});
      for (const ThreadCode::Point *place : {&row, &column})
        for (auto [index, value] : place->values.getValueMap())
          points.back().values.map(index, value);
    }
  }
  return points;
}

Parked TileMapping::emitContraction(gpu::GPUFuncOp function,
                                    const IRMapping &block,
                                    const TileAxis &rows,
                                    const TileAxis &columns) const {
  ImplicitLocOpBuilder &builder = rows.size.getBuilder();
  DenseMap<Operation *, std::unique_ptr<StagedLoop>> staged;
  int64_t bytes = 0;
  for (const auto &[loop, operands] : contraction.loops) {
    staged[loop] = std::make_unique<StagedLoop>(
        cast<scf::ForOp>(loop), operands, rows, columns, alignment);
    bytes = std::max(bytes, staged[loop]->getSharedBytes());
  }
  Value shared = createSharedMemory(builder, function, "operands", bytes);

  ThreadCode code(builder, listPoints(block, rows, columns));
  auto emitStaged = [&](scf::ForOp loop) {
    if (!staged.contains(loop))
      return false;
    staged[loop]->emit(builder, code, shared);
    return true;
  };
  code.emitSpecialLoop = emitStaged;

  scf::ForOp root = contraction.root;
  Parked parked;
  for (Operation *op : collectSources(root.getResults(), body.getParentOp())) {
    code.emit(op);
    // Whatever else the rest needs, it computes again.
    if (op != root && !hasEffects(op))
      continue;
    for (Value result : op->getResults()) {
      Value array = parked[result] =
          createStackArray(function.front(), getStorageType(result.getType()),
                           numRows * numColumns);
      array.getDefiningOp<LLVM::AllocaOp>().setAlignment(cuda::kAlignment);
      for (auto [number, value] : llvm::enumerate(code.get(result)))
        LLVM::StoreOp::create(builder, toStorage(builder, value),
                              emitAddress(builder, array, result.getType(),
                                          builder.getIndexAttr(number)));
    }
  }
  return parked;
}

void TileMapping::emitRest(IRMapping point, const Parked &parked,
                           const TileAxis &rows,
                           const TileAxis &columns) const {
  ImplicitLocOpBuilder &builder = rows.size.getBuilder();
  int64_t width = columns.hasWholeRuns && columns.getRun() == kWide ? kWide : 1;
  Value along = columns.indices.back();
  Slopes slopes(body, along);
  SmallVector<Operation *> wide;
  body.walk([&](Operation *op) {
    if (getBuffer(op) && slopes.get(getIndices(op).front(), 0) == 1 &&
        alignment.allowsWide(op, along))
      wide.push_back(op);
  });

  auto emitPoints = [&](Expr first) {
    ThreadCode code(builder, point, along, width, wide);
    for (auto [value, array] : parked) {
      Type type = value.getType();
      code.set(value, llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
                 Value address =
                     emitAddress(builder, array, type, Value(first + lane));
                 return fromStorage(builder,
                                    LLVM::LoadOp::create(
                                        builder, getStorageType(type), address),
                                    type);
               }));
    }
    for (Operation &op : body.without_terminator())
      if (op.getNumResults() == 0 || !parked.contains(op.getResult(0)))
        code.emit(&op);
  };
  emitLoop(rows.size.like(0), numRows * numColumns, width, [&](Expr number) {
    Expr row =
        rows.first + rows.getOffset(number.apply<arith::DivUIOp>(numColumns));
    Expr column = columns.first +
                  columns.getOffset(number.apply<arith::RemUIOp>(numColumns));
    emitIf((row < rows.size) & (column < columns.size), [&] {
      rows.bind(point, row);
      columns.bind(point, column);
      emitPoints(number);
    });
  });
}

void TileMapping::emitBody(ImplicitLocOpBuilder &builder,
                           gpu::GPUFuncOp function, const IRMapping &captures,
                           ValueRange sizes) const {
  // A tile whose sums take most of 128 registers should not go beyond those, so
  // that one block computes while another waits at a barrier. Others may take
  // what they need: left to choose, the driver would spill to fit more blocks.
  int32_t minBlocks = numRows * numColumns > kWide * kWide ? 2 : 1;
  function->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    builder.getI32IntegerAttr(minBlocks));
  Type type = sizes.front().getType();
  SmallVector<Value> digits =
      emitDigits(builder, emitId<gpu::BlockIdOp>(builder, type),
                 emitRadices(builder, sizes));
  Expr thread = emitId<gpu::ThreadIdOp>(builder, type);
  TileAxis columns = makeAxis(contraction.columns, numColumns, sizes,
                              {builder, digits.pop_back_val()},
                              thread.apply<arith::RemUIOp>(kSide));
  TileAxis rows = makeAxis(contraction.rows, numRows, sizes,
                           {builder, digits.pop_back_val()},
                           thread.apply<arith::DivUIOp>(kSide));
  IRMapping block = captures;
  for (auto [dim, digit] : llvm::zip_equal(contraction.batch, digits))
    block.map(body.getArgument(dim), Value(toIndex({builder, digit})));
  emitRest(block, emitContraction(function, block, rows, columns), rows,
           columns);
}

std::unique_ptr<Mapping> fmt::mapTiles(KernelFuncOp kernel,
                                       const Alignment &alignment) {
  std::optional<Contraction> found = Contraction::find(kernel);
  if (!found)
    return nullptr;
  return std::make_unique<TileMapping>(kernel, std::move(*found), alignment);
}
