//===- PolicyReader.cpp - Policies from YAML ------------------------------===//

#include "MatchReader.h"
#include "fmt-mlir/Format/FormatReader.h"
#include "fmt-mlir/Policy/Policy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace mlir::fmt;

/// The limits on a matrix unit, which is unrolled and adds in 64-bit integers.
constexpr unsigned kMaxUnitBlock = 256;
constexpr unsigned kMaxUnitAlign = 52;

/// Reads a format's text, among whose overrides may be `:boundary=`.
static Expected<Proxy> readProxyText(const FormatReader &reader, StringRef type,
                                     StringRef text) {
  Boundary boundary = Boundary::Values;
  SmallVector<StringRef> parts;
  for (StringRef part : split(text, ':')) {
    if (!part.consume_front("boundary="))
      parts.push_back(part);
    else if (Error error =
                 parseKeyword<Boundary>("boundary", part).moveInto(boundary))
      return error;
  }
  Expected<Format> format = reader.readFloat(join(parts, ":"));
  if (!format)
    return format.takeError();
  return Proxy::get(type, std::move(*format), boundary);
}

Expected<Proxy> mlir::fmt::parseProxy(StringRef text) {
  auto [type, format] = text.split('=');
  if (format.empty())
    return createStringError(
        "write a proxy as TYPE=FORMAT, such as f16=e6m9b31, not '" + text +
        "'");
  return readProxyText(FormatReader(""), type.trim(), format);
}

static Error parseInRange(StringRef name, StringRef text, unsigned max,
                          unsigned &result) {
  if (Error error = parseInteger(name, text, result))
    return error;
  if (result < 1 || result > max)
    return createStringError(name + " must be from 1 to " + Twine(max) +
                             ", but is " + text);
  return Error::success();
}

/// Sets one of the parameters that are not formats.
static Error setScalar(Accumulator &accumulator, AccumulatorParameter parameter,
                       StringRef text) {
  StringRef name = toKeyword(parameter);
  switch (parameter) {
  case AccumulatorParameter::Block:
    return parseInRange(name, text, kMaxUnitBlock, accumulator.block);
  case AccumulatorParameter::Align:
    return parseInRange(name, text, kMaxUnitAlign, accumulator.align);
  case AccumulatorParameter::Chunk:
    return parseInRange(name, text, INT32_MAX, accumulator.chunk);
  case AccumulatorParameter::FlushInputs:
    return parseBoolean(name, text, accumulator.flushInputs);
  case AccumulatorParameter::Rescale:
    return parseKeyword<Rescale>(name, text).moveInto(accumulator.rescale);
  default:
    accumulator.unit = text.lower();
    if (!is_contained(getUnitNames(), accumulator.unit))
      return makeUnknownError(name, text, getUnitNames());
    return Error::success();
  }
}

/// Refuses keys that contradict each other, or that lack their partner.
static Error checkAccumulatorKeys(const DocumentNode &node) {
  using Pair = std::pair<StringRef, StringRef>;
  if (Error error = node.checkKeys(getKeywordsAnd<AccumulatorParameter>({})))
    return error;
  for (auto [key, other] : {Pair{"block", "unit"},
                            {"align", "unit"},
                            {"product", "unit"},
                            {"product", "block"},
                            {"rescale", "chunk"}})
    if (node.find(key) && node.find(other))
      return node.find(key)->keyError("'" + key + "' cannot go with '" + other +
                                      "'");
  for (auto [key, other] : {Pair{"block", "align"},
                            {"align", "block"},
                            {"chunk", "outer"},
                            {"outer", "chunk"}})
    if (node.find(key) && !node.find(other))
      return node.find(key)->keyError("'" + key + "' needs '" + other +
                                      "' beside it");
  if (const DocumentNode *flush = node.find("flush_inputs");
      flush && !node.find("unit") && !node.find("block"))
    return flush->keyError(
        "'flush_inputs' is for matrix units; elsewhere, give 'inputs' a format "
        "with subnormals=flush_before");
  if (!node.find("format") &&
      !(node.find("rescale") && node.children.size() == 1))
    return node.error("the key 'format' is missing");
  return Error::success();
}

namespace {

class PolicyReader {
public:
  explicit PolicyReader(StringRef fileName)
      : formats(sys::path::parent_path(fileName)) {}

  Error readPolicy(const DocumentNode &root, Policy &policy);

private:
  Error readProxy(const DocumentNode &entry, Proxy &proxy);
  Error readRule(const DocumentNode &node, Rule &rule);
  Error readRuleField(const DocumentNode &field, Rule &rule);
  Error readInputs(const DocumentNode &node, Rule &rule);
  Error readAccumulator(const DocumentNode &node, Accumulator &accumulator);
  Error readFormat(const DocumentNode &node, AnyFormat &format);
  Error readFormat(const DocumentNode &node, Format &format);

