//===- Findings.cpp - What all findings of searches share -----------------===//

#include "Findings.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "fmt-mlir/Report/PageWriter.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;

std::string mlir::fmt::conclude(StringRef summary, SearchResult &result) {
  std::string text = summary.str() + "\n";
  std::string html =
      formatv(R"(<section id="verdict" class="{0}"><h2>{1}</h2>)",
              result.warnings.empty() ? "" : "doubtful", escapeHtml(summary));
  for (const std::string &warning : result.warnings) {
    text += "Warning: " + warning + ".\n";
    html += "<p><b>Warning:</b> " + escapeHtml(warning) + ".</p>";
  }
  result.text = text + "\n" + result.text;
  result.json["warnings"] = result.warnings;
  result.json["met"] = result.meetsBudget;
  return html + "</section>\n";
}

std::string mlir::fmt::spellPolicy(const Policy &policy) {
  std::string text;
  raw_string_ostream os(text);
  printPolicy(os, policy);
  return text;
}
