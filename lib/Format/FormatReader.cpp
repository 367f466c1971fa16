//===- FormatReader.cpp - Formats from text and documents -----------------===//

#include "fmt-mlir/Format/FormatReader.h"
#include "Builtins.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace mlir::fmt {

/// How many format files can name one another in a chain.
constexpr unsigned kMaxFileDepth = 6;

static Expected<Format> requireFloat(Expected<AnyFormat> format) {
  if (!format)
    return format.takeError();
  if (auto *plain = std::get_if<Format>(&*format))
    return std::move(*plain);
  return createStringError(
      "'" + getName(*format) +
      "' is a block format, but a plain float format is needed here");
}

std::string FormatReader::resolvePath(StringRef path) const {
  SmallString<128> resolved(sys::path::is_absolute(path) ? "" : directory);
  sys::path::append(resolved, path);
  return std::string(resolved);
}

/// The built-in formats that a width such as `fp8` may mean.
static std::string spellFamily(StringRef text) {
  if (!text.consume_front_insensitive("float") &&
      !text.consume_front_insensitive("fp") &&
      !text.consume_front_insensitive("f"))
    return "";
  std::string prefix = ("f" + text + "E").str();
  SmallVector<StringRef> family;
  copy_if(getBuiltinNames(), std::back_inserter(family),
          [&](StringRef name) { return name.starts_with(prefix); });
  return join(family, ", ");
}

Expected<AnyFormat> FormatReader::readWithoutOverrides(StringRef text) const {
  if (auto found = defined.find(text); found != defined.end())
    return found->second;
  Expected<std::optional<AnyFormat>> builtin = lookupBuiltin(text);
  if (!builtin)
    return builtin.takeError();
  if (std::optional<AnyFormat> &format = *builtin)
    return std::move(*format);

  std::string path = resolvePath(text);
  // A dot alone does not make a path, as in torch.int32.
  bool namesFile =
      text.contains('/') ||
      is_contained({".yaml", ".yml", ".json"}, sys::path::extension(text));
  if (namesFile || (!text.empty() && sys::fs::exists(path))) {
    if (depth == kMaxFileDepth)
      return createStringError(
          "format files name one another in a circle, or more than " +
          Twine(kMaxFileDepth) + " deep");
    Expected<DocumentNode> root = DocumentNode::load(path);
    if (!root)
      return root.takeError();
    return readFile(*root, depth + 1);
  }
  if (text.contains(':'))
    return createStringError("write each override in '" + text +
                             "' as :parameter=value");
  auto names = to_vector_of<StringRef>(make_first_range(defined));
  names.append(getBuiltinNames());
  if (std::string family = spellFamily(text); !family.empty())
    return createStringError("unknown format '" + text +
                             "'; those of that width are " + family);
  return createStringError(
      toString(makeUnknownError("format", text, names)) +
      " (a short form such as e6m9b31 or a YAML file works too)");
}

/// A step that a valid `format` adds to its `base` and does not use is most
/// likely a misspelt one of those.
static Error checkAddedSteps(const AnyFormat &format, const AnyFormat &base) {
  const auto *block = std::get_if<BlockFormat>(&format);
  if (!block)
    return Error::success();
  const auto &inherited = std::get<BlockFormat>(base).steps;
  for (const std::string &name : make_first_range(block->steps)) {
    if (inherited.empty() || inherited.contains(name) || name == "value")
      continue;
    BlockFormat without = *block;
    without.steps.erase(name);
    if (!errorToBool(without.verify()))
      return createStringError("nothing uses the step '" + name +
                               "'; the format's steps are " +
                               join(make_first_range(inherited), ", "));
  }
  return Error::success();
}

