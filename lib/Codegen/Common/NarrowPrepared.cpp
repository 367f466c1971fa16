//===- NarrowPrepared.cpp - Weights as their codes ------------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Numerics/Emitters.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_NARROWPREPAREDPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// The format of the rounding that gave `scalar`, if one did.
static FormatAttr findFormat(Value scalar) {
  if (auto round = scalar.getDefiningOp<RoundOp>())
    return round.getVaries() ? nullptr : round.getFormat();
  // The edge of a panel is padded with zeros.
  if (auto branch = scalar.getDefiningOp<scf::IfOp>())
    return branch.getNumResults() == 1 &&
                   matchPattern(branch.elseYield().getOperand(0),
                                m_PosZeroFloat())
               ? findFormat(branch.thenYield().getOperand(0))
               : nullptr;
  auto read = scalar.getDefiningOp<tensor::ExtractOp>();
  if (!read)
    return nullptr;
  auto source = dyn_cast<OpResult>(skipTensorReshapes(read.getTensor()));
  auto kernel = source ? dyn_cast<KernelOp>(source.getOwner()) : nullptr;
  return kernel ? findFormat(kernel.getBody()->back().getOperand(
                      source.getResultNumber()))
                : nullptr;
}

/// Whether decoding gives back all that rounding gives, its NaN too.
static bool hasShortCodes(FormatAttr format) {
  FloatSpec spec = format.getSpec();
  return !spec.codebook && spec.getWidth() <= 16 &&
         (!spec.hasNaN() || spec.specials == Specials::IEEE ||
          spec.specials == Specials::FN);
}

/// How many elements `read` takes in each call. A size that only a call knows
/// counts as a few dozen.
static double countReads(Operation *read) {
  constexpr double kUnknown = 64;
  double count = 1;
  for (Operation *op = read; (op = op->getParentOp());) {
    if (auto kernel = dyn_cast<KernelOp>(op)) {
      if (mark::Prepared::isOn(kernel))
        return 0;
      for (int64_t size : kernel.getDomain())
        count *= ShapedType::isDynamic(size) ? kUnknown : size;
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      std::optional<APInt> trips = loop.getStaticTripCount();
      count *= trips ? trips->roundToDouble() : kUnknown;
    }
  }
  return count;
}

static bool paysToNarrow(KernelOp kernel) {
  constexpr int64_t kMinElements = 1 << 14, kMaxReuse = 8;
  if (!mark::Prepared::isOn(kernel) || kernel.getNumResults() != 1)
    return false;
  Value tensor = kernel.getResult(0);
  int64_t elements = cast<ShapedType>(tensor.getType()).getNumElements();
  return elements >= kMinElements && getElementTypeOrSelf(tensor).isF32() &&
         llvm::all_of(tensor.getUsers(), [&](Operation *user) {
           return isa<tensor::ExtractOp>(user) &&
                  countReads(user) <= static_cast<double>(kMaxReuse * elements);
         });
}

static void narrow(KernelOp kernel, FormatAttr format) {
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  IntegerType code =
      builder.getIntegerType(format.getSpec().getWidth() > 8 ? 16 : 8);
  Value tensor = kernel.getResult(0);
  tensor.setType(cast<ShapedType>(tensor.getType()).clone(code));
  kernel.getOutputsMutable().assign(
      tensor::EmptyOp::create(builder, tensor.getType(), ValueRange()));
  Operation *yield = kernel.getBody()->getTerminator();
  builder.setInsertionPoint(yield);
  yield->setOperand(0,
                    emitEncode(format, {builder, yield->getOperand(0)}, code));
  for (Operation *read : tensor.getUsers()) {
    Value element = read->getResult(0);
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(element.getUses()));
    element.setType(code);
    builder.setInsertionPointAfter(read);
    Value decoded = emitDecode(format, {builder, element});
    for (OpOperand *use : uses)
      use->set(decoded);
  }
}

static void narrowPrepared(func::FuncOp entry) {
  // A later kernel finds its format in an earlier one.
  SmallVector<KernelOp> kernels = collectKernels(entry);
  for (KernelOp kernel : llvm::reverse(kernels)) {
    if (!paysToNarrow(kernel))
      continue;
    FormatAttr format = findFormat(kernel.getBody()->back().getOperand(0));
    if (format && format.getCarrierType().isF32() && hasShortCodes(format))
      narrow(kernel, format);
  }
}

namespace {
struct NarrowPreparedPass
    : fmt::impl::NarrowPreparedPassBase<NarrowPreparedPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry))
      return signalPassFailure();
    narrowPrepared(*entry);
  }
};
} // namespace
