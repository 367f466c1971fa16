//===- Report.h - What a run of a model found -------------------*- C++ -*-===//
//
// Plain data. docs/fmt-run.md describes the JSON and the summary.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_REPORT_REPORT_H
#define FMT_MLIR_REPORT_REPORT_H

#include "fmt-mlir/Format/BlockFormat.h"
#include "fmt-mlir/Format/Counts.h"
#include "fmt-mlir/Format/SiteInfo.h"
#include "fmt-mlir/Format/Watch.h"
#include "fmt-mlir/Report/Accuracy.h"
#include "fmt-mlir/Support/JSONText.h"
#include <vector>

namespace mlir::fmt {

/// From best to worst, as docs/semantics.md defines them.
enum class Grade : uint8_t { A, B, C };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Grade);

struct GradedFormat {
  AnyFormat format;
  Grade grade = Grade::B;
  /// What the grade rests on, as a phrase.
  std::string basis;
};

/// What happened at one site.
struct SiteCounts {
  Counts counts{};
  /// The terms that a matrix unit cut to nothing.
  uint64_t cutTerms = 0;
  /// As HistogramLayout says, or empty.
  std::vector<uint64_t> histogram;
  /// The sums whose result one of two terms would have given alone.
  uint64_t absorbed = 0;

  /// Takes the counters of `site`, as Runtime.h lays them out.
  void read(const SiteInfo &site, llvm::ArrayRef<uint64_t> counters);

  SiteCounts &operator+=(const SiteCounts &other);
};

/// The values lost to underflow, overflow and NaN together.
uint64_t countLosses(const Counts &counts);

/// The sum of the sites' counts.
Counts sumCounts(llvm::ArrayRef<SiteCounts> sites);

struct Timing {
  double compileSeconds = 0;
  std::vector<double> runSeconds;
  /// The GPU of the runs, as in `cuda:0 (NVIDIA H100)`. Empty for the CPU.
  std::string device = {};
};

struct Report {
  /// The name of the model's file.
  std::string model;
  /// Their names differ.
  std::vector<GradedFormat> formats;
  std::vector<SiteInfo> sites;
  /// One for each site, unless the program was compiled without counters.
  std::optional<std::vector<SiteCounts>> counts;
  /// The results beside those of an f64 run, if there was one.
  std::optional<RunAccuracy> accuracy;
  std::vector<std::string> warnings;
  Timing timing;
  /// In program order, if they were looked for.
  std::optional<std::vector<NonFiniteOrigin>> origins = {};
  /// How many elements of the results are infinite or NaN, if that was counted.
  /// Those that are so in a reference run are left out.
  std::optional<uint64_t> nonFiniteResults = {};
  /// The relative 2-norm against the model as written, if that ran too.
  std::optional<double> error = {};
  /// How many elements differ from that model's, if no result is a float.
  std::optional<uint64_t> changedIntegers = {};
  /// Whether a call met infinities or NaNs, and returned before its results
  /// could be searched for them.
  bool hasUnreadResults = false;

  /// `error`, or else that against f64.
  std::optional<double> getError() const;

  /// `origins`, or else the sites whose overflows are not finite.
  std::vector<NonFiniteOrigin> getOrigins() const;

  /// The worst grade among the formats, if there are any. A run compares no
  /// matrix unit with a device, so with one it is B at best.
  std::optional<Grade> getGrade() const;

  /// The sites' accumulators, each once.
  std::vector<llvm::ArrayRef<Setting>> getAccumulators() const;

  /// The format that `site` rounds to, or null if that is a block format.
  const Format *findFormat(const SiteInfo &site) const;

  /// The sum of the sites' `absorbed`, if that was counted.
  std::optional<uint64_t> countAbsorbed() const;

  bool hasHistograms() const {
    return counts && !counts->empty() && !counts->front().histogram.empty();
  }
};

/// The parameters that have an effect. Those of a block format's parts have
/// names such as `element.bias`.
std::vector<Setting> getSettings(const AnyFormat &format);

/// The sites of one source line, summed.
struct LineCounts {
  /// `file:line`, or an empty string for the sites without a position.
  std::string location;
  Counts counts{};
  /// Indices into the report's sites, the worst first.
  std::vector<size_t> sites;
};

/// Both need a report with counts. Causes come before symptoms: the overflows
/// among `origins` in their order, then the most values lost, and last the
/// places that only see NaNs.
std::vector<size_t> rankSites(const Report &report);
std::vector<LineCounts> rankLines(const Report &report);

llvm::json::Value toJSON(const Counts &counts);
llvm::json::Value toJSON(const GradedFormat &format);
llvm::json::Value toJSON(llvm::ArrayRef<Setting> settings);
llvm::json::Value toJSON(const SiteInfo &site);
bool fromJSON(const llvm::json::Value &value, SiteInfo &site,
              llvm::json::Path path);
llvm::json::Value toJSON(const NonFiniteOrigin &origin);
bool fromJSON(const llvm::json::Value &value, NonFiniteOrigin &origin,
              llvm::json::Path path);
llvm::json::Value toJSON(const Report &report);

/// The keys `formats` and `grade` of a finding about `formats`.
llvm::json::Object describeFormats(llvm::ArrayRef<GradedFormat> formats);

/// JSON has no infinity or NaN, so they become `"inf"`, `"-inf"` and `"nan"`.
llvm::json::Value toJSONNumber(double value);

/// Prints the format's grade, and its parameters grouped by provenance.
void printFormat(llvm::raw_ostream &os, const GradedFormat &format);

/// Prints one line: its grade, and the parameters that may be guesses.
void printBriefly(llvm::raw_ostream &os, const GradedFormat &format);

/// Prints an accumulator's parameters, grouped in the same way.
void printAccumulator(llvm::raw_ostream &os, llvm::ArrayRef<Setting> settings);

/// Prints the totals, the `limit` worst lines and sites, and what the
/// histograms predict.
void printCounts(llvm::raw_ostream &os, const Report &report,
                 size_t limit = 10);

/// Prints the verdict on one screen, with the formats and the totals.
void printVerdict(llvm::raw_ostream &os, const Report &report);

/// Prints the verdict, the formats, the counts, the errors and the timing.
void printSummary(llvm::raw_ostream &os, const Report &report,
                  size_t limit = 10);

} // namespace mlir::fmt

#endif // FMT_MLIR_REPORT_REPORT_H
