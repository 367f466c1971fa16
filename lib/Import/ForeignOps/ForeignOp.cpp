//===- ForeignOp.cpp - Read the ops of other projects' dialects -----------===//

#include "ForeignOp.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

InFlightDiagnostic ForeignOp::emitError() const {
  return mlir::emitError(op->getLoc())
         << "cannot import '" << op->getName() << "': ";
}

LogicalResult ForeignOp::expect(size_t operands, size_t results,
                                size_t regions) const {
  if (op->getNumOperands() == operands && op->getNumResults() == results &&
      op->getNumRegions() == regions)
    return success();
  return emitError() << "expected " << operands << " operands, " << results
                     << " results and " << regions << " regions, but it has "
                     << op->getNumOperands() << ", " << op->getNumResults()
                     << " and " << op->getNumRegions();
}

LogicalResult ForeignOp::expectScalarRegion(unsigned region,
                                            TypeRange arguments,
                                            TypeRange results) const {
  auto holds = [](Type actual, Type scalar) {
    auto tensor = dyn_cast<RankedTensorType>(actual);
    return actual == scalar || (tensor && tensor.getRank() == 0 &&
                                tensor.getElementType() == scalar);
  };
  auto holdAll = [&](TypeRange actual, TypeRange scalars) {
    return actual.size() == scalars.size() &&
           std::equal(actual.begin(), actual.end(), scalars.begin(), holds);
  };
  Block &block = getBlock(region);
  if (holdAll(block.getArgumentTypes(), arguments) &&
      holdAll(block.back().getOperandTypes(), results))
    return success();
  return emitError() << "expected region " << region << " to take ("
                     << arguments << ") and yield (" << results
                     << "), but it takes (" << block.getArgumentTypes()
                     << ") and yields (" << block.back().getOperandTypes()
                     << ")";
}

bool ForeignOp::isUnsigned(unsigned operand) const {
  return mark::UnsignedOperands::get(op)[operand];
}

bool ForeignOp::callsPython() const {
  auto target = dyn_cast_if_present<StringAttr>(get("call_target_name"));
  return target && target.getValue().contains("python") &&
         target.getValue().ends_with("callback");
}

Attribute ForeignOp::get(StringRef name) const {
  if (auto properties =
          dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()))
    if (Attribute property = properties.get(name))
      return property;
  return op->getDiscardableAttr(name);
}

FailureOr<DictionaryAttr> ForeignOp::getFields(StringRef name) const {
  if (auto opaque = dyn_cast_if_present<OpaqueAttr>(get(name))) {
    StringRef fields = opaque.getAttrData().split('<').second.rsplit('>').first;
    if (auto dictionary = dyn_cast_if_present<DictionaryAttr>(
            parseAttribute(("{" + fields + "}").str(), op->getContext())))
      return dictionary;
  }
  return emitError() << "'" << name << "' is missing or malformed; pass the "
                     << "model as text, since bytecode garbles it";
}

FailureOr<Integers> ForeignOp::getIntegers(Attribute list, StringRef name,
                                           ArrayRef<int64_t> fallback) const {
  auto isI64 = [](Attribute element) {
    auto integer = dyn_cast<IntegerAttr>(element);
    return integer && integer.getType().isSignlessInteger(64);
  };
  if (!list)
    return Integers(fallback);
  if (isI64(list))
    return Integers{cast<IntegerAttr>(list).getInt()};
  if (auto array = dyn_cast<DenseI64ArrayAttr>(list))
    return Integers(array.asArrayRef());
  if (auto dense = dyn_cast<DenseIntElementsAttr>(list);
      dense && dense.getElementType().isSignlessInteger(64))
    return Integers(dense.getValues<int64_t>());
  if (auto array = dyn_cast<ArrayAttr>(list);
      array && llvm::all_of(array, isI64))
    return Integers(llvm::map_range(array.getAsRange<IntegerAttr>(),
                                    [](IntegerAttr i) { return i.getInt(); }));
  return emitError() << "expected 64-bit integers in '" << name << "', but got "
                     << list;
}

FailureOr<int64_t> ForeignOp::getDimension(int64_t fallback) const {
  FailureOr<Integers> dims =
      getIntegers(get("dimension"), "dimension", fallback);
  if (failed(dims))
    return failure();
  RankedTensorType type = getTensorType(op->getOperand(0));
  int64_t rank = type.getRank();
  if (dims->size() != 1 || dims->front() < -rank || dims->front() >= rank)
    return emitError() << type << " has no dimension " << ArrayRef(*dims);
  return (dims->front() + rank) % rank;
}

SmallVector<Type> fmt::getElementTypes(ValueRange tensors) {
  return llvm::map_to_vector(
      tensors, [](Value tensor) { return getElementTypeOrSelf(tensor); });
}