  /// Reports list formats by name, so a different format that comes under a
  /// name already in use gets a number after it.
  template <typename T>
  void makeNameUnique(T &format) {
    std::vector<AnyFormat> &namesakes = seen[format.name];
    size_t index = find(namesakes, AnyFormat(format)) - namesakes.begin();
    if (index == namesakes.size())
      namesakes.emplace_back(format);
    if (index != 0)
      format.name += "#" + utostr(index + 1);
  }

  FormatReader formats;
  std::map<std::string, std::vector<AnyFormat>> seen;
};

} // namespace

Error PolicyReader::readFormat(const DocumentNode &node, AnyFormat &format) {
  if (Error error = formats.read(node).moveInto(format))
    return error;
  std::visit([&](auto &named) { makeNameUnique(named); }, format);
  return Error::success();
}

Error PolicyReader::readFormat(const DocumentNode &node, Format &format) {
  if (Error error = formats.readFloat(node).moveInto(format))
    return error;
  makeNameUnique(format);
  return Error::success();
}

Error PolicyReader::readProxy(const DocumentNode &entry, Proxy &proxy) {
  if (Error error = Proxy::get(entry.key, Format()).moveInto(proxy))
    return entry.keyError(toString(std::move(error)));
  if (entry.isScalar()) {
    if (Error error =
            readProxyText(formats, entry.key, entry.text).moveInto(proxy))
      return entry.locate(std::move(error));
    makeNameUnique(proxy.format);
    return Error::success();
  }
  const DocumentNode *format = entry.find("format");
  if (!format)
    return readFormat(entry, proxy.format);
  if (Error error = entry.checkKeys({"format", "boundary"}))
    return error;
  if (const DocumentNode *boundary = entry.find("boundary"))
    if (Error error = parseKeyword<Boundary>("boundary", boundary->text)
                          .moveInto(proxy.boundary))
      return boundary->locate(std::move(error));
  return readFormat(*format, proxy.format);
}

Error PolicyReader::readAccumulator(const DocumentNode &node,
                                    Accumulator &accumulator) {
  if (!node.isMapping() || any_of(node.children, [](const DocumentNode &entry) {
        return entry.key == "base" || fromKeyword<Parameter>(entry.key);
      }))
    return readFormat(node, accumulator.format);
  if (Error error = checkAccumulatorKeys(node))
    return error;
  for (AccumulatorParameter parameter :
       getEnumerators<AccumulatorParameter>()) {
    const DocumentNode *entry = node.find(toKeyword(parameter));
    if (!entry)
      continue;
    Expected<const DocumentNode &> value =
        entry->readAnnotated(accumulator.origins[parameter]);
    if (!value)
      return value.takeError();
    Format *format = parameter == AccumulatorParameter::Format
                         ? &accumulator.format
                     : parameter == AccumulatorParameter::Product
                         ? &accumulator.product.emplace()
                     : parameter == AccumulatorParameter::Outer
                         ? &accumulator.outer.emplace()
                         : nullptr;
    if (Error error = format ? readFormat(*value, *format)
                             : value->locate(setScalar(accumulator, parameter,
                                                       value->text)))
      return error;
  }
  if (!accumulator.unit.empty())
    accumulator.kind = Accumulator::Kind::NamedUnit;
  else if (accumulator.block != 0)
    accumulator.kind = Accumulator::Kind::MatrixUnit;
  else if (!node.find("format"))
    std::tie(accumulator.kind, accumulator.format) =
        std::pair(Accumulator::Kind::Plain, cantFail(parseFormat("f32")));
  return Error::success();
}

static bool isNull(const DocumentNode &node) {
  return node.isScalar() && is_contained({"null", "~"}, node.text);
}

/// Whether `node` maps roles to formats, and is not a format's own mapping. A
/// role in the plural counts, so that the error suggests the right key.
static bool choosesByRole(const DocumentNode &node) {
  return node.isMapping() &&
         any_of(getKeywords(OperandRole{}), [&](StringRef role) {
           return node.find(role) || node.find(role.str() + "s");
         });
}

Error PolicyReader::readInputs(const DocumentNode &node, Rule &rule) {
  rule.inputsByRole = choosesByRole(node);
  if (rule.inputsByRole) {
    if (Error error = node.checkKeys(getKeywordsAnd<OperandRole>({})))
      return error;
    rule.inputSlots.resize(getKeywords(OperandRole{}).size());
  }
  ArrayRef<DocumentNode> items =
      rule.inputsByRole ? ArrayRef(node.children) : node.getItems();
  if (items.empty())
    return node.error("the list is empty; leave out 'inputs' to round none");
  if (!rule.inputsByRole && any_of(items, isNull))
    rule.inputSlots.resize(items.size());

  for (auto [index, item] : enumerate(items)) {
    if (isNull(item))
      continue;
    if (!rule.inputSlots.empty())
      rule.inputSlots[rule.inputsByRole
                          ? to_underlying(*fromKeyword<OperandRole>(item.key))
                          : index] = rule.inputs.size();
    if (Error error = readFormat(item, rule.inputs.emplace_back()))
      return error;
  }
  return Error::success();
}

