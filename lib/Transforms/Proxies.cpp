//===- Proxies.cpp - What proxy types need beyond rules -------------------===//

#include "Proxies.h"

#include "ModelOps.h"
#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Type fmt::getCarrier(Type element) {
  FormatAttr format = getFormatOf(element);
  return format ? format.getCarrierType() : element;
}

const Proxy *fmt::findProxy(ArrayRef<Proxy> proxies, Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  const auto *found = llvm::find_if(proxies, [&](const Proxy &proxy) {
    return element &&
           getBuiltinSemantics(proxy.type) == &element.getFloatSemantics();
  });
  return found == proxies.end() ? nullptr : found;
}

//===----------------------------------------------------------------------===//
// Types and signatures
//===----------------------------------------------------------------------===//

/// Emulation uses f32 and f64 itself, which a later proxy would take for the
/// model's.
static LogicalResult checkNotEmulated(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    if (!isa_and_present<FmtDialect>(op->getDialect()) || isa<EdgeOp>(op))
      return success();
    return emitError(op->getLoc())
           << "cannot convert a proxy in a model that is already emulated; "
              "give all proxies and rules to one pass";
  });
  return failure(result.wasInterrupted());
}

LogicalResult fmt::replaceProxyTypes(ModuleOp module, ArrayRef<Proxy> proxies) {
  if (proxies.empty())
    return success();
  // Ops are checked and split while they still have their own types.
  if (failed(checkNotEmulated(module)) || failed(collectModelOps(module)))
    return failure();
  Builder builder(module);

  for (func::FuncOp function : getBoundaryFunctions(module)) {
    auto describe = [&](Type type) {
      SmallVector<NamedAttribute> attrs;
      if (const Proxy *proxy = findProxy(proxies, type)) {
        attrs.emplace_back(mark::Proxy::kName,
                           TypeAttr::get(getElementTypeOrSelf(type)));
        if (proxy->boundary == Boundary::Bits)
          attrs.emplace_back(mark::Bits::kName, builder.getUnitAttr());
      }
      return attrs;
    };
    if (!function.symbolKnownUseEmpty(module))
      return emitError(function.getLoc())
             << "cannot convert the proxies of an entry function that the "
                "model itself calls";
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
      for (NamedAttribute attr : describe(type))
        function.setArgAttr(index, attr.getName(), attr.getValue());
    for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
      for (NamedAttribute attr : describe(type))
        function.setResultAttr(index, attr.getName(), attr.getValue());
  }

  SmallPtrSet<const Proxy *, 2> used;
  module.walk([&](EdgeOp edge) {
    if (std::optional<Type> stored = edge.getStored())
      used.insert(findProxy(proxies, *stored));
    Type input = edge.getInput().getType();
    if ((edge.getStored() || input != edge.getType()) &&
        (findProxy(proxies, input) || findProxy(proxies, edge.getType())))
      spellOutCasts(edge);
  });
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) -> Type {
    const Proxy *proxy = findProxy(proxies, type);
    if (!proxy)
      return type;
    used.insert(proxy);
    return FmtFloatType::get(FormatAttr::get(type.getContext(), proxy->format));
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  for (auto function : module.getOps<func::FuncOp>())
    function.setType(replacer.replace(function.getFunctionType()));
  for (const Proxy &proxy : proxies)
    if (!used.contains(&proxy))
      emitWarning(module.getLoc())
          << "the proxy type " << proxy.type << " does not occur in the model";
  return success();
}

void fmt::replaceWithCarriers(ModuleOp module) {
  auto widen = [](Type type) {
    return getFormatOf(type)
               ? withElementType(type, getCarrier(getElementTypeOrSelf(type)))
               : type;
  };
  SmallVector<func::FuncOp> boundary = getBoundaryFunctions(module);
  module.walk([&](Block *block) {
    if (!block->isEntryBlock() ||
        !llvm::is_contained(boundary, block->getParentOp()))
      for (Value argument : block->getArguments())
        argument.setType(widen(argument.getType()));
  });
  module.walk([&](Operation *op) {
    if (!isa<arith::ConstantOp>(op))
      for (Value result : op->getResults())
        result.setType(widen(result.getType()));
  });
  for (auto function : module.getOps<func::FuncOp>())
    function.setType(FunctionType::get(
        module.getContext(),
        llvm::map_to_vector(function.getArgumentTypes(), widen),
        llvm::map_to_vector(function.getResultTypes(), widen)));
}

/// The smallest of the usual integer types that holds the codes of `element`.
static Type getCodeType(Type element) {
  unsigned width = getFormatOf(element).getSpec().getWidth();
  return IntegerType::get(element.getContext(),
                          std::max(8U, llvm::bit_ceil(width)));
}

