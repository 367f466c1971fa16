//===- Document.cpp - YAML and JSON files as trees ------------------------===//

#include "fmt-mlir/Format/Document.h"
#include "fmt-mlir/Support/DiagnosticError.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using namespace mlir::fmt;

static std::string describe(const DocumentNode &node, SMLoc loc) {
  auto [line, column] = node.source->getLineAndColumn(loc, /*BufferID=*/1);
  return (node.getFileName() + ":" + Twine(line) + ":" + Twine(column)).str();
}

static Error makeError(const DocumentNode &node, SMLoc loc,
                       const Twine &message) {
  auto [line, column] = node.source->getLineAndColumn(loc, /*BufferID=*/1);
  return make_error<DocumentError>(node.getFileName(), line, column, message);
}

/// Fills in `node`, whose `source` and a fallback for whose `loc` are set.
static Error convert(yaml::Node *from, DocumentNode &node, unsigned depth) {
  if (!from || isa<yaml::NullNode>(from))
    return Error::success();
  if (SMLoc start = from->getSourceRange().Start;
      node.source->FindBufferContainingLoc(start))
    node.loc = start;
  if (depth > kMaxDocumentDepth)
    return node.error("nested more than " + Twine(kMaxDocumentDepth) +
                      " levels deep");

  auto makeChild = [&] {
    DocumentNode child;
    child.source = node.source;
    child.loc = child.keyLoc = node.loc;
    return child;
  };
  if (auto *scalar = dyn_cast<yaml::ScalarNode>(from)) {
    SmallString<64> storage;
    node.text = scalar->getValue(storage).str();
    // JSON escapes a character as a surrogate pair, which YAML does not join.
    if (!json::isUTF8(node.text))
      node.text =
          expectedToOptional(json::parse<std::string>(scalar->getRawValue()))
              .value_or(json::fixUTF8(node.text));
  } else if (auto *block = dyn_cast<yaml::BlockScalarNode>(from)) {
    node.text = block->getValue().rtrim().str();
  } else if (auto *sequence = dyn_cast<yaml::SequenceNode>(from)) {
    node.kind = DocumentNode::Kind::Sequence;
    for (yaml::Node &item : *sequence)
      if (Error error = convert(&item, node.children.emplace_back(makeChild()),
                                depth + 1))
        return error;
  } else if (auto *mapping = dyn_cast<yaml::MappingNode>(from)) {
    node.kind = DocumentNode::Kind::Mapping;
    StringSet<> seen;
    for (yaml::KeyValueNode &entry : *mapping) {
      DocumentNode key = makeChild();
      if (Error error = convert(entry.getKey(), key, depth + 1))
        return error;
      if (key.text.empty())
        return key.error("expected a name as the key");
      if (!seen.insert(key.text).second)
        return key.error("duplicate key '" + key.text + "'; keep one of them");
      DocumentNode &value = node.children.emplace_back(makeChild());
      value.key = key.text;
      value.loc = value.keyLoc = key.loc;
      if (Error error = convert(entry.getValue(), value, depth + 1))
        return error;
    }
  } else {
    // The parser places an alias at the token after it.
    node.loc = SMLoc::getFromPointer(
        cast<yaml::AliasNode>(from)->getName().data() - 1);
    return node.error(
        "YAML aliases are not supported; put a glob that starts with * in "
        "quotes, and name a shared format under 'formats'");
  }
  return Error::success();
}

static Error makeTooLargeError(StringRef fileName) {
  return createStringError(fileName +
                           ": a format or policy file can have at most " +
                           Twine(kMaxDocumentBytes) + " bytes");
}

Expected<DocumentNode> DocumentNode::parse(StringRef contents,
                                           StringRef fileName) {
  if (contents.size() > kMaxDocumentBytes)
    return makeTooLargeError(fileName);
  if (!json::isUTF8(contents) || contents.contains('\0'))
    return createStringError(fileName +
                             ": the file is not UTF-8 text; save it as UTF-8");
  contents.consume_front("\xEF\xBB\xBF");

  auto source = std::make_shared<SourceMgr>();
  unsigned id = source->AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(contents, fileName), SMLoc());
  MemoryBufferRef buffer = source->getMemoryBuffer(id)->getMemBufferRef();
  DocumentNode root;
  root.source = source;
  root.loc = root.keyLoc = SMLoc::getFromPointer(buffer.getBufferStart());

  // The parser reports only its first error, and then ends every collection.
  std::optional<SMDiagnostic> syntaxError;
  SourceMgr parserSource;
  parserSource.setDiagHandler(
      [](const SMDiagnostic &diagnostic, void *context) {
        *static_cast<std::optional<SMDiagnostic> *>(context) = diagnostic;
      },
      &syntaxError);
  yaml::Stream stream(buffer, parserSource, /*ShowColors=*/false);
  yaml::document_iterator document = stream.begin();
  Error error = convert(document->getRoot(), root, 0);
  if (!error && !syntaxError) {
    ++document;
    if (document != stream.end() &&
        !isa_and_present<yaml::NullNode>(document->getRoot()))
      error = root.error(
          "the file must hold one YAML document, but more follows it");
  }
  if (syntaxError) {
    consumeError(std::move(error));
    // A tab misleads the parser, which may complain only on a later line.
    for (auto [index, line] : enumerate(to_vector(split(contents, '\n'))))
      if (size_t tab = line.take_while(isSpace).find('\t');
          tab != StringRef::npos && !line.trim().empty() &&
          std::cmp_less(index, syntaxError->getLineNo()) &&
          !contents.ltrim().starts_with("{"))
        return make_error<DocumentError>(
            fileName, index + 1, tab + 1,
            "invalid YAML: this line is indented with a tab; use spaces");
    return make_error<DocumentError>(
        fileName, syntaxError->getLineNo(), syntaxError->getColumnNo() + 1,
        "invalid YAML: " + syntaxError->getMessage());
  }
  if (error)
    return error;
  return root;
}