Expected<AnyFormat> FormatReader::read(StringRef text) const {
  // Overrides come off the right end, since a path can have colons too.
  StringRef base = text.trim();
  SmallVector<StringRef> overrides;
  while (base.rsplit(':').second.contains('=') &&
         !sys::fs::exists(resolvePath(base))) {
    overrides.push_back(base.rsplit(':').second);
    base = base.rsplit(':').first;
  }
  Expected<AnyFormat> format = readWithoutOverrides(base);
  if (!format)
    return format;
  AnyFormat original = *format;
  for (StringRef item : reverse(overrides)) {
    auto [name, value] = item.split('=');
    if (Error error = applyOverride(*format, name.trim(), value.trim()))
      return createStringError("in '" + text +
                               "': " + toString(std::move(error)));
  }
  if (Error error = verify(*format))
    return error;
  if (Error error = checkAddedSteps(*format, original))
    return error;
  return format;
}

/// Without a `base`, requires the parameters that have no default.
static Error checkRequired(const DocumentNode &node, ArrayRef<StringRef> keys) {
  if (node.find("base"))
    return Error::success();
  for (StringRef key : keys)
    if (!node.find(key))
      return node.error("the key '" + key +
                        "' is missing, and it has no default");
  return Error::success();
}

/// What a bare value in `node` is: an override of its `base`, or unstated.
static Origin getBareOrigin(const DocumentNode &node) {
  return node.find("base") ? Origin::getOverridden() : Origin();
}

template <typename Key>
static void setOrigin(std::map<Key, Origin> &origins, Key key, Origin origin) {
  if (origin == Origin())
    origins.erase(key);
  else
    origins[key] = std::move(origin);
}

/// Reads a scalar or, if it `mayBeList`, a list of those as `[a, b]`.
static Error readTextOrList(const DocumentNode &node, bool mayBeList,
                            std::string &text) {
  if (!mayBeList || !node.isSequence())
    return node.readText(text);
  SmallVector<std::string> items;
  for (const DocumentNode &item : node.children)
    if (Error error = item.readText(items.emplace_back()))
      return error;
  text = "[" + join(items, ", ") + "]";
  return Error::success();
}

Error FormatReader::readFloatMapping(const DocumentNode &node,
                                     Format &format) const {
  if (Error error = node.checkKeys(
          getKeywordsAnd<Parameter>({"name", "base", "notes", "evidence"})))
    return error;
  // A codebook decides which other parameters there are, so it comes first.
  SmallVector<const DocumentNode *> entries;
  bool hasCodebook = false;
  for (const DocumentNode &entry : node.children) {
    bool isCodebook = entry.key == "encoding" || entry.key == "table";
    if (isCodebook && std::exchange(hasCodebook, true))
      return entry.keyError("'encoding' cannot go with 'table'");
    entries.insert(isCodebook ? entries.begin() : entries.end(), &entry);
  }
  if (!hasCodebook)
    if (Error error = checkRequired(node, {"exponent", "mantissa", "bias"}))
      return error;
  for (const DocumentNode &entry : make_pointee_range(entries)) {
    std::optional<Parameter> parameter = fromKeyword<Parameter>(entry.key);
    if (!parameter)
      continue;
    Origin origin = getBareOrigin(node);
    Expected<const DocumentNode &> value = entry.readAnnotated(origin);
    if (!value)
      return value.takeError();
    std::string text;
    if (Error error =
            readTextOrList(*value, parameter == Parameter::Table, text))
      return error;
    if (Error error = format.override(*parameter, text))
      return value->locate(std::move(error));
    setOrigin(format.origins, *parameter, std::move(origin));
  }
  if (!node.find("base"))
    format.name = getShortForm(format.spec);

  if (const DocumentNode *files = node.find("evidence")) {
    if (Error error = files->checkKeys({"probe", "observed"}))
      return error;
    if (Error error = checkRequired(*files, {"probe", "observed"}))
      return error;
    Evidence &evidence = format.evidence.emplace();
    for (const DocumentNode &file : files->children) {
      std::string &path =
          file.key == "probe" ? evidence.probe : evidence.observed;
      if (Error error = file.readText(path))
        return error;
      // The format outlives this directory's being the current one, in IR.
      SmallString<128> absolute(resolvePath(path));
      if (std::error_code code = sys::fs::make_absolute(absolute))
        return file.locate(errorCodeToError(code));
      path = std::string(absolute);
    }
  }
  return node.readOptionalText("notes", format.notes);
}

