//===- Elementwise.cpp - Import CHLO's elementwise functions --------------===//
//
// Each becomes one linalg.generic, so emulation rounds its operands and its
// result as it does for any other op.
//
//===----------------------------------------------------------------------===//

#include "ForeignOp.h"
#include "SpecialFunctions.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using ScalarFunction = std::function<Value(ImplicitLocOpBuilder &, ValueRange)>;

template <typename Op>
static Value buildOp(ImplicitLocOpBuilder &builder, ValueRange operands) {
  return Op::create(builder, operands.front());
}

static Value buildSquare(ImplicitLocOpBuilder &builder, ValueRange operands) {
  Value x = operands.front();
  if (isa<FloatType>(x.getType()))
    return arith::MulFOp::create(builder, x, x);
  return arith::MulIOp::create(builder, x, x);
}

template <typename Op>
static Value buildHighHalf(ImplicitLocOpBuilder &builder, ValueRange operands) {
  return Op::create(builder, operands[0], operands[1]).getHigh();
}

/// Steps the magnitude in the code of x towards y. Some types have no negative
/// zero, and one has no zero at all.
static Value buildNextAfter(ImplicitLocOpBuilder &builder,
                            ValueRange operands) {
  using enum arith::CmpFPredicate;
  Value x = operands[0], y = operands[1];
  Type type = x.getType();
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  auto integer = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, bits, value);
  };
  auto holds = [&](Value a, arith::CmpFPredicate predicate, Value b) -> Value {
    return arith::CmpFOp::create(builder, predicate, a, b);
  };
  auto choose = [&](Value condition, Value a, Value b) -> Value {
    return arith::SelectOp::create(builder, condition, a, b);
  };
  auto decode = [&](Value code) -> Value {
    return arith::BitcastOp::create(builder, type, code);
  };
  auto stepIf = [&](Value grows) {
    Value code = arith::BitcastOp::create(builder, bits, x);
    return decode(arith::AddIOp::create(
        builder, code, choose(grows, integer(1), integer(-1))));
  };

  Value next, rises = holds(x, OLT, y);
  if (APFloat::semanticsHasZero(cast<FloatType>(type).getFloatSemantics())) {
    Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
    Value grows = arith::XOrIOp::create(builder, rises, holds(x, OLT, zero));
    next = stepIf(grows);
    // A step down to the code of -0 may have met NaN there.
    next = choose(holds(next, UNO, next), zero, next);
    next =
        choose(holds(x, OEQ, zero),
               math::CopySignOp::create(builder, decode(integer(1)), y), next);
  } else {
    next = stepIf(rises);
  }
  next = choose(holds(x, ONE, y), next, y);
  return choose(holds(x, UNO, x), x, next);
}

static bool isFloat(Type type) { return type.isFloat(); }
static bool isInteger(Type type) { return type.isInteger(); }
static bool isNumber(Type type) { return type.isIntOrFloat(); }

static ForeignRewrite mapElements(ScalarFunction function, unsigned arity = 1,
                                  bool (*accepts)(Type) = isFloat) {
  return [function = std::move(function), arity, accepts](
             ImplicitLocOpBuilder &builder, ForeignOp op) -> FailureOr<Values> {
    if (failed(op.expect(arity, 1, 0)))
      return failure();
    Type element = getElementTypeOrSelf(op->getOperand(0));
    if (!accepts(element))
      return op.emitError()
             << "elements of type " << element << " are not supported";
    if (!llvm::all_equal(op->getOperandTypes()))
      return op.emitError() << "expected operands of one type, but got ("
                            << op->getOperandTypes() << ")";
    return Values{buildElementwise(
        builder, op->getOperands(), element,
        [&](ValueRange scalars) { return function(builder, scalars); })};
  };
}

/// Marks the linalg op, because the steps in its body are not the model's.
static ForeignRewrite asOneFunction(ForeignRewrite rewrite) {
  return [rewrite = std::move(rewrite)](ImplicitLocOpBuilder &builder,
                                        ForeignOp op) {
    FailureOr<Values> results = rewrite(builder, op);
    if (succeeded(results))
      mark::Function::set(results->front().getDefiningOp());
    return results;
  };
}

static ForeignRewrite mapInF64(Value (*function)(ImplicitLocOpBuilder &,
                                                 ValueRange),
                               unsigned arity = 1) {
  auto widened = [=](ImplicitLocOpBuilder &builder, ValueRange operands) {
    auto convert = [&](Value value, Type type) {
      return convertScalarToDtype(builder, builder.getLoc(), value, type,
                                  /*isUnsignedCast=*/false);
    };
    Values wide;
    for (Value operand : operands)
      wide.push_back(convert(operand, builder.getF64Type()));
    return convert(function(builder, wide), operands.front().getType());
  };
  return asOneFunction(mapElements(widened, arity));
}

static FailureOr<Values> rewriteMulHigh(ImplicitLocOpBuilder &builder,
                                        ForeignOp op) {
  bool isUnsigned = op->getNumOperands() > 0 && op.isUnsigned(0);
  return mapElements(isUnsigned ? buildHighHalf<arith::MulUIExtendedOp>
                                : buildHighHalf<arith::MulSIExtendedOp>,
                     2, isInteger)(builder, op);
}

void fmt::addElementwiseRewrites(ForeignRewrites &rewrites) {
  rewrites["chlo.acos"] = mapElements(buildOp<math::AcosOp>);
  rewrites["chlo.acosh"] = mapElements(buildOp<math::AcoshOp>);
  rewrites["chlo.asin"] = mapElements(buildOp<math::AsinOp>);
  rewrites["chlo.asinh"] = mapElements(buildOp<math::AsinhOp>);
  rewrites["chlo.atan"] = mapElements(buildOp<math::AtanOp>);
  rewrites["chlo.atanh"] = mapElements(buildOp<math::AtanhOp>);
  rewrites["chlo.cosh"] = mapElements(buildOp<math::CoshOp>);
  rewrites["chlo.erf"] = mapElements(buildOp<math::ErfOp>);
  rewrites["chlo.erfc"] = mapElements(buildOp<math::ErfcOp>);
  rewrites["chlo.sinh"] = mapElements(buildOp<math::SinhOp>);
  rewrites["chlo.tan"] = mapElements(buildOp<math::TanOp>);
  rewrites["chlo.square"] = mapElements(buildSquare, 1, isNumber);
  rewrites["chlo.mulhi"] = rewriteMulHigh;
  rewrites["chlo.next_after"] = asOneFunction(mapElements(buildNextAfter, 2));

  rewrites["chlo.bessel_i1e"] = mapInF64(buildBesselI1e);
  rewrites["chlo.digamma"] = mapInF64(buildDigamma);
  rewrites["chlo.erf_inv"] = mapInF64(buildErfInv);
  rewrites["chlo.lgamma"] = mapInF64(buildLogGamma);
  rewrites["chlo.polygamma"] = mapInF64(buildPolygamma, 2);
  rewrites["chlo.zeta"] = mapInF64(buildZeta, 2);
}
