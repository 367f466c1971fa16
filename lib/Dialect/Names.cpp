//===- Names.cpp - What users call the parts of a model -------------------===//

#include "fmt-mlir/Dialect/Names.h"

#include "fmt-mlir/Dialect/Marks.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

StringRef fmt::getLocationName(Location loc) {
  auto named = loc->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : "";
}

StringRef fmt::getLocationFile(Location loc) {
  auto frame = loc->findInstanceOf<FileLineColRange>();
  return frame ? frame.getFilename().getValue() : "";
}

std::string fmt::getLocationLine(Location loc) {
  auto frame = loc->findInstanceOf<FileLineColRange>();
  if (!frame)
    return "";
  return llvm::formatv("{0}:{1}:{2}", frame.getFilename().getValue(),
                       frame.getStartLine(), frame.getStartColumn());
}

std::string fmt::getArgumentName(BlockArgument argument) {
  StringRef name = getLocationName(argument.getLoc());
  return name.empty() ? "arg" + std::to_string(argument.getArgNumber())
                      : name.str();
}

std::string fmt::getResultName(func::FuncOp function, unsigned index) {
  for (StringAttr name :
       {function.getResultAttrOfType<StringAttr>(index, "jax.result_info"),
        mark::Name::getOnResult(function, index)})
    if (name && !name.empty())
      return name.str();
  return "result" + std::to_string(index);
}
