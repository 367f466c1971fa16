//===- Verdict.cpp - What a report comes to -------------------------------===//

#include "fmt-mlir/Report/Verdict.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <cmath>
#include <functional>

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

/// The site that overflowed at `origin`, or else one that stands for its op.
static SiteInfo findSite(const Report &report, const NonFiniteOrigin &origin) {
  if (report.counts)
    for (auto [site, own] : zip_equal(report.sites, *report.counts))
      if (own.counts[Count::Overflow] && site.name == origin.name &&
          site.location == origin.location)
        return site;
  return {origin.name, origin.location, "", "", "", ""};
}

static Counts sumCountsIf(const Report &report,
                          function_ref<bool(const SiteInfo &)> test) {
  SiteCounts sum;
  if (report.counts)
    for (auto [site, own] : zip_equal(report.sites, *report.counts))
      if (test(site))
        sum += {own.counts, 0, {}};
  return sum.counts;
}

static bool isBackward(const SiteInfo &site) {
  return getScope(site).pass == Direction::Backward;
}

/// Whether a bias or a loss scale would move the values within their format.
static bool hasBias(const Report &report, const SiteInfo &site) {
  const Format *format = report.findFormat(site);
  return format && !format->spec.codebook &&
         !is_contained({"scale", "offset", "tensor_scale"}, site.role);
}

/// A few values near zero are lost in any format.
static bool hasManyUnderflows(const Counts &counts) {
  constexpr uint64_t kRare = 1000;
  return counts[Count::Underflow] * kRare > counts[Count::Total];
}

/// The first site of the backward pass that made zeros of most values, and
/// changed no others.
static const SiteInfo *findLostGradient(const Report &report) {
  if (!report.counts)
    return nullptr;
  for (auto [site, own] : zip_equal(report.sites, *report.counts))
    if (uint64_t lost = own.counts[Count::Underflow];
        isBackward(site) && 2 * lost > own.counts[Count::Total] &&
        lost == own.counts[Count::Inexact])
      return &site;
  return nullptr;
}

static std::string spellPlace(StringRef name, StringRef location) {
  std::string text = name.empty() ? "" : " in " + name.str();
  if (!location.empty())
    text += (name.empty() ? " at " : ", at ") + shortenLocation(location);
  return text;
}

static std::string describe(const Report &report,
                            ArrayRef<NonFiniteOrigin> origins) {
  const NonFiniteOrigin &first = origins.front();
  SiteInfo site = findSite(report, first);
  std::string text = spellCount(first.count, "value");
  if (first.kind == Kind::Overflow)
    text += StringRef(" overflowed " + site.format).rtrim();
  else
    text += first.kind == Kind::NaN ? " became NaN" : " became infinite";
  text += spellPlace(first.name, first.location) + ".";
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
  if (report.hasUnreadResults)
    return {Status::Doubtful, "Doubtful, and perhaps unusable: there were "
                              "infinities or NaNs in a call that did not "
                              "wait for the GPU, so no one has looked for them "
                              "in its results. Call it again, or "
                              "pass wait=True."};
  if (!error && report.changedIntegers.value_or(0))
    return {Status::Doubtful,
            "Doubtful: the results differ from those of the model as written "
            "in " +
                spellCount(*report.changedIntegers, "integer") + "."};
  if (!error && !report.changedIntegers) {
    if (hasOrigins)
      return {Status::Doubtful, "Doubtful: infinities or NaNs were made on the "
                                "way. The error was not measured."};
    return {Status::Unmeasured,
            report.origins
                ? "No op made an infinity or a NaN. The error was not measured."
                : "The error was not measured."};
  }
  std::string measured =
      error ? formatv("the relative error is {0}, against {1}",
                      spellRoughly(*error),
                      report.error ? "the model as written" : "f64")
                  .str()
            : "the results are integers, and equal those of the model as "
              "written";
  double size = error.value_or(0);
  if (!(size < kUnusable))
    return {Status::Unusable, "Unusable: " + measured + "."};
  if (hasOrigins && size >= kHarmless)
    return {Status::Doubtful, "Doubtful: " + measured +
                                  ", and infinities or NaNs were made on the "
                                  "way."};
  if (size >= kDoubtful)
    return {Status::Doubtful, "Doubtful: " + measured + "."};
  // Gradients are no results in PyTorch, and elsewhere a loss outweighs them.
  Counts backward = sumCountsIf(report, isBackward);
  if (2 * backward[Count::Underflow] > backward[Count::Inexact])
    return {Status::Doubtful,
            "Doubtful: " + measured +
                ", but the backward pass lost most values that it rounded."};
  if (const SiteInfo *site = findLostGradient(report))
    return {Status::Doubtful, "Doubtful: " + measured +
                                  ", but a whole gradient became zero" +
                                  spellPlace(site->name, site->location) + "."};
  return {Status::Usable,
          "Usable: " + measured +
              (hasOrigins
                   ? ", although infinities or NaNs were made on the way."
                   : ".")};
}

/// A rule that keeps what matches, in a form that is both Python and YAML.
static std::string spellKeep(StringRef key, StringRef value) {
  return formatv(R"({{"match": {{"{0}": {1}}, "keep": True})", key,
                 toJSONText(value));
}

static void adviseOnOverflow(const SiteInfo &site,
                             std::vector<std::string> &advice) {
  Scope scope = getScope(site);
  if (scope.pass == Direction::Backward)
    advice.emplace_back("If the loss is scaled, lower the scale.");
  SmallVector<std::string, 2> rules;
  if (!scope.module.empty())
    rules.push_back(spellKeep("module", scope.module));
  else if (site.op == "argument" && !StringRef(site.name).contains('['))
    rules.push_back(spellKeep("name", site.name));
  if (site.op != "argument" && !site.location.empty())
    rules.push_back(spellKeep(
        "line",
        sys::path::filename(StringRef(site.location).rsplit(':').first)));
  if (!rules.empty())
    advice.push_back("Keep that part in f32, with this rule in a policy: " +
                     rules.front());
  if (rules.size() > 1)
    advice.push_back("Or keep that line, in every module: " + rules.back());
  advice.emplace_back("Give the format a larger maximum: a lower bias, or "
                      "one more exponent bit.");
}

