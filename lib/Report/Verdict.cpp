//===- Verdict.cpp - What a report comes to -------------------------------===//

#include "fmt-mlir/Report/Verdict.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <cmath>

using namespace llvm;
using namespace mlir::fmt;

using Kind = NonFiniteOrigin::Kind;
using Status = Verdict::Status;

/// The relative errors from which results are doubtful, and unusable.
static constexpr double kDoubtful = 0.05, kUnusable = 0.25;
/// An infinity that leaves less error than this did no harm, as in tanh(inf).
static constexpr double kHarmless = 0.01;

ArrayRef<StringLiteral> mlir::fmt::getKeywords(Status) {
  static constexpr StringLiteral kKeywords[] = {"usable", "unmeasured",
                                                "doubtful", "unusable"};
  return kKeywords;
}

std::string mlir::fmt::shortenLocation(StringRef location) {
  constexpr size_t kMaxLength = 40;
  location.consume_back(":0");
  return (location.size() > kMaxLength ? sys::path::filename(location)
                                       : location)
      .str();
}

Scope mlir::fmt::getScope(const SiteInfo &site) {
  return site.op == "argument" || site.op == "return"
             ? Scope::ofTensor(site.name)
             : Scope::ofOp(site.name);
}

/// The site at `origin`, or else one that stands for its op.
static SiteInfo findSite(const Report &report, const NonFiniteOrigin &origin) {
  for (const SiteInfo &site : report.sites)
    if (site.name == origin.name && site.location == origin.location)
      return site;
  return {origin.name, origin.location, "", "", "", ""};
}

static std::string describe(const Report &report,
                            ArrayRef<NonFiniteOrigin> origins) {
  const NonFiniteOrigin &first = origins.front();
  SiteInfo site = findSite(report, first);
  std::string text = spellCount(first.count, "value");
  if (first.kind == Kind::Overflow)
    text += " overflowed " + site.format;
  else
    text += first.kind == Kind::NaN ? " became NaN" : " became infinite";
  if (!first.name.empty())
    text += " in " + first.name;
  if (!first.location.empty())
    text += (first.name.empty() ? " at " : ", at ") +
            shortenLocation(first.location);
  text += ".";
  if (origins.size() > 1)
    text += " It is the first of " + spellCount(origins.size(), "origin") + ".";
  return text;
}

static std::pair<Status, std::string> judge(const Report &report,
                                            bool hasOrigins) {
  if (report.getGrade() == Grade::C)
    return {Status::Unusable, "Unusable: a format has grade C."};
  std::optional<double> error = report.getError();
  if (uint64_t count = report.nonFiniteResults.value_or(0))
    return {Status::Unusable, "Unusable: the results have " +
                                  spellCount(count, "infinite or NaN value") +
                                  "."};
  if (!error) {
    if (hasOrigins)
      return {Status::Doubtful, "Doubtful: infinities or NaNs were made on the "
                                "way. The error was not measured."};
    return {Status::Unmeasured,
            report.origins
                ? "No op made an infinity or a NaN. The error was not measured."
                : "The error was not measured."};
  }
  std::string measured =
      formatv("the relative error is {0}, against {1}", spellRoughly(*error),
              report.error ? "the model as written" : "f64");
  if (!(*error < kUnusable))
    return {Status::Unusable, "Unusable: " + measured + "."};
  if (hasOrigins && *error < kHarmless)
    return {Status::Usable,
            "Usable: " + measured +
                ", although infinities or NaNs were made on the way."};
  if (hasOrigins)
    return {Status::Doubtful, "Doubtful: " + measured +
                                  ", and infinities or NaNs were made on the "
                                  "way."};
  if (*error >= kDoubtful)
    return {Status::Doubtful, "Doubtful: " + measured + "."};
  return {Status::Usable, "Usable: " + measured + "."};
}

/// A rule that keeps `site`, in a form that is both Python and YAML.
static std::string spellKeep(const SiteInfo &site) {
  auto spell = [](StringRef key, StringRef value) -> std::string {
    return formatv(R"({{"match": {{"{0}": {1}}, "keep": True})", key,
                   toJSONText(value));
  };
  if (std::string module = getScope(site).module; !module.empty())
    return spell("module", module);
  if (site.op == "argument")
    return StringRef(site.name).contains('[') ? "" : spell("name", site.name);
  if (site.location.empty())
    return "";
  return spell("line",
               sys::path::filename(StringRef(site.location).rsplit(':').first));
}

static void adviseOnOrigin(const Report &report, const NonFiniteOrigin &origin,
                           std::vector<std::string> &advice) {
  SiteInfo site = findSite(report, origin);
  if (origin.kind != Kind::Overflow) {
    advice.emplace_back("Look at that op's operands: an earlier rounding may "
                        "have made one zero, or two equal. Then keep the op "
                        "that made it, with a rule that has `keep`.");
    return;
  }
  if (getScope(site).pass == Direction::Backward)
    advice.emplace_back("If the loss is scaled, lower the scale.");
  if (std::string rule = spellKeep(site); !rule.empty())
    advice.push_back("Keep that part in f32, with this rule in a policy: " +
                     rule);
  advice.emplace_back("Give the format a larger maximum: a lower bias, or "
                      "one more exponent bit.");
}

static void adviseOnUnderflow(const Report &report,
                              std::vector<std::string> &advice) {
  uint64_t lost = 0, lostBackward = 0;
  for (auto [site, own] : zip_equal(report.sites, report.counts.value())) {
    lost += own.counts[Count::Underflow];
    if (own.counts[Count::Underflow] &&
        getScope(site).pass == Direction::Backward)
      lostBackward += own.counts[Count::Underflow];
  }
  // A few values near zero are lost in any format.
  constexpr uint64_t kRare = 1000;
  if (lost * kRare <= sumCounts(*report.counts)[Count::Total])
    return;
  advice.emplace_back(2 * lostBackward > lost
                          ? "Most underflows are gradients: scale the loss, "
                            "or raise the bias."
                          : "Raise the bias, so that fewer values underflow.");
  if (!report.hasHistograms())
    advice.back() +=
        " A histogram (histogram=True, or --histogram) predicts the "
        "biases that lose nothing.";
}

Verdict::Verdict(const Report &report) {
  std::vector<NonFiniteOrigin> origins = report.getOrigins();
  std::tie(status, summary) = judge(report, !origins.empty());
  if (!origins.empty())
    cause = describe(report, origins);
  if (status == Status::Usable)
    return;
  if (!origins.empty()) {
    adviseOnOrigin(report, origins.front(), advice);
  } else if (report.origins && report.nonFiniteResults.value_or(0)) {
    advice.emplace_back("No op made them, so look for them in the arguments "
                        "and the constants.");
  } else if (report.counts) {
    adviseOnUnderflow(report, advice);
  }
  if (advice.empty() && status > Status::Unmeasured)
    advice.emplace_back(
        "Few values left the format's range, so its precision is the likely "
        "cause. Add mantissa bits, or keep one module at a time with `keep`.");
  if (!report.getError() && status != Status::Unusable && !report.sites.empty())
    advice.emplace_back("Measure the error, with compare=True or --compare.");
}
