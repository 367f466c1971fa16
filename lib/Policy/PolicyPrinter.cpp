//===- PolicyPrinter.cpp - Policies as YAML -------------------------------===//

#include "fmt-mlir/Policy/PolicyJSON.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fmt;

/// The name of `value`, if it is a format that its name alone gives.
static std::optional<StringRef> getSufficientName(const json::Value &value) {
  const json::Object *object = value.getAsObject();
  if (!object || !(object->get("exponent") || object->get("element") ||
                   object->get("encoding")))
    return std::nullopt;
  StringRef name = object->getString("name").value_or("");
  std::optional<AnyFormat> named = expectedToOptional(parseAnyFormat(name));
  return named && toJSON(*named) == value ? std::optional(name) : std::nullopt;
}

/// In YAML's flow style. Only keys go without quotes.
static std::string spell(const json::Value &value) {
  if (std::optional<StringRef> name = getSufficientName(value))
    return spell(*name);
  if (const json::Array *list = value.getAsArray())
    return list->size() == 1 ? spell(list->front())
                             : "[" + join(map_range(*list, spell), ", ") + "]";
  const json::Object *object = value.getAsObject();
  if (!object)
    return formatv("{0}", value);
  SmallVector<std::string> fields;
  for (const auto *field : json::sortedElements(*object))
    fields.push_back(field->first.str() + ": " + spell(field->second));
  return "{" + join(fields, ", ") + "}";
}

/// Puts the parts of a long `value` on lines of their own.
static void printField(raw_ostream &os, StringRef key, const json::Value &value,
                       unsigned column) {
  constexpr size_t kWidth = 100;
  std::string text = spell(value);
  const json::Array *list = value.getAsArray();
  os << key << ":";
  if (column + key.size() + text.size() + 2 <= kWidth || value.getAsString() ||
      (list && list->size() == 1)) {
    os << " " << text << "\n";
    return;
  }
  os << "\n";
  if (list)
    for (const json::Value &item : *list)
      os.indent(column + 2) << "- " << spell(item) << "\n";
  else
    for (const auto *field : json::sortedElements(*value.getAsObject()))
      printField(os.indent(column + 2), field->first, field->second,
                 column + 2);
}

void mlir::fmt::printPolicy(raw_ostream &os, const Policy &policy) {
  json::Value value = toJSON(policy);
  json::Object &document = *value.getAsObject();
  if (policy.proxies.empty())
    document.erase("proxy");
  for (StringRef key : {"notes", "granularity", "via", "proxy"})
    if (const json::Value *field = document.get(key))
      printField(os, key, *field, 0);
  os << (policy.rules.empty() ? "rules: []\n" : "rules:\n");
  for (json::Value &rule : *document.getArray("rules")) {
    json::Object &fields = *rule.getAsObject();
    printField(os << "  - ", "match", fields["match"], 4);
    fields.erase("match");
    for (const auto *field : json::sortedElements(fields))
      printField(os.indent(4), field->first, field->second, 4);
  }
}

void mlir::fmt::printPolicyFile(raw_ostream &os, const Policy &policy,
                                StringRef path) {
  if (path.ends_with_insensitive(".json"))
    os << formatv("{0:2}\n", toJSON(policy));
  else
    printPolicy(os, policy);
}
