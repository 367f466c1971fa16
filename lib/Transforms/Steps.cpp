//===- Steps.cpp - Block formats with formulas ----------------------------===//
//
// Reductions find what the formulas ask about the values. One linalg op then
// computes all that is the same for the tensor, one all that is the same for a
// block, and one the elements.
//
//===----------------------------------------------------------------------===//

#include "BlockArithmetic.h"

#include "fmt-mlir/Format/StepGraph.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

using Values = TensorBuilder::Values;
using Opcode = StepGraph::Op;
using Level = StepGraph::Level;
using Nodes = SetVector<unsigned>;

namespace {
class StepBuilder {
public:
  explicit StepBuilder(const BlockJob &job);

  RoundedBlocks build();

private:
  /// Adds to `reads` the stored nodes from which `level` computes `index`.
  void findReads(unsigned index, Level level, Nodes &reads) const;
  /// The tensor with the values of a node, or with their bits for a magnitude.
  Value getStored(unsigned index);
  Value findInput(Opcode op);
  Value findLargest();
  Value findPeak();
  Value findSubAmax();

  /// Builds the op for one level, and stores its `results`.
  void buildLevel(Level level, ArrayRef<unsigned> results);
  Value buildElements(unsigned result, Type type);
  void bind(ArrayRef<unsigned> reads, ArrayRef<Expr> values);
  Expr emit(unsigned index);
  Expr emitRounding(Opcode op, Expr x);

  const BlockJob &job;
  TensorBuilder &tensors;
  SiteBuilder &rounder;
  Type f32;
  StepGraph graph;
  DenseMap<unsigned, Value> stored;
  Value largest;
  /// The nodes in the body that is being built.
  DenseMap<unsigned, Expr> emitted;
};
} // namespace

static bool isInput(Opcode op) {
  return op >= Opcode::X && op <= Opcode::PastAmax;
}

StepBuilder::StepBuilder(const BlockJob &job)
    : job(job), tensors(job.tensors), rounder(tensors.rounder),
      f32(rounder.getF32Type()),
      graph(llvm::cantFail(StepGraph::get(job.format))) {
  std::optional<unsigned> size = graph.find(Opcode::Size);
  if (size)
    if (std::optional<int64_t> known = job.tiling.getUniformSize(job.dim))
      graph.nodes[*size] = {
          Opcode::Number, Level::Constant, {}, static_cast<float>(*known)};
}

//===----------------------------------------------------------------------===//
// What the formulas know of the values
//===----------------------------------------------------------------------===//

static Expr getMagnitude(Expr x) { return x.apply<math::AbsFOp>().toBits(); }

static Value findFiniteAmax(TensorBuilder &tensors, Tiling &tiling) {
  Type i32 = tensors.rounder.getI32Type();
  auto raise = [](Expr x, Expr largest) {
    Expr bits = getMagnitude(x);
    return largest.apply<arith::MaxSIOp>(
        bits.unless(bits >= FloatLayout(x.getElementType()).getInfinity(), 0));
  };
  return tensors.reduce(tiling.getBlocks(), tiling.getInnerDims(), i32, 0,
                        raise);
}

Value StepBuilder::findLargest() {
  if (!largest)
    largest =
        tensors.findLargest(job.tiling.getBlocks(), job.tiling.getInnerDims());
  return largest;
}

/// The largest of keys that hold a magnitude, how early it comes, and its sign.
Value StepBuilder::findPeak() {
  Type i64 = rounder.getI64Type();
  Value blocks = job.tiling.getBlocks();
  TensorBuilder::Sizes sizes = tensors.getSizes(blocks);
  auto raise = [&](Expr x, Expr best) {
    Expr position = tensors.getIndex(rounder.getIndexAttr(0));
    for (int64_t dim : job.tiling.getInnerDims())
      position = position * tensors.getIndex(sizes[dim]) +
                 Expr(rounder, linalg::IndexOp::create(rounder, dim));
    Expr order = ~position.cast<arith::IndexCastOp>(i64) & INT32_MAX;
    return best.apply<arith::MaxSIOp>((getMagnitude(x).resize(i64) << 32) |
                                      (order << 1) | (x < 0.0).resize(i64));
  };
  Value keys = tensors.reduce(blocks, job.tiling.getInnerDims(), i64, 0, raise);
  auto decode = [&](ArrayRef<Expr> x) -> Values {
    return {
        ((x[0] >> 32) | (x[0] << 31)).resize(rounder.getI32Type()).toFloat()};
  };
  return tensors.map({{keys}}, tensors.getSizes(keys), f32, decode).front();
}

