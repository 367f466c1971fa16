//===- MatchNaNs.cpp - The NaNs of a CPU ----------------------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUMATCHNANSPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// The operand of which `op` shows more than whether it is a NaN, or null.
static Value getExposed(Operation *op) {
  if (isa<arith::BitcastOp>(op) && !mark::AnyNaN::isOn(op))
    return op->getOperand(0);
  return isa<math::CopySignOp>(op) ? op->getOperand(1) : nullptr;
}

/// Adds the values from which `value` may take a NaN.
static void addSources(Value value, SmallVectorImpl<Value> &sources) {
  auto result = dyn_cast<OpResult>(value);
  Operation *op =
      result ? result.getOwner() : value.getParentBlock()->getParentOp();
  if (isa<RoundOp, func::FuncOp>(op))
    return;
  std::optional<unsigned> position;
  if (result && isa<KernelOp, scf::ForOp, scf::IfOp>(op))
    position = result.getResultNumber();
  llvm::append_range(sources, op->getOperands());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(
          sources, position ? block.back().getOperands().slice(*position, 1)
                            : block.back().getOperands());
}

/// The floats, and tensors of them, whose NaNs can be told apart in the end.
static DenseSet<Value> findSeen(func::FuncOp entry) {
  SmallVector<Value> pending(entry.front().back().getOperands());
  entry.walk([&](Operation *op) {
    if (Value exposed = getExposed(op))
      pending.push_back(exposed);
  });
  DenseSet<Value> seen;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (hasFloats(value.getType()) && seen.insert(value).second)
      addSources(value, pending);
  }
  return seen;
}

static bool makesNaNs(Operation *op) {
  auto isNative = [](Type type) { return type.isF32() || type.isF64(); };
  return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
             arith::RemFOp, arith::MaximumFOp, arith::MinimumFOp, arith::ExtFOp,
             arith::TruncFOp, math::FmaOp, math::SqrtOp, math::CeilOp,
             math::FloorOp, math::TruncOp, math::RoundOp, math::RoundEvenOp>(
             op) &&
         isNative(op->getOperand(0).getType()) &&
         isNative(op->getResult(0).getType());
}

/// The bits of the NaN `x` in the float `type`.
static Expr convertNaN(Expr x, Type type) {
  FloatLayout from(x.getElementType()), to(type);
  Expr bits = x.toBits();
  if (from.width == to.width)
    return bits;
  Type integer = x.getBuilder().getIntegerType(to.width);
  Expr sign = (bits >> (from.width - 1)).resize(integer) << (to.width - 1);
  Expr payload = bits & (from.getHiddenBit() - 1);
  payload = to.width > from.width
                ? payload.resize(integer) << (to.mantissa - from.mantissa)
                : (payload >> (from.mantissa - to.mantissa)).resize(integer);
  return sign | payload;
}

/// x86 passes the first NaN among the operands on, and makes a negative one if
/// there is none.
static void correct(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Expr result(builder, builder.clone(*op)->getResult(0));
  Type type = result.getElementType();
  FloatLayout layout(type);
  Expr bits = result.constant(builder.getIntegerType(layout.width),
                              layout.getSignBit());
  for (Value operand : llvm::reverse(op->getOperands())) {
    Expr x(builder, operand);
    bits = convertNaN(x, type).unless(x.eq(x), bits);
  }
  if (!isa<arith::MaximumFOp, arith::MinimumFOp>(op))
    bits = bits | layout.getQuietNaN();
  op->replaceAllUsesWith(
      ValueRange(Value(bits.toFloat().unless(result.eq(result), result))));
  op->erase();
}

namespace {
class Matcher {
public:
  explicit Matcher(func::FuncOp entry)
      : symbols(entry->getParentOp()), seen(findSeen(entry)) {}

  /// Corrects the ops in `root` whose NaNs can be seen.
  void visit(Operation *root);

private:
  bool isSeen(Operation *op) const {
    return llvm::any_of(op->getResults(),
                        [&](Value result) { return seen.contains(result); });
  }
  void correctAll(Operation *root);
  void repeatOnNaN(Operation *op);

  SymbolTable symbols;
  DenseSet<Value> seen;
  /// For each function, its corrected copy.
  DenseMap<StringRef, StringRef> corrected;
};
} // namespace

void Matcher::correctAll(Operation *root) {
  root->walk([&](Operation *op) {
    if (makesNaNs(op))
      return correct(op);
    auto call = dyn_cast<fmt::CallOp>(op);
    if (!call)
      return;
    StringRef name = call.getCallee();
    if (!corrected.contains(name)) {
      func::FuncOp copy = symbols.lookup<func::FuncOp>(name).clone();
      copy.setName((name + "_nans").str());
      corrected[name] = symbols.insert(copy);
      correctAll(copy);
    }
    call.setCallee(corrected[name]);
  });
}

void Matcher::repeatOnNaN(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Operation *quick = builder.clone(*op);
  Expr areNumbers(builder, arith::ConstantIntOp::create(builder, 1, 1));
  for (Value result : quick->getResults())
    if (Expr x(builder, result); isa<FloatType>(result.getType()))
      areNumbers = areNumbers & x.eq(x);
  auto branch = scf::IfOp::create(builder, op->getResultTypes(), areNumbers,
                                  /*withElseRegion=*/true);
  op->replaceAllUsesWith(branch);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, quick->getResults());
  builder.setInsertionPointToStart(branch.elseBlock());
  op->moveBefore(scf::YieldOp::create(builder, op->getResults()));
  correctAll(op);
}

/// Whether `op` may run twice, and shows its NaNs only in its results.
static bool canRepeat(Operation *op) {
  if (isa<fmt::CallOp>(op))
    return true;
  return isa<scf::ForOp>(op) && op->getParentOfType<KernelOp>() &&
         !hasEffects(op) && anyOp(op, makesNaNs) &&
         !anyOp(op,
                [](Operation *inner) { return getExposed(inner) != nullptr; });
}

void Matcher::visit(Operation *root) {
  SmallVector<Operation *> repeated, plain;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isSeen(op))
      return WalkResult::advance();
    if (canRepeat(op)) {
      repeated.push_back(op);
      return WalkResult::skip();
    }
    if (makesNaNs(op))
      plain.push_back(op);
    return WalkResult::advance();
  });
  for (Operation *op : repeated)
    repeatOnNaN(op);
  llvm::for_each(plain, correct);
}

namespace {
struct GpuMatchNaNsPass : fmt::impl::GpuMatchNaNsPassBase<GpuMatchNaNsPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry))
      return signalPassFailure();
    Matcher(*entry).visit(*entry);
  }
};
} // namespace
