//===- Pooling.cpp - Import the gradients of pooling ----------------------===//
//
// stablehlo.select_and_scatter picks one element in each window of its operand,
// and adds the window's source element there. Padding is never picked.
//
//===----------------------------------------------------------------------===//

#include "ForeignOp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct Windows {
  Integers sizes, strides;
  /// Before and after each dimension.
  Integers padding;
};
} // namespace

static FailureOr<Windows> readWindows(ForeignOp op, size_t rank) {
  Windows windows{Integers(rank, 1), Integers(rank, 1), Integers(2 * rank, 0)};
  for (auto [name, list] : {std::pair{"window_dimensions", &windows.sizes},
                            {"window_strides", &windows.strides},
                            {"padding", &windows.padding}}) {
    FailureOr<Integers> values = op.getIntegers(op.get(name), name, *list);
    if (failed(values))
      return failure();
    if (values->size() != list->size())
      return op.emitError() << "expected " << list->size() << " integers in '"
                            << name << "', but got " << values->size();
    *list = *values;
  }
  return windows;
}

/// Returns the indices of the element picked in the window at `position`, and
/// then whether there is one.
static Values buildSelection(ImplicitLocOpBuilder &builder, ForeignOp op,
                             const Windows &windows, ValueRange position) {
  Value operand = op->getOperand(0), zero = buildIndex(builder, 0);
  auto index = [&](int64_t value) { return buildIndex(builder, value); };

  // The part of the window that lies in the operand.
  Values begins, extents;
  for (auto [dim, size] : llvm::enumerate(buildSizes(builder, operand))) {
    Value start = builder.createOrFold<arith::SubIOp>(
        builder.createOrFold<arith::MulIOp>(position[dim],
                                            index(windows.strides[dim])),
        index(windows.padding[2 * dim]));
    Value end = arith::MinSIOp::create(
        builder,
        arith::AddIOp::create(builder, start, index(windows.sizes[dim])), size);
    begins.push_back(arith::MaxSIOp::create(builder, start, zero));
    extents.push_back(arith::SubIOp::create(builder, end, begins.back()));
  }

  // The first element starts as the one picked, so it meets itself.
  auto consider = [&](ValueRange offsets, ValueRange state) {
    Values candidate;
    for (auto [begin, offset] : llvm::zip_equal(begins, offsets))
      candidate.push_back(arith::AddIOp::create(builder, begin, offset));
    Value picked = read(builder, operand, state.drop_back());
    Value stays = applyBlock(builder, op.getBlock(0),
                             {picked, read(builder, operand, candidate)})
                      .front();
    Values next;
    for (auto [old, other] : llvm::zip(state, candidate))
      next.push_back(arith::SelectOp::create(builder, stays, old, other));
    next.push_back(arith::ConstantIntOp::create(builder, 1, 1));
    return next;
  };
  Value no = arith::ConstantIntOp::create(builder, 0, 1);
  return buildLoops(builder, extents, join(begins, no), consider);
}

static FailureOr<Values> rewriteSelectAndScatter(ImplicitLocOpBuilder &builder,
                                                 ForeignOp op) {
  if (failed(op.expect(3, 1, 2)))
    return failure();
  Value operand = op->getOperand(0), source = op->getOperand(1),
        start = op->getOperand(2);
  int64_t rank = getTensorType(operand).getRank();
  Type element = getElementTypeOrSelf(operand);
  if (getTensorType(source).getRank() != rank ||
      getTensorType(start).getRank() != 0 ||
      !llvm::all_equal(getElementTypes(op->getOperands())))
    return op.emitError() << "the types of its operands ("
                          << op->getOperandTypes() << ") do not fit";
  FailureOr<Windows> windows = readWindows(op, rank);
  if (failed(windows) ||
      failed(
          op.expectScalarRegion(0, {element, element}, builder.getI1Type())) ||
      failed(op.expectScalarRegion(1, {element, element}, element)))
    return failure();

  Value empty = buildEmpty(builder, operand, element);
  Value init = linalg::FillOp::create(builder, read(builder, start, {}), empty)
                   .getResult(0);
  auto scatter = [&](ValueRange position, ValueRange state) {
    Values target = buildSelection(builder, op, *windows, position);
    Value isPicked = target.pop_back_val();
    return buildIf(builder, isPicked, state, [&] {
      Value old = read(builder, state.front(), target);
      Values sum = applyBlock(builder, op.getBlock(1),
                              {old, read(builder, source, position)});
      return writeEach(builder, sum, state, target);
    });
  };
  return buildNest(builder, buildSizes(builder, source), init, scatter);
}

void fmt::addPoolingRewrites(ForeignRewrites &rewrites) {
  rewrites["stablehlo.select_and_scatter"] = rewriteSelectAndScatter;
}