Value fmt::openArgument(SiteBuilder &rounder, BlockArgument argument) {
  auto function = cast<func::FuncOp>(getOwner(argument));
  unsigned index = argument.getArgNumber();
  Type inner = argument.getType(), element = getElementTypeOrSelf(inner);
  if (!getFormatOf(element) || !mark::Proxy::getOnArgument(function, index))
    return argument;
  bool hasBits = function.removeArgAttr(index, mark::Bits::kName) != nullptr;
  auto arrives = mark::Arrives::getOnArgument(function, index);
  Type outer = arrives ? arrives.getValue() : getCarrier(element);
  argument.setType(
      withElementType(inner, hasBits ? getCodeType(element) : outer));
  return hasBits ? BitcastOp::create(rounder, inner, argument)
                 : Value(argument);
}

void fmt::closeResult(SiteBuilder &rounder, OpOperand &returned, Value value,
                      Type element) {
  auto function = cast<func::FuncOp>(returned.getOwner()->getParentOp());
  unsigned index = returned.getOperandNumber();
  if (mark::Bits::getOnResult(function, index))
    value = BitcastOp::create(
        rounder, withElementType(value.getType(), getCodeType(element)),
        rounder.convert(value, element));
  else if (mark::Proxy::getOnResult(function, index))
    value = rounder.convert(value, getCarrier(element));
  else
    value = rounder.convert(value, element);
  returned.set(value);
}

void fmt::finishSignatures(ModuleOp module) {
  Builder builder(module);
  for (func::FuncOp function : getBoundaryFunctions(module)) {
    SmallVector<Type> results(function.getResultTypes());
    for (auto exit : function.getOps<func::ReturnOp>())
      results = llvm::to_vector(exit.getOperandTypes());
    function.setType(
        builder.getFunctionType(function.front().getArgumentTypes(), results));
    for (unsigned index = 0; index < results.size(); ++index)
      function.removeResultAttr(index,
                                builder.getStringAttr(mark::Bits::kName));
  }
}

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

Value fmt::openConstant(SiteBuilder &rounder, arith::ConstantOp constant) {
  if (!getFormatOf(constant.getType()))
    return constant;
  auto native = arith::ConstantOp::create(rounder, constant.getValue());
  if (getElementTypeOrSelf(native.getType()).getIntOrFloatBitWidth() >= 32)
    return native;
  return mapConstant(rounder, native, rounder.getF32Type(), std::identity());
}

void fmt::checkProxyConstant(Location loc, arith::ConstantOp constant) {
  DenseFPElementsAttr elements = getElements(constant);
  if (!elements)
    return;
  // The largest value is a mask, unless it stands for a larger one that the
  // format would have held.
  bool hasWideLiterals =
      mark::WideLiterals::isOn(constant->getParentOfType<ModuleOp>());
  auto mayBeClamped = [&](const APFloat &element) {
    return element.isLargest() && !hasWideLiterals &&
           std::abs(toDouble(element)) <
               getFormatOf(constant.getType()).getSpec().getMax();
  };
  std::optional<APFloat> suspect;
  forEachElement(elements, [&](const APFloat &element) {
    if (!suspect && (element.isDenormal() || mayBeClamped(element)))
      suspect = element;
  });
  if (suspect)
    emitWarning(loc) << "the constant " << toText(toDouble(*suspect)) << " is "
                     << (suspect->isDenormal() ? "subnormal in "
                                               : "the largest magnitude of ")
                     << elements.getElementType()
                     << ", to which the framework has already rounded it; keep "
                        "it in a wider type until the model casts it";
}

//===----------------------------------------------------------------------===//
// Generic ops
//===----------------------------------------------------------------------===//

void fmt::absorbConversions(SiteBuilder &rounder, linalg::GenericOp op) {
  Block *body = op.getBlock();
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value rounded = skipDequantize(input->get());
    if (rounded == input->get())
      continue;
    input->set(rounded);
    BlockArgument argument = op.getMatchingBlockArgument(input);
    Type carrier = argument.getType();
    argument.setType(getElementTypeOrSelf(rounded));
    rounder.setInsertionPointToStart(body);
    auto value = DequantizeOp::create(rounder, carrier, argument);
    argument.replaceAllUsesExcept(value, value);
  }

  for (OpResult result : op->getResults()) {
    OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
    if (!result.hasOneUse() || !mark::Exact::isOn(*result.user_begin()) ||
        op.payloadUsesValueFromOperand(init) ||
        !op.getMatchingIndexingMap(init).isPermutation())
      continue;
    Value rounded = result.user_begin()->getResult(0);
    Type element = getElementTypeOrSelf(rounded);
    rounder.setInsertionPoint(op);
    if (auto empty = init->get().getDefiningOp<tensor::EmptyOp>())
      init->set(tensor::EmptyOp::create(rounder, rounded.getType(),
                                        empty.getDynamicSizes()));
    else
      init->set(rounder.convert(init->get(), element));
    op.getMatchingBlockArgument(init).setType(element);
    OpOperand *yielded = op.getMatchingYieldValue(init);
    rounder.setInsertionPoint(body->getTerminator());
    yielded->set(rounder.convert(yielded->get(), element));
    result.setType(rounded.getType());
    rounded.replaceAllUsesWith(result);
  }
}
