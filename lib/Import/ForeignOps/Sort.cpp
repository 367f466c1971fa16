//===- Sort.cpp - Import sorts and top-k ----------------------------------===//
//
// All become one stable merge sort of the positions in each line, followed by a
// gather. It gives a permutation even if the comparison is not an order.
//
//===----------------------------------------------------------------------===//

#include "ForeignOp.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;
using arith::CmpIPredicate;

namespace {
struct Sort {
  Values inputs;
  int64_t dim = 0;
  /// Whether one position must come before another, given their elements.
  std::function<Value(ValueRange, ValueRange)> precedes;
  /// One for each input, and perhaps one more for the positions. Those that are
  /// shorter than the inputs get the start of the order.
  Values outputs;
};

/// Sorts one line. Positions are stored as i64, which every back end can hold.
class LineSorter {
public:
  LineSorter(ImplicitLocOpBuilder &builder, const Sort &sort, Value length,
             ValueRange line)
      : builder(builder), sort(sort), length(length), line(line) {
    this->line.insert(this->line.begin() + sort.dim, Value());
  }

  /// Takes and returns two buffers. The first then holds the sorted positions.
  Values order(Value passes, ValueRange buffers);
  Values gather(Value order, Value count, ValueRange outputs);

private:
  Value merge(Value from, Value to, Value width);

  template <typename Op, typename... Arguments>
  Value make(Arguments... arguments) {
    return Op::create(builder, arguments...);
  }
  Value isLess(Value a, Value b) {
    return make<arith::CmpIOp>(CmpIPredicate::slt, a, b);
  }
  Values readInputs(Value position) {
    Value index = make<arith::IndexCastOp>(builder.getIndexType(), position);
    return readEach(builder, sort.inputs, withElement(line, sort.dim, index));
  }
  Value fill(Value buffer, function_ref<Value(Value)> element) {
    auto step = [&](ValueRange k, ValueRange state) {
      return writeEach(builder, element(k.front()), state, k);
    };
    return buildLoops(builder, length, buffer, step).front();
  }

  ImplicitLocOpBuilder &builder;
  const Sort &sort;
  Value length;
  Values line;
};
} // namespace

/// Merges each two runs of `width` positions.
Value LineSorter::merge(Value from, Value to, Value width) {
  Value zero = buildIndex(builder, 0), one = buildIndex(builder, 1);
  Value last = make<arith::SubIOp>(length, one);
  Value span = make<arith::AddIOp>(width, width);
  Value mask = make<arith::SubIOp>(zero, span);
  auto step = [&](ValueRange indices, ValueRange state) -> Values {
    Value k = indices.front(), begin = make<arith::AndIOp>(k, mask);
    Value middle =
        make<arith::MinSIOp>(make<arith::AddIOp>(begin, width), length);
    Value end = make<arith::MinSIOp>(make<arith::AddIOp>(begin, span), length);
    Value left = make<arith::MaxSIOp>(state[1], begin);
    Value right = make<arith::AddIOp>(middle, make<arith::SubIOp>(k, left));

    Value a = read(builder, from, make<arith::MinSIOp>(left, last));
    Value b = read(builder, from, make<arith::MinSIOp>(right, last));
    Values ofLeft = readInputs(a), ofRight = readInputs(b);
    Value overtakes = sort.precedes(ofRight, ofLeft);
    Value hasRight = isLess(right, end);
    Value takesRight =
        make<arith::SelectOp>(isLess(left, middle), overtakes, hasRight);
    takesRight = make<arith::AndIOp>(takesRight, hasRight);
    Value taken = make<arith::SelectOp>(takesRight, b, a);
    return {make<tensor::InsertOp>(taken, state[0], indices),
            make<arith::SelectOp>(takesRight, left,
                                  make<arith::AddIOp>(left, one))};
  };
  return buildLoops(builder, length, {to, zero}, step).front();
}

Values LineSorter::order(Value passes, ValueRange buffers) {
  Value identity = fill(buffers[0], [&](Value k) {
    return make<arith::IndexCastOp>(builder.getI64Type(), k);
  });
  // Copying back, unlike swapping, lets each buffer be updated in place.
  auto pass = [&](ValueRange indices, ValueRange state) -> Values {
    Value width = make<arith::ShLIOp>(buildIndex(builder, 1), indices.front());
    Value merged = merge(state[0], state[1], width);
    return {fill(state[0], [&](Value k) { return read(builder, merged, k); }),
            merged};
  };
  return buildLoops(builder, passes, {identity, buffers[1]}, pass);
}

