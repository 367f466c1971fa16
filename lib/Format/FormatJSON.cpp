//===- FormatJSON.cpp - Formats as JSON -----------------------------------===//

#include "fmt-mlir/Format/BlockFormat.h"

using namespace llvm;

namespace mlir::fmt {

static json::Value
getBlockParameterJSON(const BlockFormat &format, BlockParameter parameter,
                      function_ref<json::Value(const Format &)> describe) {
  switch (parameter) {
  case BlockParameter::Element:
    return describe(format.element);
  case BlockParameter::Scale:
    return describe(format.scale);
  case BlockParameter::Block:
    if (format.block == BlockFormat::kWholeTensor)
      return "tensor";
    if (format.block == BlockFormat::kWholeRow)
      return "row";
    if (format.rows != 1)
      return json::Array{format.rows, format.block};
    return format.block;
  case BlockParameter::ScaleRule:
    return toKeyword(format.scaleRule);
  case BlockParameter::TensorScale:
    return format.tensorScale ? describe(*format.tensorScale) : "none";
  case BlockParameter::Flatten:
    return format.flatten;
  case BlockParameter::SubBlock:
    return format.subBlock;
  case BlockParameter::Hadamard:
    return format.hadamard.empty() ? "none" : format.hadamard;
  case BlockParameter::HadamardFormat:
    return format.hadamardFormat ? describe(*format.hadamardFormat) : "none";
  case BlockParameter::Requantize:
    return format.requantize;
  case BlockParameter::History:
    return format.history;
  }
  llvm_unreachable("unknown block parameter");
}

json::Value getParameterJSON(const BlockFormat &format,
                             BlockParameter parameter) {
  return getBlockParameterJSON(format, parameter,
                               [](const Format &part) { return part.name; });
}

json::Value annotate(json::Value value, const Origin &origin) {
  if (origin == Origin())
    return value;
  return json::Object{{"value", std::move(value)},
                      {toKeyword(origin.provenance), origin.source}};
}

/// A parameter as a report has it.
static json::Value describe(json::Value value, const Origin &origin) {
  return json::Object{{"value", std::move(value)},
                      {"provenance", toKeyword(origin.provenance)},
                      {"source", origin.source}};
}

json::Value toJSON(const Format &format) {
  json::Object object{{"name", format.name}};
  for (Parameter parameter : getParameters(format.spec))
    object[toKeyword(parameter)] = annotate(
        getParameterJSON(format.spec, parameter), format.getOrigin(parameter));
  if (!format.notes.empty())
    object["notes"] = format.notes;
  if (format.evidence)
    object["evidence"] = json::Object{{"probe", format.evidence->probe},
                                      {"observed", format.evidence->observed}};
  return object;
}

json::Value toJSON(const BlockFormat &format) {
  json::Object object{{"name", format.name}};
  for (BlockParameter parameter : getParameters(format))
    object[toKeyword(parameter)] = annotate(
        getBlockParameterJSON(format, parameter,
                              [](const Format &part) { return toJSON(part); }),
        format.getOrigin(parameter));
  json::Object steps;
  for (const auto &[name, step] : format.steps)
    steps[name] = annotate(step.formula, step.origin);
  if (!steps.empty())
    object["steps"] = std::move(steps);
  if (!format.notes.empty())
    object["notes"] = format.notes;
  return object;
}

json::Object getParametersJSON(const Format &format) {
  json::Object object;
  for (Parameter parameter : getParameters(format.spec))
    object[toKeyword(parameter)] = describe(
        getParameterJSON(format.spec, parameter), format.getOrigin(parameter));
  return object;
}

json::Object getParametersJSON(const BlockFormat &format) {
  json::Object object;
  for (BlockParameter parameter : getParameters(format))
    object[toKeyword(parameter)] = describe(getParameterJSON(format, parameter),
                                            format.getOrigin(parameter));
  for (const auto &[name, step] : format.steps)
    object["steps." + name] = describe(step.formula, step.origin);
  return object;
}

json::Value toJSON(const AnyFormat &format) {
  return std::visit([](const auto &any) { return toJSON(any); }, format);
}

json::Object getParametersJSON(const AnyFormat &format) {
  return std::visit([](const auto &any) { return getParametersJSON(any); },
                    format);
}

json::Object getLimitsJSON(const FloatSpec &spec) {
  return json::Object{{"max", spec.getMax()},
                      {"min_normal", spec.getMinNormal()},
                      {"min_subnormal", spec.getMinSubnormal()},
                      {"eps", spec.getEpsilon()},
                      {"underflow_cliff", spec.getUnderflowCliff()}};
}

} // namespace mlir::fmt
