//===- fmt-fuzzer.cpp - libFuzzer harnesses for the parsers ---------------===//
//
// `--parser=NAME` chooses the harness; libFuzzer ignores flags with two dashes.
// No input may crash a parser, and what one accepts must survive being written
// and read again.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Artifact/CompiledProgram.h"
#include "fmt-mlir/Policy/PolicyJSON.h"

#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir::fmt;
using namespace llvm;

/// libFuzzer takes an exit for a finding, and saves the input.
static const ExitOnError require("a round trip failed: ");

static void requireSame(StringRef first, StringRef second) {
  if (first != second)
    require(createStringError(first + "\nbecame\n" + second));
}

/// Formats name files. This keeps them inside the working folder.
static std::string withoutFolders(StringRef input) {
  std::string text = input.str();
  llvm::replace(text, '/', '_');
  return text;
}

static std::string write(const AnyFormat &format) {
  return formatv("{0}", toJSON(format)).str();
}

static void checkFormat(Expected<AnyFormat> format) {
  if (!format)
    return consumeError(format.takeError());
  std::string text = write(*format);
  requireSame(text, write(require(parseAnyFormatDocument(text, ""))));
}

static void fuzzFormatText(StringRef input) {
  checkFormat(parseAnyFormat(withoutFolders(input)));
  consumeError(parseProxy(withoutFolders(input)).takeError());
}

static void fuzzFormatFile(StringRef input) {
  checkFormat(parseAnyFormatDocument(withoutFolders(input), "format.yaml"));
}

static void fuzzPolicy(StringRef input) {
  Expected<Policy> policy = parsePolicy(withoutFolders(input), "policy.yaml");
  if (!policy)
    return consumeError(policy.takeError());
  policy->lookup(OpClass::Contraction, "jit(loss)/mlp/dot", "models/net.py");
  std::string text = formatv("{0}", toJSON(*policy));
  requireSame(text,
              formatv("{0}", toJSON(require(parsePolicy(text, "")))).str());
}

/// The first bytes choose the reader, so each has a corpus of its own.
static void fuzzTensorFile(StringRef input) {
  Expected<TensorFile> file = TensorFile::open(MemoryBuffer::getMemBuffer(
      input, "tensors", /*RequiresNullTerminator=*/false));
  if (!file)
    return consumeError(file.takeError());
  for (size_t index = 0; index < file->size(); ++index) {
    Expected<Tensor> tensor = file->read(index);
    consumeError(tensor ? tensor->convert(DType::F32).takeError()
                        : tensor.takeError());
  }
}

static std::string write(const CompiledProgram &program) {
  std::string blob;
  raw_string_ostream os(blob);
  program.serialize(os);
  return blob;
}

/// The input is what follows the checksum, which a fuzzer would never guess.
static void fuzzProgram(StringRef input) {
  std::string body = withoutFolders(input);
  std::string blob = write(CompiledProgram());
  blob.resize(blob.find('\n') + 1);
  raw_string_ostream os(blob);
  support::endian::write(os, xxh3_64bits(body), endianness::little);
  os << body;

  Expected<CompiledProgram> program = CompiledProgram::deserialize(blob);
  if (!program)
    return consumeError(program.takeError());
  blob = write(*program);
  requireSame(blob, write(require(CompiledProgram::deserialize(blob))));
}

using Harness = void (*)(StringRef);
static Harness harness;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  static constexpr std::pair<StringLiteral, Harness> kHarnesses[] = {
      {"format-text", fuzzFormatText}, {"format-file", fuzzFormatFile},
      {"policy", fuzzPolicy},          {"npy", fuzzTensorFile},
      {"npz", fuzzTensorFile},         {"safetensors", fuzzTensorFile},
      {"program", fuzzProgram}};
  StringRef name;
  for (StringRef argument : ArrayRef(*argv, *argc))
    if (argument.consume_front("--parser="))
      name = argument;
  for (const auto &[known, function] : kHarnesses)
    if (known == name)
      harness = function;
  if (!harness)
    ExitOnError("fmt-fuzzer: ")(makeUnknownError(
        "--parser", name,
        to_vector_of<StringRef>(make_first_range(kHarnesses))));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  harness({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