Values LineSorter::gather(Value order, Value count, ValueRange outputs) {
  auto step = [&](ValueRange k, ValueRange state) {
    Value position = read(builder, order, k);
    Values elements = readInputs(position);
    if (state.size() > elements.size())
      elements.push_back(builder.createOrFold<arith::TruncIOp>(
          getElementTypeOrSelf(state.back()), position));
    return writeEach(builder, elements, state,
                     withElement(line, sort.dim, k.front()));
  };
  return buildLoops(builder, count, outputs, step);
}

/// ceil(log2(length)), or 0 for an empty line.
static Value countPasses(ImplicitLocOpBuilder &builder, Value length) {
  Value one = buildIndex(builder, 1);
  Value last = builder.createOrFold<arith::SubIOp>(
      builder.createOrFold<arith::MaxSIOp>(length, one), one);
  Value zeros = builder.createOrFold<math::CountLeadingZerosOp>(
      builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(), last));
  return builder.createOrFold<arith::SubIOp>(
      buildIndex(builder, 64),
      builder.createOrFold<arith::IndexCastOp>(builder.getIndexType(), zeros));
}

static Values buildSort(ImplicitLocOpBuilder &builder, const Sort &sort) {
  Values sizes = buildSizes(builder, sort.inputs.front());
  Value length = sizes[sort.dim], passes = countPasses(builder, length);
  Value count = builder.createOrFold<arith::MinSIOp>(
      length, buildSizes(builder, sort.outputs.front())[sort.dim]);
  Values state = sort.outputs;
  for (int i = 0; i < 2; ++i)
    state.push_back(tensor::EmptyOp::create(builder, getAsOpFoldResult(length),
                                            builder.getI64Type()));

  auto sortLine = [&](ValueRange line, ValueRange state) {
    LineSorter sorter(builder, sort, length, line);
    Values buffers = sorter.order(passes, state.take_back(2));
    return join(sorter.gather(buffers.front(), count, state.drop_back(2)),
                buffers);
  };
  Values results =
      buildNest(builder, withoutElement(sizes, sort.dim), state, sortLine);
  // Whatever the comparison computes, none of it reaches a result.
  Operation *nest = results.front().getDefiningOp();
  mark::Reduction::remove(nest);
  mark::Move::set(nest);
  results.pop_back_n(2);
  return results;
}

static Values interleave(ValueRange evens, ValueRange odds) {
  Values all;
  for (auto [even, odd] : llvm::zip_equal(evens, odds))
    all.append({even, odd});
  return all;
}

/// Reads a sort of all operands, whose region takes two elements of each.
static FailureOr<Sort> readSort(ImplicitLocOpBuilder &builder, ForeignOp op) {
  size_t count = std::max(1U, op->getNumResults());
  if (failed(op.expect(count, count, 1)))
    return failure();
  Sort sort;
  sort.inputs = op->getOperands();
  FailureOr<int64_t> dim = op.getDimension(-1);
  if (failed(dim) ||
      failed(op.expectScalarRegion(
          0, getElementTypes(interleave(sort.inputs, sort.inputs)),
          builder.getI1Type())))
    return failure();
  if (failed(verifyCompatibleShapes(op->getOperandTypes())))
    return op.emitError() << "its operands differ in shape";
  sort.dim = *dim;
  for (Value input : sort.inputs)
    sort.outputs.push_back(
        buildEmpty(builder, input, getElementTypeOrSelf(input)));
  return sort;
}

static FailureOr<Values> rewriteSort(ImplicitLocOpBuilder &builder,
                                     ForeignOp op) {
  FailureOr<Sort> sort = readSort(builder, op);
  if (failed(sort))
    return failure();
  sort->precedes = [&](ValueRange a, ValueRange b) {
    return applyBlock(builder, op.getBlock(0), interleave(a, b)).front();
  };
  return buildSort(builder, *sort);
}

/// This region tells whether two neighbours may stay as they are.
static FailureOr<Values> rewriteTorchSort(ImplicitLocOpBuilder &builder,
                                          ForeignOp op) {
  FailureOr<Sort> sort = readSort(builder, op);
  if (failed(sort))
    return failure();
  sort->precedes = [&](ValueRange a, ValueRange b) -> Value {
    Value stays = applyBlock(builder, op.getBlock(0), interleave(b, a)).front();
    return arith::XOrIOp::create(builder, stays,
                                 arith::ConstantIntOp::create(builder, 1, 1));
  };
  return buildSort(builder, *sort);
}

