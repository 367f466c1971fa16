//===- ModelText.cpp - A model's file, before it is parsed ----------------===//

#include "fmt-mlir/Support/ModelText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir::fmt;
using namespace llvm;

Expected<std::unique_ptr<MemoryBuffer>>
mlir::fmt::readModelFile(StringRef path) {
  if (uint64_t size = 0;
      !sys::fs::file_size(path, size) && size > kMaxModelBytes)
    return createFileError(
        path, createStringError("a model can have at most " +
                                Twine(kMaxModelBytes >> 30) +
                                " GiB; make its weights arguments"));
  auto contents = MemoryBuffer::getFileOrSTDIN(path);
  if (!contents)
    return createFileError(path, contents.getError());
  return std::move(*contents);
}

/// What follows the string whose opening quote came just before `text`.
static StringRef skipString(StringRef text) {
  while ((text = text.substr(text.find_first_of("\\\""))).starts_with("\\"))
    text = text.substr(2);
  return text.substr(1);
}

/// The text from where it first nests too deeply, if it does. A bracket is a
/// level, and so is each operator of an affine expression. An alias stands for
/// all the levels of its definition.
static std::optional<StringRef> findExcessiveNesting(StringRef text) {
  StringMap<unsigned> aliases;
  unsigned *definition = nullptr;
  unsigned brackets = 0, operators = 0;
  while (!text.empty()) {
    StringRef start = text;
    char c = text.front();
    text = text.drop_front();
    unsigned aliased = 0;
    if (c == '"') {
      text = skipString(text);
    } else if (start.starts_with("//")) {
      text = text.substr(text.find('\n'));
    } else if (start.starts_with("->") || start.starts_with(">=") ||
               start.starts_with("<=")) {
      text = text.drop_front();
    } else if (c == '#' || c == '!') {
      StringRef name = start.take_front(
          1 + text.take_while([](char next) {
                    return isAlnum(next) || StringRef("_$.-").contains(next);
                  })
                  .size());
      text = start.drop_front(name.size());
      if (brackets == 0 && text.ltrim().starts_with("="))
        definition = &(aliases[name] = 0);
      aliased = aliases.lookup(name);
    } else if (StringRef("([{<").contains(c)) {
      ++brackets;
    } else if (StringRef(")]}>").contains(c)) {
      brackets -= brackets > 0;
    } else if (StringRef("+-*").contains(c)) {
      ++operators;
    } else if (StringRef(",:=").contains(c)) {
      operators = 0;
    } else if (c == '\n' && brackets == 0) {
      definition = nullptr;
    }

    unsigned depth = brackets + operators + aliased;
    if (depth > kMaxModelDepth)
      return start;
    if (definition)
      *definition = std::max(*definition, depth);
  }
  return std::nullopt;
}

Expected<StringRef> mlir::fmt::checkModelText(StringRef contents,
                                              StringRef name) {
  constexpr StringLiteral kBytecodeMagic = "ML\xEFR";
  if (contents.starts_with(kBytecodeMagic))
    return contents;
  if (is_contained({".safetensors", ".npy", ".npz"},
                   sys::path::extension(name)) &&
      contents.contains('\0'))
    return createFileError(
        name,
        createStringError("this file holds tensors, which go after --input; "
                          "the model is the .mlir file that fm.export writes"));
  if (hasUTF16ByteOrderMark({contents.data(), contents.size()}))
    return createFileError(
        name, createStringError("the file is UTF-16; save it as UTF-8"));
  contents.consume_front("\xEF\xBB\xBF");

  if (std::optional<StringRef> rest = findExcessiveNesting(contents))
    return createFileError(
        name, 1 + contents.drop_back(rest->size()).count('\n'),
        createStringError("the model nests more than " + Twine(kMaxModelDepth) +
                          " levels deep"));
  return contents;
}