/// The field for a parameter that is a format, or null for another parameter.
static Format *getPart(BlockFormat &format, BlockParameter parameter) {
  if (parameter == BlockParameter::TensorScale)
    return &format.tensorScale.emplace();
  if (parameter == BlockParameter::HadamardFormat)
    return &format.hadamardFormat.emplace();
  if (parameter == BlockParameter::Element)
    return &format.element;
  return parameter == BlockParameter::Scale ? &format.scale : nullptr;
}

static Error setBlock(BlockFormat &format, StringRef value) {
  auto readSize = [](StringRef text, unsigned &size) {
    return !text.trim().getAsInteger(10, size) && size != 0 &&
           size != BlockFormat::kWholeRow;
  };
  format.rows = 1;
  format.block =
      value == "row" ? BlockFormat::kWholeRow : BlockFormat::kWholeTensor;
  auto [rows, columns] = value.split(',');
  if (value == "tensor" || value == "row" || readSize(value, format.block) ||
      (rows.consume_front("[") && columns.consume_back("]") &&
       readSize(rows, format.rows) && readSize(columns, format.block)))
    return Error::success();
  return createStringError("block must be a positive integer or 'tensor', "
                           "'row', or a tile such as [128, 128], but is '" +
                           value + "'");
}

Error FormatReader::setBlockParameter(BlockFormat &format,
                                      BlockParameter parameter,
                                      StringRef value) const {
  using enum BlockParameter;
  StringRef name = toKeyword(parameter);
  if (value == "none" &&
      (parameter == TensorScale || parameter == HadamardFormat)) {
    (parameter == TensorScale ? format.tensorScale : format.hadamardFormat)
        .reset();
    return Error::success();
  }
  switch (parameter) {
  case Element:
  case Scale:
  case TensorScale:
  case HadamardFormat:
    return readFloat(value).moveInto(*getPart(format, parameter));
  case Block:
    return setBlock(format, value);
  case ScaleRule:
    if (!format.steps.empty())
      return createStringError(
          "this format has steps in place of a scale_rule");
    return parseKeyword<fmt::ScaleRule>(name, value).moveInto(format.scaleRule);
  case Flatten:
    return parseBoolean(name, value, format.flatten);
  case Requantize:
    return parseBoolean(name, value, format.requantize);
  case SubBlock:
    return parseInteger(name, value, format.subBlock);
  case History:
    return parseInteger(name, value, format.history);
  case Hadamard:
    format.hadamard = value == "none" ? "" : value;
    return Error::success();
  }
  llvm_unreachable("unknown block parameter");
}

/// Adds to the steps of `format`, which may have those of its base.
static Error readSteps(const DocumentNode &node, const Origin &bareOrigin,
                       BlockFormat &format) {
  if (!node.isMapping())
    return node.error("'steps' must map names to formulas");
  for (const DocumentNode &entry : node.children) {
    Step &step = format.steps[entry.key] = {"", bareOrigin};
    Expected<const DocumentNode &> value = entry.readAnnotated(step.origin);
    if (!value)
      return value.takeError();
    if (Error error = value->readText(step.formula))
      return error;
  }
  return Error::success();
}

