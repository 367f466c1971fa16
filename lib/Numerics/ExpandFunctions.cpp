//===- ExpandFunctions.cpp - Functions in basic operations ----------------===//
//
// Each function is defined once, in ops whose results IEEE 754 fixes, so no bit
// follows a machine's libm or a back end's idea of a fast approximation.
//
//===----------------------------------------------------------------------===//

#include "Functions/Functions.h"
#include "fmt-mlir/Dialect/Constants.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>

namespace mlir::fmt {
#define GEN_PASS_DEF_EXPANDFUNCTIONSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Replaces ops by calls, and defines each callee when it is first needed.
class Expander {
public:
  explicit Expander(ModuleOp module) : symbols(module) {}

  void expand(Operation *op);

private:
  /// The function of scalars that `op` computes.
  func::FuncOp getFunction(Operation *op);

  SymbolTable symbols;
  llvm::StringMap<func::FuncOp> functions;
};
} // namespace

static bool isFunction(Operation *op) {
  return isa<math::AcosOp, math::AcoshOp, math::AsinOp, math::AsinhOp,
             math::AtanOp, math::Atan2Op, math::AtanhOp, math::CbrtOp,
             math::CosOp, math::CoshOp, math::ErfOp, math::ErfcOp, math::ExpOp,
             math::Exp2Op, math::ExpM1Op, math::FPowIOp, math::IPowIOp,
             math::LogOp, math::Log10Op, math::Log1pOp, math::Log2Op,
             math::PowFOp, math::RsqrtOp, math::SinOp, math::SinhOp,
             math::TanOp, math::TanhOp>(op);
}

static Precision getPrecision(Operation *op) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  return (type.isFloat() && type.getIntOrFloatBitWidth() <= 32) ||
                 mark::Narrow::isOn(op)
             ? Precision::Narrow
             : Precision::Double;
}

/// The exponent of a narrow power, if it is small and whole, as in GELU's cube.
static std::optional<int> findSmallExponent(Operation *op) {
  constexpr int kMaxExponent = 16;
  if (!isa<math::PowFOp, math::FPowIOp>(op) ||
      getPrecision(op) != Precision::Narrow)
    return std::nullopt;
  Attribute constant = findConstant(op->getOperand(1));
  double value = HUGE_VAL;
  if (auto real = dyn_cast_if_present<FloatAttr>(constant))
    value = real.getValueAsDouble();
  else if (auto integer = dyn_cast_if_present<IntegerAttr>(constant))
    value = integer.getValue().signedRoundToDouble();
  if (value != std::trunc(value) || std::abs(value) > kMaxExponent)
    return std::nullopt;
  return static_cast<int>(value);
}

static Expr emitSmallPower(Expr x, int exponent) {
  Expr power = x.like(1.0);
  for (int factor = 0; factor < std::abs(exponent); ++factor)
    power = power * x;
  return exponent < 0 ? x.like(1.0) / power : power;
}

/// Squares and multiplies. A negative exponent leaves only 1 and -1 non-zero.
static Expr emitIntegerPower(Expr base, Expr exponent) {
  Expr power = base.like(1), square = base;
  for (unsigned bit = 0; bit < base.getWidth(); ++bit) {
    power = power.unless(((exponent >> bit) & 1).ne(0), power * square);
    square = square * square;
  }
  return power.unless((exponent < 0) & base.ne(1) & base.ne(-1), 0);
}

/// What `op` computes from the scalars `inputs`. Floats are computed in f64 and
/// then rounded, so an f32 result is nearly always the nearest one.
static Expr emitBody(ImplicitLocOpBuilder &builder, Operation *op,
                     ValueRange inputs) {
  if (isa<math::IPowIOp>(op))
    return emitIntegerPower({builder, inputs[0]}, {builder, inputs[1]});
  Type f64 = builder.getF64Type();
  auto widen = [&](Value input) {
    Expr x(builder, input);
    return input.getType().isInteger() ? x.cast<arith::SIToFPOp>(f64)
                                       : x.resize(f64);
  };
  Expr result;
  if (isa<math::RsqrtOp>(op)) {
    Expr root = widen(inputs[0]).apply<math::SqrtOp>();
    result = root.like(1.0) / root;
  } else if (std::optional<int> exponent = findSmallExponent(op)) {
    result = emitSmallPower(widen(inputs[0]), *exponent);
  } else {
    result = emitFunction(op->getName().stripDialect(),
                          llvm::map_to_vector(inputs, widen), getPrecision(op));
  }
  return result.resize(inputs[0].getType());
}

