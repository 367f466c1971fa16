//===- EntrySignature.cpp - The ports of a module's entry -----------------===//

#include "EntrySignature.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::fmt;

static std::optional<DType> getDType(Type type) {
  if (type.isIndex())
    return DType::I64;
  if (auto integer = dyn_cast<IntegerType>(type); integer && integer.isSigned())
    type = IntegerType::get(type.getContext(), integer.getWidth());
  std::string name;
  llvm::raw_string_ostream(name) << type;
  return parseDType(name);
}

/// `attributes` are those of the argument or result, and may be null.
static LogicalResult setType(Port &port, Type type, DictionaryAttr attributes,
                             Location loc, StringRef kind) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  // Importing makes integers signless, but the user's data keeps its type.
  if (mark::Unsigned::get(attributes) && element.isSignlessInteger())
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  std::optional<DType> dtype = getDType(element);
  if (!dtype)
    return emitError(loc)
           << kind << " '" << port.name << "' of the entry function has type "
           << type
           << "; expected a scalar or a ranked tensor of builtin floats, or of "
              "integers of 1, 8, 16, 32 or 64 bits";
  if (tensor && std::cmp_greater(tensor.getRank(), kMaxRank))
    return emitError(loc) << kind << " '" << port.name << "' has "
                          << tensor.getRank()
                          << " dimensions, and the limit is " << kMaxRank;
  port.dtype = *dtype;
  port.shape.assign(tensor ? tensor.getShape() : ArrayRef<int64_t>());
  if (TypeAttr proxy = mark::Proxy::get(attributes))
    port.proxy = getDType(proxy.getValue());
  return success();
}

/// Exporters give a function no line, so that of an op at `value` stands in.
static Location findLine(func::FuncOp entry, Value value) {
  auto hasLine = [](Location loc) -> bool {
    return loc->findInstanceOf<FileLineColRange>() != nullptr;
  };
  if (!value || hasLine(entry.getLoc()))
    return entry.getLoc();
  if (hasLine(value.getLoc()))
    return value.getLoc();
  for (Operation *user : value.getUsers())
    if (hasLine(user->getLoc()))
      return user->getLoc();
  return entry.getLoc();
}

static Value getReturned(func::FuncOp entry, unsigned index) {
  auto exit = dyn_cast<func::ReturnOp>(entry.back().back());
  return exit ? exit.getOperand(index) : nullptr;
}

LogicalResult fmt::readTypes(func::FuncOp entry, Signature &signature) {
  for (auto [index, port, type] :
       llvm::enumerate(signature.arguments, entry.getArgumentTypes()))
    if (failed(setType(port, type, entry.getArgAttrDict(index),
                       findLine(entry, entry.getArgument(index)), "argument")))
      return failure();
  for (auto [index, port, type] :
       llvm::enumerate(signature.results, entry.getResultTypes()))
    if (failed(setType(port, type, entry.getResultAttrDict(index),
                       findLine(entry, getReturned(entry, index)), "result")))
      return failure();
  return success();
}

/// A second port with the same name becomes `name#2`, and so on.
static void makeNamesUnique(MutableArrayRef<Port> ports) {
  llvm::StringSet<> taken;
  for (Port &port : ports) {
    std::string name = port.name;
    for (int number = 2; !taken.insert(port.name).second; ++number)
      port.name = name + "#" + std::to_string(number);
  }
}

LogicalResult fmt::readSignature(ModuleOp module, Signature &signature) {
  FailureOr<func::FuncOp> entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  if (entry->isExternal())
    return entry->emitError("the entry function has no body");
  for (BlockArgument argument : entry->getArguments())
    signature.arguments.emplace_back().name = getArgumentName(argument);
  for (unsigned index = 0; index < entry->getNumResults(); ++index)
    signature.results.emplace_back().name = getResultName(*entry, index);
  makeNamesUnique(signature.arguments);
  makeNamesUnique(signature.results);
  return readTypes(*entry, signature);
}