Error PolicyReader::readRuleField(const DocumentNode &field, Rule &rule) {
  if (field.key == "match")
    return readMatch(field, rule.match);
  if (field.key == "compute")
    return readFormat(field, rule.compute.emplace());
  if (field.key == "accumulate")
    return readAccumulator(field, rule.accumulate.emplace(Accumulator()));
  if (field.key == "result")
    return readFormat(field, rule.result.emplace());
  if (field.key == "master_weights")
    return field.locate(
        parseBoolean("master_weights", field.text, rule.masterWeights));
  if (field.key == "keep")
    return field.locate(parseBoolean("keep", field.text, rule.keep));
  return field.key == "inputs" ? readInputs(field, rule) : Error::success();
}

Error PolicyReader::readRule(const DocumentNode &node, Rule &rule) {
  if (Error error =
          node.checkKeys({"match", "inputs", "compute", "accumulate", "product",
                          "result", "keep", "master_weights", "notes"}))
    return error;
  rule.location = node.children.empty()
                      ? node.getLocation()
                      : node.children.front().getKeyLocation();
  for (const DocumentNode &field : node.children)
    if (Error error = readRuleField(field, rule))
      return error;

  if (rule.keep && !rule.empty())
    return node.find("keep")->keyError(
        "an op that is kept rounds nothing; leave out 'keep', or the formats");

  // `product` may also stand beside a plain `accumulate: F`.
  if (const DocumentNode *product = node.find("product")) {
    if (!rule.accumulate || rule.accumulate->product ||
        rule.accumulate->kind != Accumulator::Kind::Sequential)
      return product->keyError("'product' needs an 'accumulate' that is not a "
                               "matrix unit and has no product of its own");
    if (Error error = readFormat(*product, rule.accumulate->product.emplace()))
      return error;
  }

  // Without one for each, the factors' formats are only known at each op.
  if (!rule.accumulate || rule.inputs.empty() || !rule.inputSlots.empty())
    return Error::success();
  return node.find("accumulate")
      ->locate(resolveUnit(*rule.accumulate, getElement(*rule.getInput(0)),
                           getElement(*rule.getInput(1)))
                   .takeError());
}

Error PolicyReader::readPolicy(const DocumentNode &root, Policy &policy) {
  if (Error error = root.checkKeys({"formats", "proxy", "rules", "recipe",
                                    "granularity", "via", "notes"}))
    return error;
  if (const DocumentNode *via = root.find("via")) {
    if (via->text != "f16" && via->text != "bf16")
      return via->locate(makeUnknownError("via", via->text, {"f16", "bf16"}));
    policy.via = via->text;
  }
  if (const DocumentNode *granularity = root.find("granularity"))
    if (Error error =
            parseKeyword<Granularity>("granularity", granularity->text)
                .moveInto(policy.granularity))
      return granularity->locate(std::move(error));
  if (const DocumentNode *named = root.find("formats")) {
    if (!named->isMapping())
      return named->error("'formats' must map names to formats");
    for (const DocumentNode &entry : named->children) {
      Expected<AnyFormat> format = formats.read(entry, entry.key);
      if (!format)
        return format.takeError();
      formats.define(entry.key, std::move(*format));
    }
  }
  if (const DocumentNode *proxies = root.find("proxy")) {
    if (!proxies->isMapping())
      return proxies->error(
          "'proxy' must map types to formats, as {f16: e6m9b31} does");
    for (const DocumentNode &entry : proxies->children) {
      Proxy proxy;
      if (Error error = readProxy(entry, proxy))
        return error;
      if (any_of(policy.proxies,
                 [&](const Proxy &other) { return other.type == proxy.type; }))
        return entry.keyError(proxy.type + " is already a proxy");
      policy.proxies.push_back(std::move(proxy));
    }
  }
  if (const DocumentNode *rules = root.find("rules")) {
    if (!rules->isSequence())
      return rules->error("'rules' must be a list; start each rule with '- '");
    for (const DocumentNode &item : rules->children)
      if (Error error = readRule(item, policy.rules.emplace_back()))
        return error;
  }
  if (const DocumentNode *recipe = root.find("recipe"))
    if (Error error = policy.addRecipe(recipe->text))
      return recipe->locate(std::move(error));
  return root.readOptionalText("notes", policy.notes);
}

static Expected<Policy> readDocument(Expected<DocumentNode> root) {
  if (!root)
    return root.takeError();
  Policy policy;
  if (Error error = PolicyReader(root->getFileName()).readPolicy(*root, policy))
    return error;
  return policy;
}

Expected<Policy> mlir::fmt::loadPolicy(StringRef path) {
  if (is_contained(getRecipeNames(), path) && !sys::fs::exists(path))
    return createStringError("'" + path +
                             "' is no file but a recipe; give it as recipe= "
                             "or --recipe");
  return readDocument(DocumentNode::load(path));
}

Expected<Policy> mlir::fmt::parsePolicy(StringRef contents,
                                        StringRef fileName) {
  return readDocument(DocumentNode::parse(contents, fileName));
}
