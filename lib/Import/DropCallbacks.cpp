//===- DropCallbacks.cpp - Drop callbacks, and the tokens that order them -===//
//
// Compiled code cannot call Python. A callback that returns nothing, such as
// jax.debug.print, changes no value, so the model runs without it.
//
//===----------------------------------------------------------------------===//

#include "ForeignOps/ForeignOp.h"
#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Import/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_DROPCALLBACKSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static bool isToken(Type type) {
  auto opaque = dyn_cast<OpaqueType>(type);
  return opaque && opaque.getDialectNamespace() == "stablehlo" &&
         opaque.getTypeData() == "token";
}

/// A token carries no data, and neither does this.
static RankedTensorType getEmptyType(MLIRContext *context) {
  return RankedTensorType::get({0}, IntegerType::get(context, 1));
}

static void replaceByEmptyTensor(OpBuilder &builder, Value token) {
  token.replaceAllUsesWith(tensor::EmptyOp::create(
      builder, token.getLoc(), getEmptyType(token.getContext()), ValueRange()));
}

static void dropEffect(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (!llvm::all_of(op->getResultTypes(), isToken))
    return;
  if (name == "stablehlo.custom_call" && ForeignOp(op).callsPython())
    emitWarning(op->getLoc())
        << "this callback is skipped, as compiled code cannot call Python; "
           "return the values that it would get";
  else if (name != "stablehlo.create_token" && name != "stablehlo.after_all")
    return;
  OpBuilder builder(op);
  for (Value token : op->getResults())
    replaceByEmptyTensor(builder, token);
  op->erase();
}

/// No caller outside of the module has a token to give.
static void dropTokensOfSignature(func::FuncOp function) {
  BitVector arguments, results;
  for (Type type : function.getArgumentTypes())
    arguments.push_back(isToken(type));
  for (Type type : function.getResultTypes())
    results.push_back(isToken(type));
  if (arguments.none() && results.none())
    return;
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (unsigned index : arguments.set_bits())
    replaceByEmptyTensor(builder, function.getArgument(index));
  for (auto exit : function.getOps<func::ReturnOp>())
    exit->eraseOperands(results);
  (void)function.eraseArguments(arguments);
  (void)function.eraseResults(results);
}

void fmt::dropCallbacks(ModuleOp module) {
  module.getContext()->loadDialect<tensor::TensorDialect>();
  module.walk(dropEffect);
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() && !function.isExternal() &&
        function.symbolKnownUseEmpty(module))
      dropTokensOfSignature(function);
  replaceElementTypes(module, [](Type type) -> Type {
    return isToken(type) ? getEmptyType(type.getContext()) : nullptr;
  });
}

namespace {
struct DropCallbacksPass : fmt::impl::DropCallbacksPassBase<DropCallbacksPass> {
  void runOnOperation() override { dropCallbacks(getOperation()); }
};
} // namespace
