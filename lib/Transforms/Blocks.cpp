//===- Blocks.cpp - Rounds to block formats -------------------------------===//
//
// Three kinds of linalg op find each block's largest magnitude, turn that into
// a scale, and round the elements. Scales are computed in f64, which holds
// their products exactly.
//
//===----------------------------------------------------------------------===//

#include "Blocks.h"

#include "ModelOps.h"
#include "Proxies.h"
#include "fmt-mlir/Dialect/ExplicitLoops.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;
using Sizes = SmallVector<OpFoldResult>;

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

namespace {
/// Ways to divide by a scale that all round and count alike, cheapest first.
enum class Division : uint8_t { ByReciprocal, InDouble, Exact };

/// An input of a generic, and the loops that do not index it.
struct Operand {
  Value tensor;
  SmallVector<int64_t> droppedLoops = {};
};

class BlockBuilder {
public:
  BlockBuilder(SiteBuilder &rounder, const BlockFormat &format, StringRef role)
      : rounder(rounder), format(format), role(role),
        f64(rounder.getF64Type()) {}

  Blocks build(Value tensor, int64_t dim);

private:
  template <typename Op>
  Op mark(Op op) {
    mark::Emulated::set(op);
    return op;
  }
  Sizes getSizes(Value tensor) {
    return tensor::getMixedSizes(rounder, rounder.getLoc(), tensor);
  }
  Value extract(Value tensor, ValueRange indices);
  Values getIndices(size_t rank);
  linalg::GenericOp buildGeneric(ArrayRef<Operand> inputs, ValueRange outputs,
                                 ArrayRef<int64_t> reduced, size_t numLoops,
                                 function_ref<Values(ArrayRef<Expr>)> body);
  Values map(ArrayRef<Operand> inputs, const Sizes &sizes, TypeRange types,
             function_ref<Values(ArrayRef<Expr>)> body);
  Value findLargest(Value tensor, ArrayRef<int64_t> dims);
  Value gatherBlocks(Value tensor, int64_t dim);

  FormatAttr getPart(Format part, const Twine &suffix);
  Expr toDivisor(Expr scale);
  Expr emitScale(Expr largest, Expr tensorScale);
  Expr emitPowerOfTwo(Expr largest);
  Value emitElement(Expr x, Expr divisor);
  Values buildScales(Value largest, Type type);

  SiteBuilder &rounder;
  const BlockFormat &format;
  StringRef role;
  Type f64;
  Division division = Division::Exact;
};
} // namespace