Error FormatReader::readBlockMapping(const DocumentNode &node,
                                     BlockFormat &format) const {
  if (Error error = node.checkKeys(
          getKeywordsAnd<BlockParameter>({"steps", "name", "base", "notes"})))
    return error;
  if (Error error = checkRequired(node, {"element", "scale", "block"}))
    return error;
  if (const DocumentNode *steps = node.find("steps"))
    if (Error error = readSteps(*steps, getBareOrigin(node), format))
      return error;
  for (const DocumentNode &entry : node.children) {
    std::optional<BlockParameter> parameter =
        fromKeyword<BlockParameter>(entry.key);
    if (!parameter)
      continue;
    Origin origin = getBareOrigin(node);
    Expected<const DocumentNode &> value = entry.readAnnotated(origin);
    if (!value)
      return value.takeError();
    setOrigin(format.origins, *parameter, std::move(origin));
    if (Format *part =
            value->isMapping() ? getPart(format, *parameter) : nullptr) {
      if (Error error = readFloat(*value).moveInto(*part))
        return error;
      continue;
    }
    std::string text;
    if (Error error =
            readTextOrList(*value, parameter == BlockParameter::Block, text))
      return error;
    if (Error error = setBlockParameter(format, *parameter, text))
      return value->locate(std::move(error));
  }
  json::Value block = getParameterJSON(format, BlockParameter::Block);
  format.name =
      formatv("{0} in blocks of {1} ({2} {3}{4})", format.element.name,
              block.getAsString() ? "a " + block.getAsString()->str()
                                  : formatv("{0}", block).str(),
              format.steps.empty() ? toKeyword(format.scaleRule) : "steps to",
              format.scale.name,
              format.tensorScale ? ", " + format.tensorScale->name : "");
  return node.readOptionalText("notes", format.notes);
}

Expected<AnyFormat> FormatReader::read(const DocumentNode &node,
                                       StringRef defaultName) const {
  AnyFormat format;
  if (node.isSequence())
    return node.error("expected one format, but found a list");
  if (node.isScalar()) {
    if (Error error = read(node.text).moveInto(format))
      return node.locate(std::move(error));
    return format;
  }

  if (const DocumentNode *base = node.find("base")) {
    if (Error error = read(*base).moveInto(format))
      return error;
  } else if (any_of(node.children, [](const DocumentNode &entry) {
               return fromKeyword<BlockParameter>(entry.key).has_value();
             })) {
    format = BlockFormat();
  }
  AnyFormat original = format;
  auto *block = std::get_if<BlockFormat>(&format);
  if (Error error = block ? readBlockMapping(node, *block)
                          : readFloatMapping(node, std::get<Format>(format)))
    return error;

  std::string name = defaultName.str();
  if (Error error = node.readOptionalText("name", name))
    return error;
  if (!name.empty())
    std::visit([&](auto &named) { named.name = name; }, format);
  if (Error error = verify(format))
    return node.locate(std::move(error));
  if (Error error = checkAddedSteps(format, original))
    return node.locate(std::move(error));
  return format;
}

Expected<Format> FormatReader::readFloat(StringRef text) const {
  return requireFloat(read(text));
}

Expected<Format> FormatReader::readFloat(const DocumentNode &node) const {
  Expected<AnyFormat> format = read(node);
  if (!format)
    return format.takeError();
  Expected<Format> plain = requireFloat(std::move(format));
  if (!plain)
    return node.locate(plain.takeError());
  return plain;
}

Expected<AnyFormat> FormatReader::readFile(const DocumentNode &root,
                                           unsigned depth) {
  if (!root.isMapping())
    return root.error("a format file holds a mapping with the keys exponent, "
                      "mantissa and bias, or element, scale and block, each "
                      "followed by a colon and a space");
  StringRef path = root.getFileName();
  std::string stem = sys::path::stem(path).str();
  return FormatReader(sys::path::parent_path(path), depth)
      .read(root, json::isUTF8(stem) ? stem : "");
}

Expected<AnyFormat> parseAnyFormat(StringRef text, StringRef directory) {
  return FormatReader(directory).read(text);
}

Expected<Format> parseFormat(StringRef text, StringRef directory) {
  return FormatReader(directory).readFloat(text);
}

Expected<AnyFormat> parseAnyFormatDocument(StringRef contents,
                                           StringRef fileName) {
  Expected<DocumentNode> root = DocumentNode::parse(contents, fileName);
  if (!root)
    return root.takeError();
  return FormatReader::readFile(*root);
}

Expected<Format> parseFormatDocument(StringRef contents, StringRef fileName) {
  return requireFloat(parseAnyFormatDocument(contents, fileName));
}

Error applyOverride(AnyFormat &format, StringRef parameter, StringRef value,
                    StringRef directory) {
  return FormatReader(directory).applyOverride(format, parameter, value);
}

} // namespace mlir::fmt
