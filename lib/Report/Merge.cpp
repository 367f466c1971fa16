//===- Merge.cpp - One report on several programs -------------------------===//

#include "fmt-mlir/Report/Merge.h"
#include "fmt-mlir/Support/DiagnosticRecord.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;

static Error mergeFormats(std::vector<GradedFormat> &total,
                          ArrayRef<GradedFormat> others) {
  for (const GradedFormat &other : others) {
    StringRef name = getName(other.format);
    auto known = find_if(total, [&](const GradedFormat &graded) {
      return getName(graded.format) == name;
    });
    if (known == total.end())
      total.push_back(other);
    else if (toJSON(known->format) != toJSON(other.format))
      return createStringError("the reports have different formats called " +
                               name + "; rename one");
  }
  return Error::success();
}

static std::vector<size_t> mergeSites(std::vector<SiteInfo> &total,
                                      ArrayRef<SiteInfo> others) {
  auto getLook = [](const SiteInfo &site) {
    return formatv("{0}", toJSON(site)).str();
  };
  // The last of each list is the next to be paired.
  StringMap<SmallVector<size_t, 1>> unpaired;
  for (size_t row = total.size(); row--;)
    unpaired[getLook(total[row])].push_back(row);
  std::vector<size_t> places;
  for (const SiteInfo &site : others) {
    SmallVector<size_t, 1> &rows = unpaired[getLook(site)];
    places.push_back(rows.empty() ? total.size() : rows.pop_back_val());
    if (places.back() == total.size())
      total.push_back(site);
  }
  return places;
}

/// The warning about each rule or proxy that a program has no use for.
static StringMap<StringRef> findUnused(ArrayRef<std::string> warnings) {
  StringMap<StringRef> unused;
  for (const std::string &warning : warnings)
    if (std::optional<std::string> subject = findUnusedSubject(warning))
      unused[*subject] = warning;
  return unused;
}

static std::vector<std::string> mergeWarnings(ArrayRef<std::string> first,
                                              ArrayRef<std::string> second) {
  StringMap<StringRef> firstUnused = findUnused(first);
  StringMap<StringRef> secondUnused = findUnused(second);
  StringSet<> leftOut;
  for (const auto &[subject, warning] : secondUnused)
    leftOut.insert(warning);
  for (const auto &[subject, warning] : firstUnused) {
    if (secondUnused.contains(subject))
      leftOut.erase(warning);
    else
      leftOut.insert(warning);
  }
  std::vector<std::string> warnings;
  for (const std::string &warning : concat<const std::string>(first, second))
    if (leftOut.insert(warning).second)
      warnings.push_back(warning);
  return warnings;
}

Expected<std::vector<size_t>> mlir::fmt::mergeLayout(Report &total,
                                                     const Report &other) {
  if (Error error = mergeFormats(total.formats, other.formats))
    return error;
  total.warnings = mergeWarnings(total.warnings, other.warnings);
  return mergeSites(total.sites, other.sites);
}