static Division chooseDivision(const BlockFormat &format, Type type) {
  const FloatSpec &element = format.element.spec, &scale = format.scale.spec;
  std::optional<FloatSpec> above;
  if (format.tensorScale)
    above = format.tensorScale->spec;
  auto fits = [](const FloatSpec &spec) {
    return spec.fitsIn(APFloat::IEEEsingle());
  };
  if (!type.isF32() || !fits(element) || !fits(scale) ||
      (above && !fits(*above)))
    return Division::Exact;
  // The reciprocal of such a power of two is in f32.
  if (!above && !scale.hasZero() && scale.mantissa == 0 &&
      scale.getMinPositive() >= 0x1p-127 && scale.getMax() >= 1 &&
      element.getMinPositive() >= 0x1p-64)
    return Division::ByReciprocal;
  // A quotient is on a boundary m of the rounding, or else x - m * scale is at
  // least one unit of that product's last bit. If f64 has more bits than the
  // product, it cannot round the quotient onto m.
  unsigned bits = element.mantissa + 2 + scale.mantissa + 1 +
                  (element.isStochastic() ? element.randomBits : 0) +
                  (above ? above->mantissa + 1 : 0);
  return bits < 52 ? Division::InDouble : Division::Exact;
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Value BlockBuilder::extract(Value tensor, ValueRange indices) {
  auto element = tensor::ExtractOp::create(rounder, tensor, indices);
  mark::InBounds::set(element);
  return mark(element);
}

Values BlockBuilder::getIndices(size_t rank) {
  return llvm::map_to_vector(llvm::seq(rank), [&](size_t dim) -> Value {
    return linalg::IndexOp::create(rounder, dim);
  });
}

linalg::GenericOp
BlockBuilder::buildGeneric(ArrayRef<Operand> inputs, ValueRange outputs,
                           ArrayRef<int64_t> reduced, size_t numLoops,
                           function_ref<Values(ArrayRef<Expr>)> body) {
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
  return mark(linalg::GenericOp::create(
      rounder, outputs.getTypes(), tensors, outputs, maps, iterators,
      [&](OpBuilder &, Location, ValueRange arguments) {
        linalg::YieldOp::create(
            rounder, body(llvm::map_to_vector(arguments, [&](Value argument) {
              return Expr(rounder, argument);
            })));
      }));
}

Values BlockBuilder::map(ArrayRef<Operand> inputs, const Sizes &sizes,
                         TypeRange types,
                         function_ref<Values(ArrayRef<Expr>)> body) {
  Values outputs = llvm::map_to_vector(types, [&](Type type) -> Value {
    return tensor::EmptyOp::create(rounder, sizes, type);
  });
  return buildGeneric(inputs, outputs, {}, sizes.size(), body).getResults();
}

/// The bits of the largest magnitude along `dims`, among which NaN is largest.
/// `tensor` holds floats, or such bits.
Value BlockBuilder::findLargest(Value tensor, ArrayRef<int64_t> dims) {
  Sizes sizes = getSizes(tensor), kept;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!llvm::is_contained(dims, static_cast<int64_t>(dim)))
      kept.push_back(size);
  Type bits = rounder.getIntegerType(
      getElementTypeOrSelf(tensor).getIntOrFloatBitWidth());
  Values zeros = map({}, kept, bits,
                     [](ArrayRef<Expr> x) -> Values { return {x[0].like(0)}; });
  auto raise = [&](ArrayRef<Expr> x) -> Values {
    Expr magnitude = x[0].getElementType() == bits
                         ? x[0]
                         : x[0].apply<math::AbsFOp>().toBits();
    return {x[1].apply<arith::MaxSIOp>(magnitude)};
  };
  return buildGeneric(Operand{tensor}, zeros, dims, sizes.size(), raise)
      .getResult(0);
}

/// Splits `dim` into blocks. A short last block repeats its last element.
Value BlockBuilder::gatherBlocks(Value tensor, int64_t dim) {
  Sizes sizes = getSizes(tensor);
  Value size =
      getValueOrCreateConstantIndexOp(rounder, rounder.getLoc(), sizes[dim]);
  Value block = arith::ConstantIndexOp::create(rounder, format.block);
  Value last = rounder.createOrFold<arith::SubIOp>(
      size, arith::ConstantIndexOp::create(rounder, 1));
  sizes[dim] = getAsOpFoldResult(rounder.createOrFold<arith::DivUIOp>(
      rounder.createOrFold<arith::AddIOp>(last, block), block));
  sizes.insert(sizes.begin() + dim + 1, rounder.getIndexAttr(format.block));
  auto gather = [&](ArrayRef<Expr>) -> Values {
    Values indices = getIndices(sizes.size());
    Value start = arith::MulIOp::create(rounder, indices[dim], block);
    indices[dim] = arith::MinSIOp::create(
        rounder, arith::AddIOp::create(rounder, start, indices[dim + 1]), last);
    indices.erase(indices.begin() + dim + 1);
    return {extract(tensor, indices)};
  };
  return map({}, sizes, getElementTypeOrSelf(tensor), gather).front();
}

//===----------------------------------------------------------------------===//
// Scales and elements
//===----------------------------------------------------------------------===//

/// A part of the block format, which saturates and is named after the whole.
FormatAttr BlockBuilder::getPart(Format part, const Twine &suffix) {
  part.name = (format.name + suffix).str();
  return rounder.getAttr(withOverflow(std::move(part), Overflow::Saturate));
}

/// Whatever is divided by a scale of zero underflows, and zero stays zero.
Expr BlockBuilder::toDivisor(Expr scale) {
  return scale.unless(scale.eq(0), 0x1p400);
}