/// Checks that the results are a part of the first operand, and positions.
static LogicalResult expectTopK(ForeignOp op, int64_t dim) {
  RankedTensorType input = getTensorType(op->getOperand(0)),
                   values = getTensorType(op->getResult(0)),
                   positions = getTensorType(op->getResult(1));
  Integers shape(input.getShape());
  shape[dim] = ShapedType::kDynamic;
  if (failed(verifyCompatibleShape(shape, values.getShape())) ||
      failed(verifyCompatibleShape(values, positions)) ||
      !positions.getElementType().isInteger() ||
      (!input.isDynamicDim(dim) &&
       values.getDimSize(dim) > input.getDimSize(dim)))
    return op.emitError() << "the results (" << op->getResultTypes()
                          << ") are not a selection from " << input;
  return success();
}

/// An integer that orders floats as IEEE 754's totalOrder does: -NaN is the
/// smallest, and -0 is below +0.
static Value buildOrderKey(ImplicitLocOpBuilder &builder, Value value) {
  if (!value.getType().isF64())
    value = arith::ExtFOp::create(builder, builder.getF64Type(), value);
  Value bits = arith::BitcastOp::create(builder, builder.getI64Type(), value);
  Value isNegative =
      arith::CmpIOp::create(builder, CmpIPredicate::slt, bits,
                            arith::ConstantIntOp::create(builder, 0, 64));
  Value reversed = arith::XOrIOp::create(
      builder, bits, arith::ConstantIntOp::create(builder, INT64_MAX, 64));
  return arith::SelectOp::create(builder, isNegative, reversed, bits);
}

static FailureOr<Values> rewriteTopK(ImplicitLocOpBuilder &builder,
                                     ForeignOp op) {
  if (failed(op.expect(1, 2, 0)))
    return failure();
  FailureOr<int64_t> dim = op.getDimension(-1);
  FailureOr<Integers> k = op.getIntegers(op.get("k"), "k");
  if (failed(dim) || failed(k) || failed(expectTopK(op, *dim)))
    return failure();
  if (k->size() != 1 || k->front() < 0)
    return op.emitError() << "'k' is missing or negative";

  Sort sort;
  sort.inputs = op->getOperands();
  sort.dim = *dim;
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(builder, builder.getLoc(), op->getOperand(0));
  sizes[*dim] = builder.getIndexAttr(k->front());
  for (Type type : getElementTypes(op->getResults()))
    sort.outputs.push_back(tensor::EmptyOp::create(builder, sizes, type));
  sort.precedes = [&](ValueRange first, ValueRange second) -> Value {
    Value a = first.front(), b = second.front();
    bool isUnsigned = op.isUnsigned(0) || a.getType().isInteger(1);
    if (a.getType().isFloat()) {
      a = buildOrderKey(builder, a);
      b = buildOrderKey(builder, b);
    }
    return arith::CmpIOp::create(
        builder, isUnsigned ? CmpIPredicate::ugt : CmpIPredicate::sgt, a, b);
  };
  return buildSort(builder, sort);
}

/// The operands are the values, perhaps their indices, and the two outputs.
static FailureOr<Values> rewriteTorchTopK(ImplicitLocOpBuilder &builder,
                                          ForeignOp op) {
  if (failed(op.expect(op->getNumOperands() == 4 ? 4 : 3, 2, 1)))
    return failure();
  Type element = getElementTypeOrSelf(op->getOperand(0));
  FailureOr<int64_t> dim = op.getDimension(-1);
  if (failed(dim) || failed(expectTopK(op, *dim)) ||
      failed(op.expectScalarRegion(0, {element, element}, builder.getI1Type())))
    return failure();

  Sort sort;
  sort.inputs = op->getOperands().drop_back(2);
  sort.outputs = op->getOperands().take_back(2);
  if (!llvm::equal(ValueRange(sort.outputs).getTypes(), op->getResultTypes()) ||
      failed(verifyCompatibleShapes(ValueRange(sort.inputs).getTypes())))
    return op.emitError() << "the shapes of its operands ("
                          << op->getOperandTypes() << ") do not fit";
  sort.dim = *dim;
  sort.precedes = [&](ValueRange a, ValueRange b) {
    return applyBlock(builder, op.getBlock(0), {a.front(), b.front()}).front();
  };
  return buildSort(builder, sort);
}

void fmt::addSortRewrites(ForeignRewrites &rewrites) {
  rewrites["stablehlo.sort"] = rewriteSort;
  rewrites["chlo.top_k"] = rewriteTopK;
  rewrites["tm_tensor.sort"] = rewriteTorchSort;
  rewrites["tm_tensor.topk"] = rewriteTorchTopK;
}
