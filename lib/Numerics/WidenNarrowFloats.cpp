//===- WidenNarrowFloats.cpp - Builtin floats narrower than f32 -----------===//
//
// LLVM has no arithmetic for most of them, and on some CPUs its conversion to
// bf16 flushes subnormals. The rounding emitter has neither problem.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_WIDENNARROWFLOATSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// The format of `type`'s elements, if they are narrow builtin floats.
static FormatAttr getNarrowFormat(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  if (!element || element.getWidth() >= 32 || isa<BaseMemRefType>(type))
    return {};
  return FormatAttr::get(type.getContext(),
                         *getBuiltinFormat(element.getFloatSemantics()));
}

static Type getCodeType(Type type, FormatAttr format) {
  auto width = llvm::PowerOf2Ceil(std::max(format.getSpec().getWidth(), 8U));
  return withElementType(type, IntegerType::get(type.getContext(), width));
}

static Type getRoundedType(Type type, FormatAttr format) {
  return withElementType(type, FmtFloatType::get(type.getContext(), format));
}

static Value widen(ImplicitLocOpBuilder &builder, Value rounded) {
  return DequantizeOp::create(
      builder, withElementType(rounded.getType(), builder.getF32Type()),
      rounded);
}

/// The code of `value`, which the format holds. A NaN keeps its bits.
static Value encode(ImplicitLocOpBuilder &builder, Value value,
                    FormatAttr format, Type codeType) {
  auto typed = QuantizeOp::create(builder, value, format);
  auto code = BitcastOp::create(builder, codeType, typed);
  mark::Exact::set(typed);
  mark::Exact::set(code);
  return code;
}

static Value decode(ImplicitLocOpBuilder &builder, Value code,
                    FormatAttr format) {
  return BitcastOp::create(builder, getRoundedType(code.getType(), format),
                           code);
}

static LogicalResult widenConstant(arith::ConstantOp op) {
  auto widenValue = [](APFloat value) {
    bool losesInfo;
    value.convert(APFloat::IEEEsingle(), APFloat::rmNearestTiesToEven,
                  &losesInfo);
    return value;
  };
  Attribute value = op.getValue();
  if (auto scalar = dyn_cast<FloatAttr>(value)) {
    op.setValueAttr(
        FloatAttr::get(op.getType(), widenValue(scalar.getValue())));
    return success();
  }
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value)) {
    bool isSplat;
    if (DenseElementsAttr::isValidRawBuffer(resource.getType(),
                                            resource.getData(), isSplat))
      value = DenseElementsAttr::getFromRawBuffer(resource.getType(),
                                                  resource.getData());
  }
  auto dense = dyn_cast<DenseFPElementsAttr>(value);
  if (!dense)
    return emitError(op.getLoc()) << "cannot read this constant's values; "
                                     "write it as dense<...>";
  op.setValueAttr(
      dense.mapValues(getElementTypeOrSelf(op.getType()), [&](APFloat element) {
        return widenValue(std::move(element)).bitcastToAPInt();
      }));
  return success();
}

static Rounding getRounding(arith::RoundingMode mode) {
  switch (mode) {
  case arith::RoundingMode::to_nearest_even:
    return Rounding::NearestEven;
  case arith::RoundingMode::to_nearest_away:
    return Rounding::NearestAway;
  case arith::RoundingMode::toward_zero:
    return Rounding::TowardZero;
  case arith::RoundingMode::upward:
    return Rounding::Up;
  case arith::RoundingMode::downward:
    return Rounding::Down;
  }
  llvm_unreachable("unknown rounding mode");
}

