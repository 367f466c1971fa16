//===- Scalars.cpp - Rewrites the scalar operations in a model op ---------===//

#include "Scalars.h"

#include "ModelOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fmt;

static bool isBitcast(Operation *op) {
  return isa<arith::BitcastOp, tensor::BitcastOp>(op);
}

void fmt::setTarget(Operation *op, FormatAttr format, StringRef role) {
  mark::Target::remove(op);
  mark::Role::remove(op);
  if (!format)
    return;
  mark::Target::set(op, format);
  mark::Role::set(op, StringAttr::get(op->getContext(), role));
}

bool fmt::hasTarget(Operation *op) { return mark::Target::isOn(op); }

bool fmt::holdsTarget(Operation *root) { return anyOp(root, hasTarget); }

bool fmt::computesOnProxy(Operation *root) {
  auto isProxy = [](Type type) { return getFormatOf(type) != nullptr; };
  return anyOp(root, [&](Operation *op) {
    bool needsBuiltin =
        isa<tensor::BitcastOp>(op) ||
        (isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::SelectOp>(op));
    return needsBuiltin && (llvm::any_of(op->getOperandTypes(), isProxy) ||
                            llvm::any_of(op->getResultTypes(), isProxy));
  });
}

void fmt::setComputeTargets(Operation *root, FormatAttr compute) {
  root->walk([&](Operation *op) {
    if (op->getNumResults() == 0)
      return;
    FormatAttr own = getFormatOf(op->getResult(0).getType());
    FormatAttr format = compute ? compute : own;
    if (isBitcast(op)) {
      setTarget(op, own, "compute");
      if (FormatAttr codes = getFormatOf(op->getOperand(0).getType()))
        mark::Codes::set(op, codes);
    } else if (computesFloat(op) || (own && isa<arith::ExtFOp>(op)) ||
               (format && isa<arith::NegFOp>(op) &&
                !format.getSpec().hasNegativeZero()) ||
               (format && isa<math::AbsFOp>(op) && format.getSpec().isSigned &&
                !format.getSpec().isSymmetric())) {
      setTarget(op, format, "compute");
    }
  });
}

void fmt::clearComputeTargets(Operation *root) {
  root->walk([](Operation *op) {
    if (!isBitcast(op))
      setTarget(op, nullptr, "");
  });
}

void fmt::widenTypes(SiteBuilder &rounder, Operation *root,
                     function_ref<Type(Type)> widen) {
  auto getWide = [&](Value value) {
    return withElementType(value.getType(), widen(getElementTypeOrSelf(value)));
  };
  auto convert = [&](Value value) -> Value {
    Type wide = getWide(value);
    if (wide == value.getType())
      return value;
    if (auto empty = value.getDefiningOp<tensor::EmptyOp>())
      return tensor::EmptyOp::create(rounder, wide, empty.getDynamicSizes());
    return rounder.convert(value, getElementTypeOrSelf(wide));
  };
  rounder.setInsertionPoint(root);
  for (OpOperand &operand : root->getOpOperands())
    operand.set(convert(operand.get()));
  // A value that the body uses twice stays one input.
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(root->getRegions(), captured);
  for (Value value : captured)
    value.replaceUsesWithIf(convert(value), [&](OpOperand &use) {
      return root->isProperAncestor(use.getOwner());
    });
  root->walk([&](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(getWide(argument));
  });
  root->walk([&](Operation *op) {
    for (Value result : op->getResults())
      result.setType(getWide(result));
    // Only the body of a function such as lgamma keeps its constants.
    auto constant = dyn_cast<arith::ConstantOp>(op);
    if (auto number =
            constant ? dyn_cast<FloatAttr>(constant.getValue()) : FloatAttr())
      constant.setValueAttr(
          FloatAttr::get(constant.getType(), number.getValueAsDouble()));
  });
}