Value StepBuilder::findSubAmax() {
  Value tensor = job.tiling.getTensor();
  SmallVector<int64_t> extents(tensors.getSizes(tensor).size(), 1);
  if (!extents.empty())
    extents[job.dim] = job.format.subBlock;
  Tiling parts(tensors, tensor, extents);
  return parts.map({}, findFiniteAmax(tensors, parts), {}, rounder.getI32Type(),
                   [](ArrayRef<Expr> x) -> Value { return x[0]; });
}

Value StepBuilder::findInput(Opcode op) {
  Tiling &tiling = job.tiling;
  switch (op) {
  case Opcode::SubAmax:
    return findSubAmax();
  case Opcode::Amax:
    return findLargest();
  case Opcode::FiniteAmax:
    return findFiniteAmax(tensors, tiling);
  case Opcode::Low:
  case Opcode::High:
    return tensors.reduce(tiling.getBlocks(), tiling.getInnerDims(), f32,
                          op == Opcode::Low ? HUGE_VAL : -HUGE_VAL,
                          [&](Expr x, Expr end) {
                            return op == Opcode::Low
                                       ? end.apply<arith::MinimumFOp>(x)
                                       : end.apply<arith::MaximumFOp>(x);
                          });
  case Opcode::Peak:
    return findPeak();
  case Opcode::Size:
    return tiling.findSizes(job.dim);
  case Opcode::TensorAmax:
    return tensors.findLargest(findLargest());
  case Opcode::PastAmax:
    if (!job.request.exchangeAmax)
      return tensors.fill({}, f32, 0);
    return job.request.exchangeAmax(
        [&] { return tensors.findLargest(findLargest()); });
  default:
    return tiling.getTensor();
  }
}