/// What XLA rounds in place of a value that the format lacks: NaN for zero, and
/// -0 for NaN.
static Value substituteAsXla(ImplicitLocOpBuilder &builder, Value value,
                             FloatSpec spec, bool isUnsigned) {
  if (spec.hasZero() && spec.hasNaN())
    return value;
  Expr x(builder, value);
  if (x.getElementType().isInteger()) {
    if (spec.hasZero())
      return value;
    x = isUnsigned ? x.cast<arith::UIToFPOp>(builder.getF64Type())
                   : x.cast<arith::SIToFPOp>(builder.getF64Type());
  }
  if (!spec.hasZero())
    return x.unless(x.eq(0), std::numeric_limits<double>::quiet_NaN());
  return x.unless(~x.eq(x), -0.0);
}

/// The result of `op`, which had the format `to`, as a `!fmt.float`.
static Value emitRounded(ImplicitLocOpBuilder &builder, Operation *op,
                         FormatAttr from, FormatAttr to) {
  Value input = op->getOperand(0);
  if (auto truncate = dyn_cast<arith::TruncFOp>(op)) {
    Format format = to.getFormat();
    if (std::optional<arith::RoundingMode> mode = truncate.getRoundingmode())
      format.spec.rounding = getRounding(*mode);
    to = FormatAttr::get(op->getContext(), format);
  }
  if (isa<arith::BitcastOp>(op)) {
    if (from)
      input = encode(builder, input, from, getCodeType(input.getType(), from));
    return decode(builder, input, to);
  }
  if (isa<math::FmaOp>(op))
    return FmaOp::create(builder, getRoundedType(input.getType(), to),
                         op->getOperands());
  // f32 has over twice the precision, so rounding its result again is exact.
  if (!isa<arith::TruncFOp, arith::ExtFOp, arith::SIToFPOp, arith::UIToFPOp>(
          op))
    input = builder.clone(*op)->getResult(0);
  if (isFromJax(op->getParentOfType<ModuleOp>()))
    input =
        substituteAsXla(builder, input, to.getSpec(), isa<arith::UIToFPOp>(op));
  auto quantize = QuantizeOp::create(builder, input, to);
  quantize.setIsUnsigned(isa<arith::UIToFPOp>(op) &&
                         input.getType().isInteger());
  return quantize;
}

/// Repairs `op`, whose first operand had the format `from` and whose result had
/// the format `to`. One of them may be null.
static LogicalResult widenOp(Operation *op, FormatAttr from, FormatAttr to) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return widenConstant(constant);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value input = op->getOperand(0), result;
  Type type = op->getResult(0).getType();
  if (to)
    result = widen(builder, emitRounded(builder, op, from, to));
  else if (isa<arith::BitcastOp>(op))
    result = encode(builder, input, from, type);
  else if (isa<arith::ExtFOp>(op) && type == input.getType())
    result = input;
  if (result) {
    op->replaceAllUsesWith(ValueRange(result));
    op->erase();
  }
  return success();
}

/// Whether something outside of the module's values fixes the types at `op`,
/// as a caller, a buffer or another dialect does.
static bool isBoundary(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0)
    return isBoundary(op->getParentOp());
  if (isa_and_present<scf::SCFDialect, cf::ControlFlowDialect>(
          op->getDialect()))
    return false;
  return !isa_and_present<
             arith::ArithDialect, bufferization::BufferizationDialect,
             FmtDialect, linalg::LinalgDialect, math::MathDialect,
             tensor::TensorDialect, ub::UBDialect, vector::VectorDialect>(
             op->getDialect()) ||
         isa<vector::BitCastOp>(op) ||
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
}

static Type getBitsType(Type type) {
  return withElementType(
      type,
      IntegerType::get(type.getContext(),
                       getElementTypeOrSelf(type).getIntOrFloatBitWidth()));
}

