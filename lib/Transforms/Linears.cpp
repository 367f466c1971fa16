//===- Linears.cpp - The products of linear layers ------------------------===//
//
// Two of a layer's three products have its weight as a factor. The third looks
// like any product of the backward pass, and is known by what it shares with
// the other two.
//
//===----------------------------------------------------------------------===//

#include "Linears.h"

#include "fmt-mlir/Dialect/Names.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::fmt;

static bool isMatrixProduct(const ModelOp &op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op.op);
  // A convolution with a kernel of one point may have become a plain product.
  StringRef name = op.info.names.front();
  return structured && !op.value && op.opClass == OpClass::Contraction &&
         getInputs(op.op).size() == 2 &&
         !name.substr(name.rfind('/') + 1).starts_with("conv") &&
         llvm::all_of(structured.getIndexingMapsArray(), [](AffineMap map) {
           return map.isProjectedPermutation(/*allowZeroInResults=*/true);
         });
}

static SmallVector<Value> getFactors(const ModelOp &op) {
  return llvm::map_to_vector(getInputs(op.op), [](ArrayRef<OpOperand *> uses) {
    return uses.front()->get();
  });
}

/// The sizes of `value` that are static, multiplied.
static int64_t countElements(Value value) {
  int64_t count = 1;
  if (auto type = dyn_cast<ShapedType>(value.getType()))
    for (int64_t size : type.getShape())
      count *= ShapedType::isStatic(size) ? size : 1;
  return count;
}

/// Whether the function returns `value`, perhaps moved.
static bool isReturned(Value value) {
  auto function = value.getDefiningOp()->getParentOfType<func::FuncOp>();
  return llvm::any_of(function.front().back().getOperands(), [&](Value result) {
    return Roles::getOrigin(result) == value;
  });
}

namespace {
/// What the products that have one weight as a factor show of their layer.
struct Layer {
  int64_t size = 0;
  /// The origins of their other factors.
  SmallVector<Value> factors;
  SmallVector<std::pair<StringRef, unsigned>> lines;
  unsigned numGradients = 0;
};
using Layers = llvm::MapVector<StringRef, Layer>;
} // namespace

/// The weight whose gradient `op` computes, or nothing. It has the weight's
/// size, and two of: a factor of the layer's, a line of it, and being a result.
static StringRef findWeight(const ModelOp &op, Layers &layers) {
  Value result = op.op->getResult(0);
  SmallVector<Value> factors =
      llvm::map_to_vector(getFactors(op), Roles::getOrigin);
  bool returns = isReturned(result);
  std::pair<StringRef, Layer> *best = nullptr;
  std::tuple<int, bool, bool> bestRank;
  for (std::pair<StringRef, Layer> &entry : layers) {
    const Layer &layer = entry.second;
    int shared = llvm::count_if(factors, [&](Value factor) {
      return llvm::is_contained(layer.factors, factor);
    });
    bool hasLine = llvm::is_contained(
        layer.lines,
        std::pair<StringRef, unsigned>(op.info.file, op.info.line));
    // Among equals, the backward pass comes to the last one first.
    std::tuple rank(shared, hasLine, layer.numGradients == 0);
    if (layer.size == countElements(result) &&
        (shared != 0) + hasLine + returns >= 2 && rank >= bestRank)
      std::tie(best, bestRank) = std::pair(&entry, rank);
  }
  if (!best)
    return "";
  ++best->second.numGradients;
  return best->first;
}

void fmt::findLinears(MutableArrayRef<ModelOp> ops, const Roles &roles) {
  Layers layers;
  SmallVector<ModelOp *> others;
  for (ModelOp &op : llvm::make_filter_range(ops, isMatrixProduct)) {
    SmallVector<Value> factors = getFactors(op);
    op.roles = roles.get(factors, op.info);
    bool hasGradient = llvm::is_contained(op.roles, OperandRole::Gradient);
    if (!llvm::is_contained(op.roles, OperandRole::Weight)) {
      if (hasGradient)
        others.push_back(&op);
      continue;
    }
    op.info.product =
        hasGradient ? LinearProduct::InputGradient : LinearProduct::Forward;
    if (op.roles.back() != OperandRole::Weight)
      std::swap(factors[0], factors[1]);
    auto argument = dyn_cast<BlockArgument>(Roles::getOrigin(factors[1]));
    if (!op.info.weight.empty())
      continue;
    op.info.weight = argument ? getArgumentName(argument) : op.info.names[0];
    Layer &layer = layers[op.info.weight];
    layer.size = countElements(factors[1]);
    layer.factors.push_back(Roles::getOrigin(factors[0]));
    layer.lines.emplace_back(op.info.file, op.info.line);
  }
  for (ModelOp *op : others) {
    if (op->info.weight.empty())
      op->info.weight = findWeight(*op, layers);
    if (!op->info.weight.empty())
      op->info.product = LinearProduct::WeightGradient;
  }
}

namespace {
struct MarkReshapes : RewriterBase::Listener {
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
      mark::Emulated::set(op);
  }
};
} // namespace

bool fmt::flattenProduct(Operation *op) {
  SmallVector<AffineMap> maps =
      cast<linalg::LinalgOp>(op).getIndexingMapsArray();
  // The dimensions that index the same operands are one of a matrix product.
  std::map<unsigned, ReassociationIndices> kinds;
  for (unsigned dim = 0; dim < maps.front().getNumDims(); ++dim) {
    unsigned operands = 0;
    for (AffineMap map : maps)
      operands = 2 * operands + map.isFunctionOfDim(dim);
    kinds[operands].push_back(dim);
  }
  SmallVector<ReassociationIndices> groups;
  for (const ReassociationIndices &dims : llvm::make_second_range(kinds))
    if (dims.size() > 1 &&
        llvm::all_of(
            maps, [](AffineMap map) { return map.isProjectedPermutation(); }) &&
        linalg::areDimSequencesPreserved(maps, dims))
      groups.push_back(dims);
  if (groups.empty())
    return false;

  auto generic = cast<linalg::LinalgOp>(generalize(op));
  MarkReshapes listener;
  IRRewriter rewriter(generic, &listener);
  FailureOr<linalg::CollapseResult> flat =
      linalg::collapseOpIterationDims(generic, groups, rewriter);
  if (succeeded(flat))
    rewriter.replaceOp(generic, flat->results);
  return true;
}