/// Advises on the first site that overflowed without making an origin. A block
/// format's scale is meant to let a few values saturate.
static bool adviseOnSaturation(const Report &report,
                               std::vector<std::string> &advice) {
  for (auto [site, own] : zip_equal(report.sites, report.counts.value())) {
    uint64_t count = own.counts[Count::Overflow];
    const Format *format = count ? report.findFormat(site) : nullptr;
    if (!format || getOverflowKind(format->spec))
      continue;
    advice.push_back("Look at the first overflow: " +
                     spellCount(count, "value") + " saturated " + site.format +
                     spellPlace(site.name, site.location) + ".");
    adviseOnOverflow(site, advice);
    if (format->spec.codebook)
      advice.back() = "Scale the values, with a block format of such elements.";
    return true;
  }
  return false;
}

/// Only a scale from earlier calls can be far from a tensor's own values.
static bool adviseOnDelayedScales(const Report &report,
                                  std::vector<std::string> &advice) {
  constexpr uint64_t kRare = 100;
  Counts counts = sumCountsIf(report, [&](const SiteInfo &site) {
    return any_of(report.formats, [&](const GradedFormat &graded) {
      const auto *block = std::get_if<BlockFormat>(&graded.format);
      return block && block->history && block->name == site.format;
    });
  });
  if ((counts[Count::Overflow] + counts[Count::Underflow]) * kRare <=
      counts[Count::Total])
    return false;
  advice.emplace_back(
      "Many values left the range of a delayed scale, which comes from earlier "
      "calls, and is 1 in the first. Judge a later call, on data like that "
      "before it, or scale each tensor by its own values.");
  return true;
}

static void adviseOnUnderflow(const Report &report, bool isUsable,
                              std::vector<std::string> &advice) {
  auto isBiased = std::bind_front(hasBias, std::cref(report));
  if (!isUsable &&
      hasManyUnderflows(sumCountsIf(report, std::not_fn(isBiased))))
    advice.emplace_back("Small values are lost beside large ones. Give them "
                        "smaller blocks or wider elements, which fm.tune can "
                        "choose.");
  Counts all = sumCountsIf(report, isBiased);
  Counts backward = sumCountsIf(report, [&](const SiteInfo &site) {
    return isBiased(site) && isBackward(site);
  });
  if (hasManyUnderflows(backward) &&
      (isUsable || 2 * backward[Count::Underflow] > all[Count::Underflow]))
    advice.emplace_back("Gradients underflow, which the error may not show: "
                        "scale the loss, or raise the bias.");
  else if (!isUsable && hasManyUnderflows(all))
    advice.emplace_back("Raise the bias, so that fewer values underflow.");
  else
    return;
  if (!report.hasHistograms())
    advice.back() +=
        " A histogram (histogram=True, or --histogram) predicts the "
        "biases that lose nothing.";
}

/// A causal mask absorbs less than half of the terms that it meets.
static void adviseOnAbsorption(const Report &report,
                               std::vector<std::string> &advice) {
  for (auto [site, own] : zip_equal(report.sites, report.counts.value()))
    if (2 * own.absorbed > own.counts[Count::Total]) {
      advice.push_back("Most sums" + spellPlace(site.name, site.location) +
                       " lost a term, which the error may not show. Keep them "
                       "in f32, or round them stochastically.");
      return;
    }
}

Verdict::Verdict(const Report &report) {
  std::vector<NonFiniteOrigin> origins = report.getOrigins();
  std::tie(status, summary) = judge(report, !origins.empty());
  if (!origins.empty())
    cause = describe(report, origins);
  if (report.counts)
    adviseOnAbsorption(report, advice);
  if (status == Status::Usable) {
    if (report.counts)
      adviseOnUnderflow(report, /*isUsable=*/true, advice);
    return;
  }
  if (!origins.empty() && origins.front().kind == Kind::Overflow) {
    adviseOnOverflow(findSite(report, origins.front()), advice);
  } else if (!origins.empty()) {
    advice.emplace_back("Look at that op's operands: an earlier rounding may "
                        "have made one zero, or two equal. Then keep the op "
                        "that made it, with a rule that has `keep`.");
  } else if (report.origins && report.nonFiniteResults.value_or(0)) {
    advice.emplace_back("No op made them, so look for them in the arguments "
                        "and the constants.");
  } else if (report.counts && !adviseOnDelayedScales(report, advice) &&
             !adviseOnSaturation(report, advice)) {
    adviseOnUnderflow(report, /*isUsable=*/false, advice);
  }
  if (advice.empty() && status > Status::Unmeasured && !report.hasUnreadResults)
    advice.emplace_back(
        "Few values left the format's range, so its precision is the likely "
        "cause. Add mantissa bits, or keep some ops in f32 with `keep`.");
  bool hasOverflow =
      report.counts && sumCounts(*report.counts)[Count::Overflow];
  if (report.getError() >= kHarmless && !hasOverflow && !report.sites.empty())
    advice.emplace_back(
        "Find the line that causes the error, and the least to keep in f32, "
        "with fm.blame or fmt-lab blame.");
  if (!report.getError() && !report.changedIntegers &&
      status != Status::Unusable && !report.sites.empty())
    advice.emplace_back("Measure the error, with compare=True or --compare.");
}