func::FuncOp Expander::getFunction(Operation *op) {
  SmallVector<Type> types = llvm::map_to_vector(
      op->getOperands(), [](Value each) { return getElementTypeOrSelf(each); });
  std::string name;
  llvm::raw_string_ostream os(name);
  os << "fmt_" << op->getName().stripDialect();
  for (Type type : types)
    os << "_" << type;
  if (mark::Narrow::isOn(op))
    os << "_narrow";
  if (std::optional<int> exponent = findSmallExponent(op))
    os << (*exponent < 0 ? "_minus" : "_to") << std::abs(*exponent);

  func::FuncOp &function = functions[name];
  if (function)
    return function;
  ImplicitLocOpBuilder builder(op->getLoc(), op->getContext());
  function = func::FuncOp::create(builder, name,
                                  builder.getFunctionType(types, types[0]));
  function.setPrivate();
  symbols.insert(function);
  builder.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(builder,
                         Value(emitBody(builder, op, function.getArguments())));
  return function;
}

void Expander::expand(Operation *op) {
  func::FuncOp function = getFunction(op);
  IRRewriter rewriter(op);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto call = [&](ValueRange inputs) -> Value {
    return fmt::CallOp::create(builder, function.getResultTypes().front(),
                               function.getName(), inputs);
  };
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type)
    return rewriter.replaceOp(op, call(op->getOperands()));
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  SmallVector<Value> lanes;
  for (int64_t lane = 0; lane < type.getNumElements(); ++lane)
    lanes.push_back(
        call(llvm::map_to_vector(op->getOperands(), [&](Value input) -> Value {
          return vector::ExtractOp::create(builder, input,
                                           delinearize(lane, strides));
        })));
  rewriter.replaceOp(op, vector::FromElementsOp::create(builder, type, lanes));
}

/// Rewrites the ops of `math` that are just two others.
static void split(Operation *op) {
  IRRewriter rewriter(op);
  Location loc = op->getLoc();
  if (auto clamp = dyn_cast<math::ClampFOp>(op)) {
    Value capped = arith::MinimumFOp::create(rewriter, loc, clamp.getValue(),
                                             clamp.getMax());
    rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, clamp.getMin());
  } else if (isa<math::SincosOp>(op)) {
    SmallVector<Value> parts{
        math::SinOp::create(rewriter, loc, op->getOperand(0)),
        math::CosOp::create(rewriter, loc, op->getOperand(0))};
    for (Value part : parts)
      part.getDefiningOp()->setDiscardableAttrs(
          op->getDiscardableAttrDictionary());
    rewriter.replaceOp(op, parts);
  }
}

static LogicalResult expandFunctions(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<math::ClampFOp, math::SincosOp>(op))
      split(op);
  });
  module.walk([&](Operation *op) {
    if (isFunction(op))
      ops.push_back(op);
  });
  Expander expander(module);
  for (Operation *op : ops) {
    Type type = op->getResult(0).getType();
    if (auto vector = dyn_cast<VectorType>(type);
        (vector && vector.isScalable()) || getElementTypeOrSelf(type).isIndex())
      return emitError(op->getLoc())
             << "cannot compute '" << op->getName() << "' on " << type
             << "; give the type a fixed width";
    expander.expand(op);
  }
  return success();
}

namespace {
struct ExpandFunctionsPass
    : fmt::impl::ExpandFunctionsPassBase<ExpandFunctionsPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    if (failed(verifyArithmeticIsScalar(getOperation())) ||
        failed(expandFunctions(getOperation())))
      signalPassFailure();
  }
};
} // namespace