/// The scale of the rules that give a power of two, before it is clamped.
Expr BlockBuilder::emitPowerOfTwo(Expr largest) {
  const FloatSpec &element = format.element.spec;
  FloatLayout layout(f64);
  uint64_t carry = 0;
  if (format.scaleRule == ScaleRule::Ceil)
    carry = layout.getHiddenBit() - 1;
  else if (format.scaleRule == ScaleRule::Even)
    carry = layout.getHiddenBit() >> (element.mantissa + 1);
  Expr scale =
      ((largest.toBitsOfNumber() + carry) & layout.getInfinity()).toFloat() *
      std::ldexp(1.0, -element.getMaxExponent());
  if (format.scaleRule == ScaleRule::Fit)
    scale = scale.unless(largest > scale * element.getMax(), scale * 2.0);
  // A block of zeros has no exponent, and takes the least scale there is.
  const FloatSpec &spec = format.scale.spec;
  return scale.unless(largest.eq(0), spec.getMinPositive());
}

/// What a block's elements are multiplied by, in f64.
Expr BlockBuilder::emitScale(Expr largest, Expr tensorScale) {
  constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  FormatAttr part = getPart(format.scale, ".scale");
  Expr isSpecial = ~(largest < HUGE_VAL);
  Expr divisor = tensorScale ? toDivisor(tensorScale) : largest.like(1.0);
  Value rounded;
  if (format.scaleRule == ScaleRule::Ratio) {
    rounded = rounder.emit<DivOp>(part, "scale",
                                  {largest.unless(isSpecial, kNaN),
                                   divisor * format.element.spec.getMax()});
  } else {
    Expr power = emitPowerOfTwo(tensorScale ? largest / divisor : largest);
    rounded = rounder.emit<QuantizeOp>(part, "scale",
                                       Value(power.unless(isSpecial, kNaN)));
  }
  Expr scale(rounder, rounder.convert(rounded, f64));
  return (tensorScale ? scale * tensorScale : scale).unless(isSpecial, kNaN);
}

/// The scales in `type`, and what emitElement takes for each.
Values BlockBuilder::buildScales(Value largest, Type type) {
  Sizes sizes = getSizes(largest);
  auto allDims = llvm::to_vector(llvm::seq<int64_t>(std::ssize(sizes)));
  SmallVector<Operand> inputs{{largest}};
  if (format.tensorScale) {
    auto divide = [&](ArrayRef<Expr> x) -> Values {
      Expr wide = x[0].toFloat().resize(f64);
      Expr range =
          wide.like(format.scale.spec.getMax() * format.element.spec.getMax());
      Value scale =
          rounder.emit<DivOp>(getPart(*format.tensorScale, ".tensor_scale"),
                              "tensor_scale", {wide, range});
      return {rounder.convert(scale, f64)};
    };
    Operand overall{findLargest(largest, allDims)};
    inputs.push_back({map(overall, {}, f64, divide).front(), allDims});
  }
  return map(inputs, sizes, {type, type}, [&](ArrayRef<Expr> x) -> Values {
    Expr scale = emitScale(x[0].toFloat().resize(f64),
                           format.tensorScale ? x[1] : Expr());
    Expr divisor = division == Division::ByReciprocal ? scale.like(1.0) / scale
                                                      : toDivisor(scale);
    return {scale.resize(type), divisor.resize(type)};
  });
}

Value BlockBuilder::emitElement(Expr x, Expr divisor) {
  FormatAttr part = getPart(format.element, "");
  if (division == Division::InDouble)
    return rounder.emit<QuantizeOp>(part, role, Value(x.resize(f64) / divisor));
  if (division == Division::Exact)
    return rounder.emit<DivOp>(part, role, {x, divisor});
  // The product is exact unless it is far below the element's range, where all
  // that matters is its sign, and that it is not zero.
  Expr product = x * divisor;
  Expr tiny = (product.toBitsOfNumber() |
               FloatLayout(x.getElementType()).getHiddenBit())
                  .toFloat();
  return rounder.emit<QuantizeOp>(
      part, role, Value(product.unless(product.eq(0) & x.ne(0), tiny)));
}

