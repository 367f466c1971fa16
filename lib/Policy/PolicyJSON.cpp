//===- PolicyJSON.cpp - Policies as JSON ----------------------------------===//

#include "fmt-mlir/Policy/PolicyJSON.h"

using namespace llvm;
using namespace mlir::fmt;

static json::Value matchToJSON(const Match &match) {
  json::Object object;
  if (!match.ops.empty())
    object["op"] = json::Array(map_range(match.ops, toKeyword<OpClass>));
  if (!match.products.empty())
    object["product"] =
        json::Array(map_range(match.products, toKeyword<LinearProduct>));
  if (!match.name.empty())
    object["name"] = match.name;
  if (!match.otherNames.empty())
    object["name"] = json::Array(
        concat<const std::string>(ArrayRef(match.name), match.otherNames));
  if (!match.file.empty())
    object["file"] = match.file;
  if (!match.modules.empty())
    object["module"] = match.modules;
  if (!match.classes.empty())
    object["class"] = match.classes;
  if (!match.lines.empty())
    object["line"] =
        json::Array(map_range(match.lines, [](const SourceLine &each) {
          return each.file + ":" + std::to_string(each.line);
        }));
  if (match.pass)
    object["pass"] = toKeyword(*match.pass);
  return object;
}

static json::Value inputsToJSON(const Rule &rule) {
  if (rule.inputSlots.empty())
    return rule.inputs;
  json::Array list;
  json::Object roles;
  for (auto [index, slot] : enumerate(rule.inputSlots)) {
    list.push_back(slot ? toJSON(rule.inputs[*slot]) : nullptr);
    if (slot && rule.inputsByRole)
      roles[toKeyword(static_cast<OperandRole>(index))] = list.back();
  }
  return rule.inputsByRole ? json::Value(std::move(roles)) : std::move(list);
}

static json::Value accumulatorToJSON(const Accumulator &accumulator) {
  using enum AccumulatorParameter;
  json::Object object;
  auto set = [&](AccumulatorParameter parameter, json::Value value) {
    auto found = accumulator.origins.find(parameter);
    if (found != accumulator.origins.end())
      value = annotate(std::move(value), found->second);
    object[toKeyword(parameter)] = std::move(value);
  };
  if (accumulator.rescale)
    set(Rescale, toKeyword(*accumulator.rescale));
  if (accumulator.kind != Accumulator::Kind::Plain)
    set(Format, toJSON(accumulator.format));
  if (accumulator.product)
    set(Product, toJSON(*accumulator.product));
  if (!accumulator.unit.empty()) {
    set(Unit, accumulator.unit);
  } else if (accumulator.block != 0) {
    set(Block, accumulator.block);
    set(Align, accumulator.align);
  }
  if (accumulator.flushInputs ||
      accumulator.origins.contains(AccumulatorParameter::FlushInputs))
    set(FlushInputs, accumulator.flushInputs);
  if (accumulator.outer) {
    set(Chunk, accumulator.chunk);
    set(Outer, toJSON(*accumulator.outer));
  }
  return object;
}

static json::Value ruleToJSON(const Rule &rule) {
  json::Object object{{"match", matchToJSON(rule.match)}};
  if (!rule.inputs.empty())
    object["inputs"] = inputsToJSON(rule);
  if (rule.keep)
    object["keep"] = true;
  if (rule.masterWeights)
    object["master_weights"] = true;
  if (rule.compute)
    object["compute"] = toJSON(*rule.compute);
  if (rule.accumulate)
    object["accumulate"] = accumulatorToJSON(*rule.accumulate);
  if (rule.result)
    object["result"] = toJSON(*rule.result);
  return object;
}

json::Value mlir::fmt::toJSON(const Policy &policy) {
  json::Object proxies;
  for (const Proxy &proxy : policy.proxies)
    proxies[proxy.type] = json::Object{{"format", toJSON(proxy.format)},
                                       {"boundary", toKeyword(proxy.boundary)}};
  json::Object object{
      {"proxy", std::move(proxies)},
      {"rules", json::Array(map_range(policy.rules, ruleToJSON))}};
  if (policy.granularity != Granularity::Op)
    object["granularity"] = toKeyword(policy.granularity);
  if (!policy.via.empty())
    object["via"] = policy.via;
  if (!policy.notes.empty())
    object["notes"] = policy.notes;
  return object;
}