/// A proxy's bits are the codes of its format.
static FailureOr<Value> rewriteBitcast(SiteBuilder &rounder, Operation *op) {
  auto from = mark::Codes::get(op);
  auto to = mark::Target::get(op);
  Value value = op->getOperand(0);
  Type result = op->getResult(0).getType();
  unsigned width =
      from && to ? std::max(from.getSpec().getWidth(), to.getSpec().getWidth())
                 : getElementTypeOrSelf(from ? result : value.getType())
                       .getIntOrFloatBitWidth();
  for (FormatAttr format : {from, to})
    if (format && format.getSpec().getWidth() > width)
      return rounder.emitError()
             << "cannot bitcast '" << format.getName() << "': its codes have "
             << format.getSpec().getWidth() << " bits, but the other side has "
             << width << "; use a wider type as the proxy";

  Type codes = withElementType(result, rounder.getIntegerType(width));
  if (from)
    value = BitcastOp::create(rounder, codes,
                              rounder.convert(value, FmtFloatType::get(from)));
  else
    value = rounder.createOrFold<arith::BitcastOp>(codes, value);
  if (!to)
    return rounder.createOrFold<arith::BitcastOp>(result, value);
  return Value(BitcastOp::create(
      rounder, withElementType(result, FmtFloatType::get(to)), value));
}

/// Evaluates a function that has no exact form in f64, and rounds that.
static SmallVector<Value> rewriteFunction(SiteBuilder &rounder, Operation *op,
                                          FormatAttr format, StringRef role) {
  Type f64 = rounder.getF64Type();
  SmallVector<Value> operands = op->getOperands();
  for (Value &operand : operands)
    if (hasFloats(operand.getType()))
      operand = rounder.convert(operand, f64);
  Operation *wide = rounder.clone(*op);
  setTarget(wide, nullptr, role);
  wide->setOperands(operands);
  mark::Emulated::set(wide);
  if (format.getMantissa() < 24)
    mark::Narrow::set(wide);
  return llvm::map_to_vector(wide->getResults(), [&](Value result) {
    result.setType(withElementType(result.getType(), f64));
    return rounder.emit<QuantizeOp>(format, role, result);
  });
}

/// `format`, with the rounding mode of `cast` if that names one.
static FormatAttr withModeOf(arith::TruncFOp cast, FormatAttr format) {
  // In the order of arith::RoundingMode.
  constexpr Rounding kModes[] = {Rounding::NearestEven, Rounding::Down,
                                 Rounding::Up, Rounding::TowardZero,
                                 Rounding::NearestAway};
  std::optional<arith::RoundingMode> mode = cast.getRoundingmode();
  if (!mode || kModes[llvm::to_underlying(*mode)] == format.getSpec().rounding)
    return format;
  Format directed = format.getFormat();
  if (!llvm::is_contained(getParameters(directed.spec), Parameter::Rounding)) {
    emitWarning(cast.getLoc()) << "'" << directed.name
                               << "' has only one rounding, so the mode of "
                                  "this cast is ignored";
    return format;
  }
  directed.spec.rounding = kModes[llvm::to_underlying(*mode)];
  directed.name += ":rounding=" + toKeyword(directed.spec.rounding).str();
  directed.origins[Parameter::Rounding] = {Provenance::Documented,
                                           "the mode of the model's cast"};
  directed.evidence.reset();
  return FormatAttr::get(cast.getContext(), directed);
}

