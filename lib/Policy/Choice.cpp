//===- Choice.cpp - What a call may choose --------------------------------===//

#include "fmt-mlir/Policy/Choice.h"
#include "fmt-mlir/Support/JSONText.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mlir::fmt;

json::Value mlir::fmt::toJSON(const ChoicePoint &point) {
  const OpInfo &op = point.op;
  return json::Object{
      {"op", toKeyword(op.opClass)},
      {"names", json::Array(map_range(op.names, toJSONText))},
      {"file", toJSONText(op.file)},
      {"line", op.line},
      {"modules", json::Array(map_range(op.modules, toJSONText))},
      {"classes", json::Array(map_range(op.classes, toJSONText))},
      {"pass", toKeyword(op.pass)},
      {"product", op.product ? json::Value(toKeyword(*op.product)) : nullptr},
      {"location", toJSONText(point.location)},
      {"input", point.input},
      {"inputs", point.numInputs},
      {"elements", point.elements},
      {"bits", point.bits}};
}

bool mlir::fmt::fromJSON(const json::Value &value, ChoicePoint &point,
                         json::Path path) {
  json::ObjectMapper mapper(value, path);
  OpInfo &op = point.op;
  std::string opClass, pass;
  std::optional<std::string> product;
  std::vector<std::string> names, modules, classes;
  if (!mapper || !mapper.map("op", opClass) || !mapper.map("names", names) ||
      !mapper.map("file", op.file) || !mapper.map("line", op.line) ||
      !mapper.map("modules", modules) || !mapper.map("classes", classes) ||
      !mapper.map("pass", pass) || !mapper.map("product", product) ||
      !mapper.map("location", point.location) ||
      !mapper.map("input", point.input) ||
      !mapper.map("inputs", point.numInputs) ||
      !mapper.map("elements", point.elements) ||
      !mapper.map("bits", point.bits))
    return false;
  if (errorToBool(joinErrors(
          parseKeyword<OpClass>("op", opClass).moveInto(op.opClass),
          parseKeyword<Direction>("pass", pass).moveInto(op.pass))) ||
      names.empty() || modules.empty()) {
    path.report("expected a choice point");
    return false;
  }
  op.product = fromKeyword<LinearProduct>(product.value_or(""));
  op.names.assign(names.begin(), names.end());
  op.modules.assign(modules.begin(), modules.end());
  op.classes.assign(classes.begin(), classes.end());
  return true;
}

uint64_t mlir::fmt::countBits(const AnyFormat &format, uint64_t elements,
                              uint64_t length) {
  uint64_t bits = elements * getElement(format).spec.getWidth();
  const auto *blocks = std::get_if<BlockFormat>(&format);
  if (!blocks || elements == 0)
    return bits;
  uint64_t scales = 1;
  if (blocks->flatten)
    scales = divideCeil(elements, blocks->block);
  else if (blocks->block != BlockFormat::kWholeTensor)
    scales = divideCeil(elements / length, blocks->rows) *
             divideCeil(length, blocks->block);
  scales *= 1 + blocks->steps.count("offset");
  // A sub-block has one bit of its own.
  bits += blocks->subBlock ? divideCeil(elements, blocks->subBlock) : 0;
  return bits + scales * blocks->scale.spec.getWidth() +
         (blocks->tensorScale ? blocks->tensorScale->spec.getWidth() : 0);
}
