//===- DiagnosticRecord.cpp - A diagnostic as data ------------------------===//

#include "fmt-mlir/Support/DiagnosticRecord.h"
#include "fmt-mlir/Support/Printable.h"
#include "llvm/Support/Regex.h"

using namespace mlir::fmt;
using namespace llvm;

std::optional<std::string> mlir::fmt::findUnusedSubject(StringRef warning) {
  static const Regex kUnused("(the rule at .*) matches "
                             "|the model has no op that (the format) applies to"
                             "|(the proxy type .*) does not occur",
                             Regex::Newline);
  SmallVector<StringRef> groups;
  if (kUnused.match(warning, &groups))
    for (StringRef subject : drop_begin(groups))
      if (!subject.empty())
        return subject.str();
  return std::nullopt;
}

json::Value mlir::fmt::toJSON(const DiagnosticRecord &record) {
  std::optional<std::string> unused;
  if (record.severity == "warning")
    unused = findUnusedSubject(makeLinesPrintable(record.message));
  return json::Object{{"severity", record.severity},
                      {"location", makePrintable(record.location)},
                      {"message", makeLinesPrintable(record.message)},
                      {"notes", record.notes},
                      {"text", makeLinesPrintable(record.text)},
                      {"kind", unused ? "unused" : ""},
                      {"subject", unused.value_or("")}};
}

bool mlir::fmt::fromJSON(const json::Value &value, DiagnosticRecord &record,
                         json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("severity", record.severity) &&
         mapper.map("location", record.location) &&
         mapper.map("message", record.message) &&
         mapper.map("notes", record.notes) && mapper.map("text", record.text);
}