/// What replaces the results of `op`, in any float type.
static SmallVector<Value> rewriteArithmetic(SiteBuilder &rounder,
                                            Operation *op) {
  using Values = SmallVector<Value>;
  auto format = mark::Target::get(op);
  if (!format)
    return op->getOperands();
  StringRef role = mark::Role::get(op);
  auto exactly = [&]<typename Op>(std::type_identity<Op>) {
    return [&](auto) -> Values {
      return {rounder.emit<Op>(format, role, op->getOperands())};
    };
  };
  return TypeSwitch<Operation *, Values>(op)
      .Case<arith::AddFOp>(exactly(std::type_identity<AddOp>()))
      .Case<arith::SubFOp>(exactly(std::type_identity<SubOp>()))
      .Case<arith::MulFOp>(exactly(std::type_identity<MulOp>()))
      .Case<arith::DivFOp>(exactly(std::type_identity<DivOp>()))
      .Case<math::SqrtOp>(exactly(std::type_identity<SqrtOp>()))
      .Case<math::FmaOp>(exactly(std::type_identity<FmaOp>()))
      .Case<arith::SIToFPOp, arith::UIToFPOp>([&](auto cast) -> Values {
        Value rounded = rounder.emit<QuantizeOp>(format, role, cast.getIn());
        rounded.getDefiningOp<QuantizeOp>().setIsUnsigned(
            isa<arith::UIToFPOp>(op));
        return {rounded};
      })
      .Case([&](arith::TruncFOp cast) -> Values {
        return {rounder.round(cast.getIn(), withModeOf(cast, format), role)};
      })
      .Case([&](arith::ExtFOp cast) -> Values {
        return {rounder.round(cast.getIn(), format, role)};
      })
      .Case([&](arith::NegFOp negate) -> Values {
        Value negated = arith::NegFOp::create(rounder, negate.getOperand());
        return {rounder.round(negated, format, role)};
      })
      .Default(
          [&](auto) { return rewriteFunction(rounder, op, format, role); });
}

/// Whether widening has left a cast that no longer goes its way.
static bool isBrokenCast(Operation *op) {
  return isa<arith::TruncFOp, arith::ExtFOp>(op) &&
         !cast<CastOpInterface>(op).areCastCompatible(op->getOperandTypes(),
                                                      op->getResultTypes());
}

LogicalResult fmt::rewriteScalars(SiteBuilder &rounder, Operation *root,
                                  SmallVectorImpl<Value> &results) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (hasTarget(op) || mark::Codes::isOn(op) || isBrokenCast(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    rounder.setInsertionPoint(op);
    SmallVector<Value> values;
    if (isBitcast(op)) {
      FailureOr<Value> bits = rewriteBitcast(rounder, op);
      if (failed(bits))
        return failure();
      values = {*bits};
    } else {
      values = rewriteArithmetic(rounder, op);
    }
    for (auto [value, old] : llvm::zip_equal(values, op->getResults())) {
      if (FormatAttr format = getFormatOf(value.getType()))
        rounder.checkFits(format, old.getType());
      value = rounder.convert(value, getElementTypeOrSelf(old));
    }
    if (op == root)
      results.assign(values);
    op->replaceAllUsesWith(values);
    rounder.setInsertionPointAfter(op);
    op->erase();
  }
  return success();
}

FormatAttr fmt::getNativeFormat(Value value) {
  while (auto widened = value.getDefiningOp<arith::ExtFOp>())
    value = widened.getIn();
  auto type = cast<FloatType>(getElementTypeOrSelf(value));
  std::optional<Format> format = getBuiltinFormat(type.getFloatSemantics());
  return format ? FormatAttr::get(value.getContext(), *format) : nullptr;
}

void fmt::exposeOperandFormats(Operation *root) {
  root->walk([](RoundingOpInterface op) {
    if (isa<QuantizeOp, RoundOp>(op) || mark::OperandFormats::isOn(op))
      return;
    Builder builder(op->getContext());
    SmallVector<Attribute> hints(op->getNumOperands(), builder.getUnitAttr());
    for (auto [operand, hint] : llvm::zip(op->getOpOperands(), hints)) {
      operand.set(skipDequantize(operand.get()));
      if (getFormatOf(operand.get().getType()))
        continue;
      FormatAttr format = Sources(operand.get()).getFormat();
      if (!format && operand.get().getDefiningOp<arith::ExtFOp>())
        format = getNativeFormat(operand.get());
      if (format)
        hint = format;
    }
    if (llvm::any_of(hints, llvm::IsaPred<FormatAttr>))
      mark::OperandFormats::set(op, builder.getArrayAttr(hints));
  });
}
