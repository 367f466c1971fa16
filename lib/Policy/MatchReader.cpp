//===- MatchReader.cpp - The `match` of a rule from YAML ------------------===//

#include "MatchReader.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using namespace mlir::fmt;

static Error checkGlob(const DocumentNode &node, StringRef glob) {
  if (glob.empty())
    return node.error("the glob is empty; write \"*\" to match everything");
  return node.locate(GlobPattern::create(glob).takeError());
}

static Error readGlob(const DocumentNode &node, std::string &glob) {
  if (Error error = node.readText(glob))
    return error;
  return checkGlob(node, glob);
}

static Error readLine(const DocumentNode &node, SourceLine &line) {
  // A report's location has a column too.
  auto [file, number] = StringRef(node.text).rsplit(':');
  if (auto [before, last] = file.rsplit(':'); !last.getAsInteger(10, line.line))
    std::tie(file, number) = std::pair(before, last);
  if (number.trim().getAsInteger(10, line.line) || line.line == 0)
    return node.error("write a line as FILE:NUMBER, such as model.py:123");
  line.file = file;
  return checkGlob(node, file);
}

/// Reads one value of a key that may have a list of them.
static Error readItem(StringRef key, const DocumentNode &item, Match &match) {
  if (key == "op")
    return item.locate(parseKeyword<OpClass>("op class", item.text)
                           .moveInto(match.ops.emplace_back()));
  if (key == "product")
    return item.locate(parseKeyword<LinearProduct>("product", item.text)
                           .moveInto(match.products.emplace_back()));
  if (key == "name")
    return readGlob(item, match.name.empty() ? match.name
                                             : match.otherNames.emplace_back());
  if (key == "line")
    return readLine(item, match.lines.emplace_back());
  return readGlob(
      item, (key == "module" ? match.modules : match.classes).emplace_back());
}

static Error readField(const DocumentNode &field, Match &match) {
  if (field.key == "file")
    return readGlob(field, match.file);
  if (field.key == "pass")
    return field.locate(
        parseKeyword<Direction>("pass", field.text).moveInto(match.pass));
  if (field.getItems().empty())
    return field.error("the list is empty; leave out '" + field.key +
                       "' to match every " +
                       (field.key == "op" ? "class" : "op"));
  for (const DocumentNode &item : field.getItems())
    if (Error error = readItem(field.key, item, match))
      return error;
  return Error::success();
}

Error mlir::fmt::readMatch(const DocumentNode &node, Match &match) {
  if (Error error = node.checkKeys(
          {"op", "product", "name", "file", "module", "class", "pass", "line"}))
    return error;
  for (const DocumentNode &field : node.children)
    if (Error error = readField(field, match))
      return error;
  return Error::success();
}
