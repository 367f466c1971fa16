//===- FlattenKernels.cpp - Fewer dimensions and loops --------------------===//

#include "Contraction.h"
#include "Indices.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Slopes.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUFLATTENKERNELSPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Lets `inner` run through `outer` too, and removes that.
static void collapse(KernelFuncOp kernel, unsigned outer, unsigned inner,
                     ArrayRef<LaunchOp> launches) {
  SmallVector<int64_t> domain(kernel.getDomain());
  auto countDynamic = [&](unsigned end) {
    return llvm::count(ArrayRef(domain).take_front(end), ShapedType::kDynamic);
  };
  int64_t innerSize = domain[inner];
  bool isDynamic = ShapedType::isDynamic(domain[outer]);
  int64_t from = countDynamic(outer);
  domain[inner] = isDynamic ? ShapedType::kDynamic : domain[outer] * innerSize;
  domain[outer] = 1;
  for (LaunchOp launch : isDynamic ? launches : ArrayRef<LaunchOp>()) {
    ImplicitLocOpBuilder builder(launch.getLoc(), launch);
    SmallVector<Value> sizes(launch.getSizes());
    Value size = Expr(builder, sizes[from]) * innerSize;
    sizes.erase(sizes.begin() + from);
    sizes.insert(sizes.begin() + countDynamic(inner), size);
    launch.getSizesMutable().assign(sizes);
  }
  domain.erase(domain.begin() + outer);
  kernel.setDomain(domain);

  Block *body = kernel.getBody();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), body);
  body->getArgument(outer).replaceAllUsesWith(
      arith::ConstantIndexOp::create(builder, 0));
  body->eraseArgument(outer);
}

/// Returns whether it found two dimensions to join.
static bool collapseOnce(KernelFuncOp kernel, ArrayRef<LaunchOp> launches) {
  ArrayRef<int64_t> domain = kernel.getDomain();
  Block &body = *kernel.getBody();
  Slopes slopes(body, body.getArguments().take_front(domain.size()));
  for (auto [inner, size] : llvm::enumerate(domain))
    for (unsigned outer = 0; outer < domain.size(); ++outer)
      if (outer != inner && ShapedType::isStatic(size) &&
          llvm::checkedMul(std::max<int64_t>(domain[outer], 1), size) &&
          slopes.canCollapse(outer, inner, size)) {
        collapse(kernel, outer, inner, launches);
        return true;
      }
  return false;
}

/// The bound of a loop that counts from 0 to a constant.
static std::optional<int64_t> getLength(scf::ForOp loop) {
  if (!loop.getStep().getType().isIndex() ||
      !isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()))
    return std::nullopt;
  return getConstantIntValue(loop.getUpperBound());
}

/// The loop that is all that `outer` does, or null.
static scf::ForOp getOnlyChild(scf::ForOp outer) {
  Operation *yield = outer.getBody()->getTerminator();
  auto inner = dyn_cast_if_present<scf::ForOp>(yield->getPrevNode());
  if (!inner || !llvm::equal(inner.getInitArgs(), outer.getRegionIterArgs()) ||
      !llvm::equal(inner.getResults(), yield->getOperands()) ||
      !llvm::all_of(outer.getRegionIterArgs(),
                    [](Value carried) { return carried.hasOneUse(); }))
    return {};
  bool isAlone = std::all_of(outer.getBody()->begin(), inner->getIterator(),
                             llvm::IsaPred<arith::ConstantOp>);
  return isAlone ? inner : nullptr;
}

static void joinLoops(scf::ForOp outer) {
  constexpr int64_t kMaxLength = int64_t{1} << 31;
  scf::ForOp inner = getOnlyChild(outer);
  if (!inner)
    return;
  int64_t steps = getLength(outer).value_or(0),
          each = getLength(inner).value_or(0);
  if (steps <= 0 || each <= 0 || steps >= kMaxLength / each)
    return;
  ImplicitLocOpBuilder builder(outer.getLoc(), outer);
  outer.setUpperBound(arith::ConstantIndexOp::create(builder, steps * each));

  // A GPU divides 32 bits several times as fast as 64.
  builder.setInsertionPoint(inner);
  Value counter = outer.getInductionVar();
  auto narrow =
      arith::IndexCastUIOp::create(builder, builder.getI32Type(), counter);
  Expr position(builder, narrow);
  counter.replaceAllUsesExcept(toIndex(position.apply<arith::DivUIOp>(each)),
                               narrow);
  SmallVector<Value> arguments{toIndex(position.apply<arith::RemUIOp>(each))};
  llvm::append_range(arguments, inner.getInitArgs());

  IRRewriter rewriter(builder);
  Operation *yield = inner.getBody()->getTerminator();
  rewriter.inlineBlockBefore(inner.getBody(), inner, arguments);
  rewriter.replaceOp(inner, yield->getOperands());
  yield->erase();
}

namespace {
struct GpuFlattenKernelsPass
    : fmt::impl::GpuFlattenKernelsPassBase<GpuFlattenKernelsPass> {
  void runOnOperation() override {
    DenseMap<StringRef, SmallVector<LaunchOp>> launches;
    getOperation().walk([&](LaunchOp launch) {
      launches[launch.getKernel()].push_back(launch);
    });
    for (auto kernel : getOperation().getOps<KernelFuncOp>()) {
      if (kernel.getInPlace())
        continue;
      kernel.setLanesAttr(nullptr);
      while (collapseOnce(kernel, launches[kernel.getSymName()]))
        ;
      if (Contraction::find(kernel))
        kernel.walk(joinLoops);
    }
  }
};
} // namespace