Blocks BlockBuilder::build(Value tensor, int64_t dim) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Type element = type.getElementType();
  division = chooseDivision(format, element);
  Type scaleType = division == Division::ByReciprocal ? element : f64;
  auto scaleBack = [&](Value rounded, Expr scale) -> Values {
    return {(Expr(rounder, rounder.convert(rounded, scaleType)) * scale)
                .resize(element)};
  };
  auto roundEach = [&](ArrayRef<Expr> x) {
    return scaleBack(emitElement(x[0], x[2]), x[1]);
  };
  Sizes sizes = getSizes(tensor);

  if (format.block == BlockFormat::kWholeTensor || type.getRank() == 0) {
    auto dims = llvm::to_vector(llvm::seq(type.getRank()));
    Values scales = buildScales(findLargest(tensor, dims), scaleType);
    Value elements = map({{tensor}, {scales[1], dims}}, sizes,
                         FmtFloatType::get(getPart(format.element, "")),
                         [&](ArrayRef<Expr> x) -> Values {
                           return {emitElement(x[0], x[1])};
                         })
                         .front();
    Values values =
        map({{elements}, {scales[0], dims}}, sizes, element,
            [&](ArrayRef<Expr> x) { return scaleBack(x[0], x[1]); });
    return {values.front(), elements, scales[0]};
  }

  int64_t size = type.getDimSize(dim);
  if (type.hasStaticShape() && size % format.block == 0) {
    SmallVector<int64_t> shape(type.getShape());
    shape[dim] /= format.block;
    shape.insert(shape.begin() + dim + 1, format.block);
    SmallVector<ReassociationIndices> groups(type.getRank());
    for (int64_t index = 0; index <= type.getRank(); ++index)
      groups[index > dim ? index - 1 : index].push_back(index);
    Value split = mark(tensor::ExpandShapeOp::create(rounder, type.clone(shape),
                                                     tensor, groups));
    Values scales = buildScales(findLargest(split, dim + 1), scaleType);
    Values values =
        map({{split}, {scales[0], {dim + 1}}, {scales[1], {dim + 1}}},
            getSizes(split), element, roundEach);
    return {mark(tensor::CollapseShapeOp::create(rounder, values[0], groups))};
  }

  Values scales =
      buildScales(findLargest(gatherBlocks(tensor, dim), dim + 1), scaleType);
  auto lookUpScales = [&](ArrayRef<Expr> x) {
    Values indices = getIndices(sizes.size());
    indices[dim] = arith::DivUIOp::create(
        rounder, indices[dim],
        arith::ConstantIndexOp::create(rounder, format.block));
    return roundEach({x[0],
                      {rounder, extract(scales[0], indices)},
                      {rounder, extract(scales[1], indices)}});
  };
  return {map(Operand{tensor}, sizes, element, lookUpScales).front()};
}

FailureOr<Blocks> fmt::formBlocks(SiteBuilder &rounder, Value value,
                                  const BlockFormat &format, StringRef role,
                                  std::optional<int64_t> dim) {
  if (isa<VectorType, UnrankedTensorType>(value.getType()))
    return rounder.emitError()
           << "the block format '" << format.name
           << "' needs a ranked tensor or a scalar, but got "
           << value.getType();
  // Infinite and NaN constants stay as they are.
  if (Sources(value).areNonFiniteConstants())
    return Blocks{value};

  rounder.checkFits(format, value.getType());
  bool isWide = getCarrier(getElementTypeOrSelf(value)).isF64();
  value = rounder.convert(value,
                          isWide ? rounder.getF64Type() : rounder.getF32Type());
  BlockBuilder builder(rounder, format, role);
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    return builder.build(value, dim.value_or(type.getRank() - 1));

  Operation *wrapped = tensor::FromElementsOp::create(
      rounder, RankedTensorType::get({}, value.getType()), value);
  Operation *unwrapped = tensor::ExtractOp::create(
      rounder, builder.build(wrapped->getResult(0), 0).values, ValueRange());
  for (Operation *op : {wrapped, unwrapped})
    mark::Emulated::set(op);
  return Blocks{unwrapped->getResult(0)};
}
