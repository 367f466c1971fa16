//===- CHeader.cpp - Describing a compiled model to C ---------------------===//

#include "fmt-mlir/Artifact/CHeader.h"
#include "fmt-mlir/Runtime/ModelInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir::fmt;
using namespace llvm;

static_assert(FMT_INEXACT == static_cast<int>(Count::Inexact) &&
              FMT_CUT_TERMS == kNumCounts &&
              FMT_CUT_TERMS + 1 == FMT_COUNTERS_PER_SITE);

Error mlir::fmt::checkCPrefix(StringRef prefix) {
  if (!prefix.empty() && isAlpha(prefix.front()) &&
      all_of(prefix, [](char c) { return isAlnum(c) || c == '_'; }))
    return Error::success();
  return createStringError("'" + prefix +
                           "' cannot start a name in C; give --symbol a letter "
                           "followed by letters, digits or underscores");
}

std::string mlir::fmt::getModelSymbol(StringRef prefix) {
  return (prefix + "_model").str();
}

/// `text` as a string literal, which goes on in a new line after each of its.
static std::string quote(StringRef text) {
  std::string literal;
  raw_string_ostream os(literal);
  os << '"';
  for (auto [index, c] : enumerate(text)) {
    if (c == '\n')
      os << (index + 1 < text.size() ? "\\n\"\n    \"" : "\\n");
    else if (c == '"' || c == '\\' || c == '?') // `??` starts a trigraph.
      os << '\\' << c;
    else if (isPrint(c))
      os << c;
    else
      os << format("\\%03o", static_cast<unsigned char>(c));
  }
  os << '"';
  return literal;
}

/// Defines an array, and gives its length and address as initialisers. C has no
/// empty arrays.
static std::string defineArray(raw_ostream &os, StringRef type,
                               const Twine &name, ArrayRef<std::string> rows) {
  if (rows.empty())
    return "0, NULL";
  os << "static const " << type << " " << name << "[] = {\n";
  for (const std::string &row : rows)
    os << "    " << row << ",\n";
  os << "};\n";
  return (Twine(rows.size()) + ", " + name).str();
}

static std::string definePorts(raw_ostream &os, const Twine &name,
                               ArrayRef<Port> ports) {
  std::vector<std::string> rows;
  for (auto [index, port] : enumerate(ports)) {
    std::vector<std::string> sizes;
    for (int64_t size : port.shape)
      sizes.push_back(size < 0 ? "FMT_DYNAMIC" : std::to_string(size));
    const DTypeInfo &element = getInfo(port.dtype);
    rows.push_back(formatv(
        "{{{0}, {1}, {2}, {3}}", quote(port.name), quote(element.name),
        element.bytes,
        defineArray(os, "int64_t", name + "_shape" + Twine(index), sizes)));
  }
  return defineArray(os, "FmtPortInfo", name, rows);
}

static std::string defineSites(raw_ostream &os, const Twine &name,
                               ArrayRef<SiteInfo> sites) {
  std::vector<std::string> rows;
  for (const SiteInfo &site : sites)
    rows.push_back(formatv("{{{0}, {1}, {2}, {3}, {4}, {5}}", quote(site.name),
                           quote(site.location), quote(site.op),
                           quote(site.role), quote(site.format),
                           quote(site.tensor)));
  return defineArray(os, "FmtSiteInfo", name, rows);
}

static std::string describeProvenance(const Report &report) {
  std::string text;
  raw_string_ostream os(text);
  for (const GradedFormat &format : report.formats)
    printFormat(os, format);
  for (ArrayRef<Setting> accumulator : report.getAccumulators())
    printAccumulator(os, accumulator);
  return text;
}

static constexpr StringLiteral kFirstLine =
    "// Written by fmt-run --emit-object. Do not edit.";

Error mlir::fmt::checkIsGenerated(StringRef path) {
  auto contents = MemoryBuffer::getFile(path);
  if (!contents || (*contents)->getBuffer().starts_with(kFirstLine))
    return Error::success();
  return createStringError("the header would replace '" + path +
                           "', which fmt-run did not write; move that, or give "
                           "the object file another name");
}

void mlir::fmt::writeCHeader(raw_ostream &os, StringRef prefix,
                             const CompiledProgram &program,
                             const Report &report) {
  std::string symbol = getModelSymbol(prefix);
  os << kFirstLine
     << formatv(R"(

#ifndef FMT_GENERATED_{0}_H
#define FMT_GENERATED_{0}_H

#include "fmt-mlir/Runtime/ModelInfo.h"
#include <stddef.h>

#ifdef __cplusplus
extern "C" const FmtModel {1};
#else
extern const FmtModel {1};
#endif

)",
                prefix, symbol);
  const ProgramInfo &info = program.info;
  std::vector<std::string> fields = {
      "&" + symbol,
      quote(program.code.cpu.name),
      definePorts(os, prefix + "_arguments", info.signature.arguments),
      definePorts(os, prefix + "_results", info.signature.results),
      defineSites(os, prefix + "_sites", info.sites),
      quote(describeProvenance(report))};
  os << "\nstatic const FmtModelInfo " << prefix << "_info = {\n    "
     << join(fields, ",\n    ") << "};\n\n#endif\n";
}