/// Gives the users of `value` an f32. It stays narrow, or becomes a code.
static void widenAtBoundary(Value value, bool asCode) {
  FormatAttr format = getNarrowFormat(value.getType());
  Type codeType = getCodeType(value.getType(), format);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(value.getUses()));
  ImplicitLocOpBuilder builder(value.getLoc(), value.getContext());
  builder.setInsertionPointAfterValue(value);
  Value code = value;
  if (asCode)
    code.setType(codeType);
  else
    code =
        arith::BitcastOp::create(builder, getBitsType(value.getType()), value);
  if (code.getType() != codeType)
    code = arith::ExtUIOp::create(builder, codeType, code);
  Value wide = widen(builder, decode(builder, code, format));
  for (OpOperand *use : uses)
    use->set(wide);
}

/// Gives `operand` its old `type` again, or else that type's codes.
static void narrowAtBoundary(OpOperand &operand, Type type, bool asCode) {
  ImplicitLocOpBuilder builder(operand.getOwner()->getLoc(),
                               operand.getOwner());
  FormatAttr format = getNarrowFormat(type);
  Value code =
      encode(builder, operand.get(), format, getCodeType(type, format));
  if (asCode)
    return operand.set(code);
  if (code.getType() != getBitsType(type))
    code = arith::TruncIOp::create(builder, getBitsType(type), code);
  operand.set(arith::BitcastOp::create(builder, type, code));
}

namespace {
/// All that involves a narrow float, with the types from before any change.
struct NarrowUses {
  explicit NarrowUses(ModuleOp module);

  SmallVector<Value> inner, entering;
  SmallVector<std::pair<OpOperand *, Type>> leaving;
  SmallVector<std::tuple<Operation *, FormatAttr, FormatAttr>> arithmetic;
};
} // namespace

NarrowUses::NarrowUses(ModuleOp module) {
  module.walk([&](Operation *op) {
    auto addValues = [&](ValueRange values, bool isFixed) {
      for (Value value : values)
        if (getNarrowFormat(value.getType()))
          (isFixed && isBoundary(op) ? entering : inner).push_back(value);
    };
    addValues(op->getResults(), /*isFixed=*/true);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        addValues(block.getArguments(), block.isEntryBlock());
    for (OpOperand &operand : op->getOpOperands())
      if (getNarrowFormat(operand.get().getType()) && isBoundary(op))
        leaving.emplace_back(&operand, operand.get().getType());

    if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
            op->getDialect()) ||
        isa<arith::SelectOp>(op) || op->getNumResults() != 1)
      return;
    FormatAttr to = getNarrowFormat(op->getResult(0).getType()), from;
    if (op->getNumOperands() > 0)
      from = getNarrowFormat(op->getOperand(0).getType());
    if (from || to)
      arithmetic.emplace_back(op, from, to);
  });
}

/// `entry` takes and gives codes, unless it is null.
static LogicalResult widenNarrowFloats(ModuleOp module, func::FuncOp entry) {
  NarrowUses uses(module);
  Type f32 = Float32Type::get(module.getContext());
  for (Value value : uses.inner)
    value.setType(withElementType(value.getType(), f32));
  for (Value value : uses.entering)
    widenAtBoundary(value, entry && isa<BlockArgument>(value) &&
                               value.getParentBlock() == &entry.front());
  for (auto [op, from, to] : uses.arithmetic)
    if (failed(widenOp(op, from, to)))
      return failure();
  Operation *exit = entry ? entry.front().getTerminator() : nullptr;
  for (auto [operand, type] : uses.leaving)
    narrowAtBoundary(*operand, type, operand->getOwner() == exit);
  if (entry)
    entry.setType(FunctionType::get(module.getContext(),
                                    entry.front().getArgumentTypes(),
                                    exit->getOperandTypes()));
  return success();
}

namespace {
struct WidenNarrowFloatsPass
    : fmt::impl::WidenNarrowFloatsPassBase<WidenNarrowFloatsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<func::FuncOp> entry =
        passCodes ? getStraightEntry(getOperation()) : func::FuncOp();
    if (failed(entry) || failed(verifyArithmeticIsScalar(getOperation())) ||
        failed(widenNarrowFloats(getOperation(), *entry)))
      signalPassFailure();
  }
};
} // namespace