Expected<DocumentNode> DocumentNode::load(StringRef path) {
  if (Error error = checkInput(path))
    return error;
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
  if (!file)
    return createFileError(path, file.takeError());
  // Read no further than the limit, whatever kind of file this is.
  std::string contents(kMaxDocumentBytes + 1, '\0');
  size_t size = 0;
  size_t count = 0;
  Error error = Error::success();
  while (!error) {
    error = sys::fs::readNativeFile(
                *file, {contents.data() + size, contents.size() - size})
                .moveInto(count);
    if (count == 0)
      break;
    size += std::exchange(count, 0);
  }
  error =
      joinErrors(std::move(error), errorCodeToError(sys::fs::closeFile(*file)));
  if (error)
    return createFileError(path, std::move(error));
  return parse(StringRef(contents).take_front(size), path);
}

const DocumentNode *DocumentNode::find(StringRef name) const {
  auto found = find_if(
      children, [&](const DocumentNode &child) { return child.key == name; });
  return found == children.end() ? nullptr : &*found;
}

ArrayRef<DocumentNode> DocumentNode::getItems() const {
  return isSequence() ? ArrayRef(children) : ArrayRef(*this);
}

StringRef DocumentNode::getFileName() const {
  return source->getMemoryBuffer(1)->getBufferIdentifier();
}

std::string DocumentNode::getLocation() const { return describe(*this, loc); }

std::string DocumentNode::getKeyLocation() const {
  return describe(*this, keyLoc);
}

Error DocumentNode::error(const Twine &message) const {
  return makeError(*this, loc, message);
}

Error DocumentNode::keyError(const Twine &message) const {
  return makeError(*this, keyLoc, message);
}

Error DocumentNode::locate(Error cause) const {
  if (cause)
    return error(toString(std::move(cause)));
  return Error::success();
}

Error DocumentNode::checkKeys(ArrayRef<StringRef> keys) const {
  if (!isMapping())
    return error("expected a mapping with keys among " + join(keys, ", "));
  for (const DocumentNode &child : children)
    if (!is_contained(keys, child.key))
      return child.keyError(toString(makeUnknownError("key", child.key, keys)));
  return Error::success();
}

Error DocumentNode::readText(std::string &result) const {
  if (!isScalar())
    return error(Twine("expected a single value, but found a ") +
                 (isMapping() ? "mapping" : "list"));
  result = text;
  return Error::success();
}

Error DocumentNode::readOptionalText(StringRef name,
                                     std::string &result) const {
  const DocumentNode *child = find(name);
  return child ? child->readText(result) : Error::success();
}

Expected<const DocumentNode &>
DocumentNode::readAnnotated(Origin &origin) const {
  auto statesProvenance = [](const DocumentNode &child) {
    return fromKeyword<Provenance>(child.key).has_value();
  };
  const DocumentNode *value = find("value");
  if (!value && none_of(children, statesProvenance))
    return *this;
  for (auto [before, child] : zip(children, drop_begin(children)))
    if (statesProvenance(before) && !statesProvenance(child) &&
        child.key != "value" && child.isScalar() && child.text.empty())
      return before.error("put a source that has a comma in quotes");
  if (Error error = checkKeys(getKeywordsAnd<Provenance>({"value"})))
    return error;
  if (!value)
    return error("the key 'value' is missing");
  if (children.size() > 2)
    return error("a parameter has one provenance, but this has several");
  for (const DocumentNode &child : children) {
    if (std::optional<Provenance> stated = fromKeyword<Provenance>(child.key)) {
      origin.provenance = *stated;
      if (Error error = child.readText(origin.source))
        return error;
    }
  }
  return *value;
}

Error mlir::fmt::parseInteger(StringRef name, StringRef text, int &result) {
  if (text.drop_front(text.starts_with("+")).getAsInteger(10, result))
    return createStringError(name + " must be a 32-bit integer, but is '" +
                             text + "'");
  return Error::success();
}

Error mlir::fmt::parseInteger(StringRef name, StringRef text,
                              unsigned &result) {
  int value = 0;
  if (Error error = parseInteger(name, text, value))
    return error;
  if (value < 0)
    return createStringError(name + " cannot be negative, but is " + text);
  result = value;
  return Error::success();
}

Error mlir::fmt::parseBoolean(StringRef name, StringRef text, bool &result) {
  std::optional<bool> value = yaml::parseBool(text);
  if (!value)
    return createStringError(name + " must be true or false, but is '" + text +
                             "'");
  result = *value;
  return Error::success();
}
