//===- DiagnosticCollector.cpp - Gathering MLIR's diagnostics as data -----===//

#include "DiagnosticCollector.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Support/DiagnosticError.h"

using namespace mlir;
using namespace mlir::fmt;

DiagnosticCollector::DiagnosticCollector(MLIRContext *context,
                                         const llvm::SourceMgr &sources,
                                         ProgramInfo &info)
    : sources(sources), handler(context, [this, &info](Diagnostic &diagnostic) {
        DiagnosticRecord found = record(diagnostic);
        bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
        std::vector<DiagnosticRecord> &list =
            isError ? errors : info.diagnostics;
        if (llvm::any_of(list, [&](const DiagnosticRecord &known) {
              return known.text == found.text;
            }))
          return;
        if (!isError)
          info.warnings.push_back(found.text);
        list.push_back(std::move(found));
      }) {}

static StringRef getLabel(DiagnosticSeverity severity) {
  switch (severity) {
  case DiagnosticSeverity::Note:
    return "note";
  case DiagnosticSeverity::Remark:
    return "remark";
  case DiagnosticSeverity::Warning:
    return "warning";
  case DiagnosticSeverity::Error:
    return "error";
  }
  llvm_unreachable("unknown severity");
}

/// The part of a source line around `position`, with a caret under it. One line
/// of an exported model can hold megabytes.
static std::string quoteLine(const llvm::SourceMgr &sources,
                             FileLineColLoc position) {
  constexpr size_t kContext = 60;
  if (!position || position.getLine() == 0 || sources.getNumBuffers() == 0)
    return "";
  unsigned id = sources.getMainFileID();
  const llvm::MemoryBuffer &buffer = *sources.getMemoryBuffer(id);
  if (position.getFilename() != buffer.getBufferIdentifier())
    return "";
  const char *start =
      sources.getBufferInfo(id).getPointerForLineNumber(position.getLine());
  if (!start)
    return "";
  StringRef line =
      StringRef(start, buffer.getBufferEnd() - start).take_until([](char c) {
        return c == '\r' || c == '\n';
      });
  size_t column = std::max(position.getColumn(), 1u) - 1;
  auto show = [](StringRef text) {
    std::string spaced = text.str();
    llvm::replace(spaced, '\t', ' ');
    return makePrintable(spaced);
  };
  std::string before = show(line.take_front(column).take_back(kContext));
  return "\n  " + before + show(line.substr(column, kContext)) + "\n  " +
         std::string(before.size(), ' ') + "^";
}

DiagnosticRecord
DiagnosticCollector::record(const Diagnostic &diagnostic) const {
  Location loc = diagnostic.getLocation();
  // What concerns a whole file is at its line 0.
  std::string location = getLocationLine(loc), message = diagnostic.str();
  if (StringRef(location).ends_with(":0:0"))
    location = getLocationFile(loc);
  if (StringRef(message).contains("Dialect `stablehlo' not found"))
    message +=
        "; lower it with stablehlo-legalize-to-linalg and print the generic "
        "form, as fmt_mlir.export does";

  std::string severity = getLabel(diagnostic.getSeverity()).str();
  std::string text = location.empty() ? "" : location + ": ";
  text += severity + ": " + message;
  if (StringRef name = getLocationName(loc); !name.empty())
    text += " (in '" + makePrintable(name) + "')";
  text = makeLinesPrintable(text) +
         quoteLine(sources, loc->findInstanceOf<FileLineColLoc>());
  std::vector<DiagnosticRecord> notes;
  for (const Diagnostic &note : diagnostic.getNotes())
    text += "\n" + notes.emplace_back(record(note)).text;
  return {severity, location, message, notes, text};
}

llvm::Error DiagnosticCollector::takeError() {
  constexpr size_t kMaxErrors = 10;
  if (errors.empty())
    return llvm::createStringError("a pass failed without giving a reason");
  if (errors.size() > kMaxErrors) {
    std::string more =
        "and " + spellCount(errors.size() - kMaxErrors, "more error");
    errors.resize(kMaxErrors);
    errors.push_back({.severity = "note", .message = more, .text = more});
  }
  return llvm::make_error<DiagnosticError>(std::exchange(errors, {}));
}
