//===- DiagnosticCollector.cpp - Gathering MLIR's diagnostics as text -----===//

#include "DiagnosticCollector.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Support/DiagnosticError.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fmt;

DiagnosticCollector::DiagnosticCollector(MLIRContext *context,
                                         const llvm::SourceMgr &sources,
                                         std::vector<std::string> &warnings)
    : sources(sources),
      handler(context, [this, &warnings](Diagnostic &diagnostic) {
        std::string text = render(diagnostic);
        for (const Diagnostic &note : diagnostic.getNotes())
          text += "\n" + render(note);
        std::vector<std::string> &list =
            diagnostic.getSeverity() == DiagnosticSeverity::Error ? errors
                                                                  : warnings;
        if (!llvm::is_contained(list, text))
          list.push_back(std::move(text));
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

std::string DiagnosticCollector::render(const Diagnostic &diagnostic) const {
  Location loc = diagnostic.getLocation();
  // What concerns a whole file is at its line 0.
  std::string text = getLocationLine(loc);
  if (StringRef(text).ends_with(":0:0"))
    text = getLocationFile(loc);
  if (!text.empty())
    text += ": ";
  text += getLabel(diagnostic.getSeverity()).str() + ": " + diagnostic.str();
  if (StringRef(text).contains("Dialect `stablehlo' not found"))
    text +=
        "; lower it with stablehlo-legalize-to-linalg and print the generic "
        "form, as fmt_mlir.export does";
  if (StringRef name = getLocationName(loc); !name.empty())
    text += " (in '" + makePrintable(name) + "')";
  return makeLinesPrintable(text) +
         quoteLine(sources, loc->findInstanceOf<FileLineColLoc>());
}

llvm::Error DiagnosticCollector::takeError() {
  constexpr size_t kMaxErrors = 10;
  if (errors.empty())
    return llvm::createStringError("a pass failed without giving a reason");
  std::string text = llvm::join(ArrayRef(errors).take_front(kMaxErrors), "\n");
  if (errors.size() > kMaxErrors)
    text += "\nand " + spellCount(errors.size() - kMaxErrors, "more error");
  errors.clear();
  return llvm::make_error<DiagnosticError>(std::move(text));
}