Value StepBuilder::getStored(unsigned index) {
  if (!stored.contains(index))
    stored.try_emplace(index, findInput(graph.nodes[index].op));
  return stored.at(index);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Expr StepBuilder::emitRounding(Opcode op, Expr x) {
  const BlockFormat &format = job.format;
  StringRef role = op == Opcode::Element  ? job.request.role
                   : op == Opcode::Scale  ? "scale"
                   : op == Opcode::Offset ? "offset"
                                          : "tensor_scale";
  FormatAttr part =
      op == Opcode::Element
          ? job.getPart(format.element, "", /*saturates=*/true)
          : job.getPart(op == Opcode::TensorScale ? *format.tensorScale
                                                  : format.scale,
                        "." + role, /*saturates=*/false);
  return {rounder, rounder.emit<QuantizeOp>(part, role, Value(x))};
}

static Expr emitArithmetic(Opcode op, ArrayRef<Expr> x) {
  constexpr uint32_t kFraction = (1U << 23) - 1;
  switch (op) {
  case Opcode::Add:
    return x[0] + x[1];
  case Opcode::Subtract:
    return x[0] - x[1];
  case Opcode::Multiply:
    return x[0] * x[1];
  case Opcode::Divide:
    return x[0] / x[1];
  case Opcode::Negate:
    return -x[0];
  case Opcode::Min:
    return x[0].min(x[1]);
  case Opcode::Max:
    return x[0].max(x[1]);
  case Opcode::Abs:
    return x[0].apply<math::AbsFOp>();
  case Opcode::Floor:
    return x[0].apply<math::FloorOp>();
  case Opcode::Trunc:
    return x[0].apply<math::TruncOp>();
  case Opcode::Rint:
    return x[0].apply<math::RoundEvenOp>();
  case Opcode::Log2:
    return x[0].apply<math::Log2Op>();
  case Opcode::Exp2:
    return x[0].apply<math::Exp2Op>();
  case Opcode::Pow2Floor:
    return (getMagnitude(x[0]) & ~kFraction).toFloat();
  case Opcode::Pow2Ceil:
    return ((getMagnitude(x[0]).min(0xff << 23) + kFraction) & ~kFraction)
        .toFloat();
  case Opcode::Select:
    return x[2].unless(x[1], x[0]);
  case Opcode::Less:
    return x[0] < x[1];
  case Opcode::LessOrEqual:
    return x[0] <= x[1];
  case Opcode::Equal:
    return x[0].eq(x[1]);
  case Opcode::Not:
    return ~x[0];
  case Opcode::And:
    return x[0] & x[1];
  case Opcode::Or:
    return x[0] | x[1];
  default:
    llvm_unreachable("not arithmetic");
  }
}

Expr StepBuilder::emit(unsigned index) {
  if (Expr known = emitted.lookup(index))
    return known;
  const StepGraph::Node &node = graph.nodes[index];
  SmallVector<Expr> x = llvm::map_to_vector(
      node.operands, [&](unsigned operand) { return emit(operand); });
  Expr result;
  if (node.op == Opcode::Number)
    result = {rounder, arith::ConstantOp::create(
                           rounder, rounder.getF32FloatAttr(node.number))};
  else if (node.op < Opcode::Add)
    result = {rounder, rounder.convert(emitRounding(node.op, x[0]), f32)};
  else
    result = emitArithmetic(node.op, x);
  return emitted[index] = result;
}

//===----------------------------------------------------------------------===//
// Levels
//===----------------------------------------------------------------------===//

void StepBuilder::findReads(unsigned index, Level level, Nodes &reads) const {
  Nodes reached;
  reached.insert(index);
  for (size_t next = 0; next < reached.size(); ++next) {
    const StepGraph::Node &node = graph.nodes[reached[next]];
    if (isInput(node.op) || (node.level < level && !node.isCondition() &&
                             node.level != Level::Constant))
      reads.insert(reached[next]);
    else
      reached.insert_range(node.operands);
  }
}

void StepBuilder::bind(ArrayRef<unsigned> reads, ArrayRef<Expr> values) {
  emitted.clear();
  for (auto [index, value] : llvm::zip(reads, values))
    emitted[index] = value.getElementType() == f32 ? value : value.toFloat();
}

void StepBuilder::buildLevel(Level level, ArrayRef<unsigned> results) {
  if (results.empty())
    return;
  TensorBuilder::Sizes sizes;
  if (level == Level::Block)
    sizes = job.tiling.getNumBlocks();
  Nodes reads;
  for (unsigned index : results)
    findReads(index, level, reads);
  SmallVector<TensorBuilder::Operand> inputs;
  for (unsigned index : reads) {
    inputs.push_back({getStored(index)});
    if (graph.nodes[index].level < level)
      llvm::append_range(inputs.back().droppedLoops,
                         llvm::seq<int64_t>(std::ssize(sizes)));
  }
  auto compute = [&](ArrayRef<Expr> x) -> Values {
    bind(reads.getArrayRef(), x);
    return llvm::map_to_vector(
        results, [&](unsigned index) -> Value { return emit(index); });
  };
  Values values = tensors.map(inputs, sizes,
                              SmallVector<Type>(results.size(), f32), compute);
  for (auto [index, value] : llvm::zip_equal(results, values))
    stored[index] = value;
}

/// Gives the values of `result`, which is the element itself unless `type` is
/// f32.
Value StepBuilder::buildElements(unsigned result, Type type) {
  Nodes reads;
  findReads(result, Level::Element, reads);
  SmallVector<unsigned> ordered;
  auto collect = [&](Level level) {
    Values values;
    for (unsigned index : reads)
      if (graph.nodes[index].level == level) {
        ordered.push_back(index);
        values.push_back(getStored(index));
      }
    return values;
  };
  Values perElement = collect(Level::Element), perBlock = collect(Level::Block),
         perTensor = collect(Level::Tensor);
  return job.tiling.map(
      perElement, perBlock, perTensor, type, [&](ArrayRef<Expr> x) -> Value {
        bind(ordered, x);
        return type == f32
                   ? emit(result)
                   : emitRounding(Opcode::Element,
                                  emit(graph.nodes[result].operands[0]));
      });
}

RoundedBlocks StepBuilder::build() {
  bool wantsElements = job.request.wantsElements;
  unsigned result = wantsElements ? *graph.find(Opcode::Element) : graph.value;
  std::optional<unsigned> scale, tensorScale;
  Nodes wanted;
  findReads(result, Level::Element, wanted);
  if (wantsElements) {
    scale = graph.find(Opcode::Scale);
    tensorScale = graph.find(Opcode::TensorScale);
    wanted.insert(*scale);
    if (tensorScale)
      wanted.insert(*tensorScale);
  }
  auto select = [&](Level level) {
    return llvm::filter_to_vector(wanted, [&](unsigned index) {
      return graph.nodes[index].level == level &&
             !isInput(graph.nodes[index].op);
    });
  };
  SmallVector<unsigned> perBlock = select(Level::Block);
  for (unsigned index : perBlock)
    findReads(index, Level::Block, wanted);
  buildLevel(Level::Tensor, select(Level::Tensor));
  buildLevel(Level::Block, perBlock);
  if (!wantsElements)
    return {buildElements(result, f32)};
  FormatAttr element = job.getPart(job.format.element, "", /*saturates=*/true);
  return {buildElements(result, FmtFloatType::get(element)), stored.at(*scale),
          tensorScale ? stored.at(*tensorScale) : nullptr};
}

RoundedBlocks fmt::applySteps(const BlockJob &job) {
  return StepBuilder(job).build();
}
