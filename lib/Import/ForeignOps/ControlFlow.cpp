//===- ControlFlow.cpp - Import loops, branches and markers ---------------===//

#include "ForeignOp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fmt;

/// Moves the ops of `block` to the builder, and returns what they yield.
static Values takeBody(ImplicitLocOpBuilder &builder, Block &block,
                       ValueRange arguments) {
  for (auto [from, to] : llvm::zip_equal(block.getArguments(), arguments))
    from.replaceAllUsesWith(to);
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), block.getOperations(), block.begin(),
      std::prev(block.end()));
  return block.back().getOperands();
}

static LogicalResult expectRegion(ForeignOp op, unsigned region,
                                  TypeRange arguments, TypeRange results) {
  Block &block = op.getBlock(region);
  auto expected = FunctionType::get(op->getContext(), arguments, results);
  auto actual = FunctionType::get(op->getContext(), block.getArgumentTypes(),
                                  block.back().getOperandTypes());
  if (actual == expected)
    return success();
  return op.emitError() << "expected region " << region << " to have the type "
                        << expected << ", but it has " << actual;
}

static FailureOr<Values> rewriteWhile(ImplicitLocOpBuilder &builder,
                                      ForeignOp op) {
  TypeRange state = op->getOperandTypes();
  Type flag = RankedTensorType::get({}, builder.getI1Type());
  if (failed(op.expect(state.size(), state.size(), 2)) ||
      failed(expectRegion(op, 0, state, flag)) ||
      failed(expectRegion(op, 1, state, state)))
    return failure();
  auto loop = scf::WhileOp::create(
      builder, state, op->getOperands(),
      [&](OpBuilder &, Location, ValueRange arguments) {
        Value goesOn = takeBody(builder, op.getBlock(0), arguments).front();
        scf::ConditionOp::create(builder, read(builder, goesOn, {}), arguments);
      },
      [&](OpBuilder &, Location, ValueRange arguments) {
        scf::YieldOp::create(builder,
                             takeBody(builder, op.getBlock(1), arguments));
      });
  return Values(loop.getResults());
}

/// Runs the first region that is taken, or else the last.
static Values buildBranches(ImplicitLocOpBuilder &builder, ForeignOp op,
                            function_ref<Value(unsigned)> isTaken,
                            unsigned first = 0) {
  if (first + 1 == op->getNumRegions())
    return takeBody(builder, op.getBlock(first), {});
  auto branch = scf::IfOp::create(
      builder, isTaken(first),
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder,
                             takeBody(builder, op.getBlock(first), {}));
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder,
                             buildBranches(builder, op, isTaken, first + 1));
      });
  return branch.getResults();
}

/// Checks an op that picks one of its regions, and reads what it picks by.
static FailureOr<Value> readSelector(ImplicitLocOpBuilder &builder,
                                     ForeignOp op, Type type,
                                     unsigned regions) {
  if (failed(op.expect(1, op->getNumResults(), regions)))
    return failure();
  Type expected = RankedTensorType::get({}, type);
  if (op->getOperand(0).getType() != expected)
    return op.emitError() << "expected a " << expected << ", but got "
                          << op->getOperand(0).getType();
  for (unsigned region = 0; region < regions; ++region)
    if (failed(expectRegion(op, region, {}, op->getResultTypes())))
      return failure();
  return read(builder, op->getOperand(0), {});
}

static FailureOr<Values> rewriteIf(ImplicitLocOpBuilder &builder,
                                   ForeignOp op) {
  FailureOr<Value> flag = readSelector(builder, op, builder.getI1Type(), 2);
  if (failed(flag))
    return failure();
  return buildBranches(builder, op, [&](unsigned) { return *flag; });
}

static FailureOr<Values> rewriteCase(ImplicitLocOpBuilder &builder,
                                     ForeignOp op) {
  FailureOr<Value> index = readSelector(builder, op, builder.getI32Type(),
                                        std::max(1U, op->getNumRegions()));
  if (failed(index))
    return failure();
  return buildBranches(builder, op, [&](unsigned region) -> Value {
    return arith::CmpIOp::create(
        builder, arith::CmpIPredicate::eq, *index,
        arith::ConstantIntOp::create(builder, region, 32));
  });
}

/// For ops that guide a compiler or place data, and change no value.
static FailureOr<Values> forwardOperands(ImplicitLocOpBuilder &, ForeignOp op) {
  return Values(op->getOperands());
}

static FailureOr<Values> rewriteCustomCall(ImplicitLocOpBuilder &builder,
                                           ForeignOp op) {
  auto target = dyn_cast_if_present<StringAttr>(op.get("call_target_name"));
  if (!target)
    return op.emitError() << "'call_target_name' is missing";
  if (llvm::is_contained<StringRef>(
          {"Sharding", "LayoutConstraint", "annotate_device_placement"},
          target.getValue()))
    return forwardOperands(builder, op);
  if (target == "ApproxTopK")
    return op.emitError() << "each device approximates approx_max_k and "
                             "approx_min_k in its own way; use lax.top_k";
  if (op.callsPython())
    return op.emitError() << "it is a callback that returns values, and "
                             "compiled code cannot call Python; compute them "
                             "outside, and pass them as arguments";
  return op.emitError() << "it calls the library routine " << target
                        << ", whose arithmetic cannot be emulated; write it "
                           "with tensor ops, or keep it out of the emulated "
                           "code";
}

static FailureOr<Values> refuseRng(ImplicitLocOpBuilder &, ForeignOp op) {
  return op.emitError() << "it draws from a device's hidden state; use "
                           "jax.random, which takes a key";
}

void fmt::addControlFlowRewrites(ForeignRewrites &rewrites) {
  rewrites["stablehlo.while"] = rewriteWhile;
  rewrites["stablehlo.if"] = rewriteIf;
  rewrites["stablehlo.case"] = rewriteCase;
  rewrites["stablehlo.custom_call"] = rewriteCustomCall;
  rewrites["stablehlo.rng"] = refuseRng;
  for (StringRef name : {"stablehlo.optimization_barrier", "sdy.mesh",
                         "sdy.reshard", "sdy.sharding_constraint"})
    rewrites[name] = forwardOperands;
}
