//===- Report.cpp - What a run of a model found ---------------------------===//

#include "fmt-mlir/Report/Report.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;

ArrayRef<StringLiteral> mlir::fmt::getKeywords(Grade) {
  static constexpr StringLiteral kKeywords[] = {"A", "B", "C"};
  return kKeywords;
}

static void addTo(MutableArrayRef<uint64_t> sums, ArrayRef<uint64_t> terms) {
  for (auto [sum, term] : zip(sums, terms))
    sum += term;
}

void SiteCounts::read(const SiteInfo &site, ArrayRef<uint64_t> counters) {
  llvm::copy(counters.take_front(kNumCounts), counts.begin());
  (site.countsAbsorbed ? absorbed : cutTerms) = counters[kNumCounts];
}

SiteCounts &SiteCounts::operator+=(const SiteCounts &other) {
  addTo(counts, other.counts);
  cutTerms += other.cutTerms;
  absorbed += other.absorbed;
  histogram.resize(std::max(histogram.size(), other.histogram.size()));
  addTo(histogram, other.histogram);
  return *this;
}

uint64_t mlir::fmt::countLosses(const Counts &counts) {
  return counts[Count::Underflow] + counts[Count::Overflow] +
         counts[Count::NaN];
}

Counts mlir::fmt::sumCounts(ArrayRef<SiteCounts> sites) {
  Counts sums{};
  for (const SiteCounts &site : sites)
    addTo(sums, site.counts);
  return sums;
}

std::optional<Grade> Report::getGrade() const {
  std::optional<Grade> worst;
  for (const GradedFormat &format : formats)
    worst = std::max(worst.value_or(Grade::A), format.grade);
  auto isOfUnit = [](const Setting &setting) {
    return setting.name == "unit" || setting.name == "align";
  };
  for (const SiteInfo &site : sites)
    if (any_of(site.accumulator, isOfUnit))
      worst = std::max(worst.value_or(Grade::A), Grade::B);
  return worst;
}

std::vector<ArrayRef<Setting>> Report::getAccumulators() const {
  std::vector<ArrayRef<Setting>> accumulators;
  for (const SiteInfo &site : sites)
    if (!site.accumulator.empty() &&
        !is_contained(accumulators, ArrayRef(site.accumulator)))
      accumulators.emplace_back(site.accumulator);
  return accumulators;
}

std::optional<uint64_t> Report::countAbsorbed() const {
  if (!counts || none_of(sites, std::mem_fn(&SiteInfo::countsAbsorbed)))
    return std::nullopt;
  return sum_of(map_range(*counts, std::mem_fn(&SiteCounts::absorbed)));
}

std::optional<double> Report::getError() const {
  return error || !accuracy ? error : accuracy->overall.norm;
}

std::vector<NonFiniteOrigin> Report::getOrigins() const {
  if (origins || !counts)
    return origins.value_or(std::vector<NonFiniteOrigin>());
  std::vector<NonFiniteOrigin> overflows;
  for (auto [site, own] : zip_equal(sites, *counts)) {
    uint64_t count = own.counts[Count::Overflow];
    const Format *format = count ? findFormat(site) : nullptr;
    if (format && getOverflowKind(format->spec))
      overflows.push_back(
          {NonFiniteOrigin::Kind::Overflow, site.name, site.location, count});
  }
  return overflows;
}

const Format *Report::findFormat(const SiteInfo &site) const {
  for (const GradedFormat &graded : formats)
    if (getName(graded.format) == site.format)
      return std::get_if<Format>(&graded.format);
  return nullptr;
}

static void addSettings(std::vector<Setting> &settings, const Format &format,
                        const Twine &prefix) {
  for (Parameter parameter : getParameters(format.spec))
    if (parameter != Parameter::RandomBits || format.spec.isStochastic())
      settings.push_back({(prefix + toKeyword(parameter)).str(),
                          getParameter(format.spec, parameter),
                          format.getOrigin(parameter)});
}

std::vector<Setting> mlir::fmt::getSettings(const AnyFormat &format) {
  std::vector<Setting> settings;
  const auto *block = std::get_if<BlockFormat>(&format);
  if (!block) {
    addSettings(settings, std::get<Format>(format), "");
    return settings;
  }
  auto addOwn = [&](BlockParameter parameter) {
    json::Value value = getParameterJSON(*block, parameter);
    settings.push_back({toKeyword(parameter).str(),
                        value.getAsString() ? value.getAsString()->str()
                                            : formatv("{0}", value).str(),
                        block->getOrigin(parameter)});
  };
  auto addPart = [&](BlockParameter parameter, const Format &part) {
    addOwn(parameter);
    addSettings(settings, part, toKeyword(parameter) + ".");
  };
  for (BlockParameter parameter : getParameters(*block))
    if (parameter >= BlockParameter::Block &&
        parameter != BlockParameter::TensorScale)
      addOwn(parameter);
  for (const auto &[name, step] : block->steps)
    settings.push_back({"steps." + name, step.formula, step.origin});
  addPart(BlockParameter::Element, block->element);
  addPart(BlockParameter::Scale, block->scale);
  if (block->tensorScale)
    addPart(BlockParameter::TensorScale, *block->tensorScale);
  return settings;
}

/// The position among the origins of each site that is one, else their number.
static std::vector<size_t> findCauses(const Report &report) {
  std::map<std::pair<StringRef, StringRef>, size_t> positions;
  ArrayRef<NonFiniteOrigin> origins;
  if (report.origins)
    origins = *report.origins;
  for (auto [index, origin] : enumerate(origins))
    if (origin.kind == NonFiniteOrigin::Kind::Overflow)
      positions.try_emplace({origin.name, origin.location}, index);
  std::vector<size_t> causes;
  for (auto [site, own] : zip_equal(report.sites, report.counts.value())) {
    auto found = positions.find({site.name, site.location});
    causes.push_back(found != positions.end() && own.counts[Count::Overflow]
                         ? found->second
                         : origins.size());
  }
  return causes;
}

/// Less is worse. Where a NaN is first seen is nearest to its cause.
static auto getRank(const Counts &counts, size_t cause, size_t site) {
  return std::tuple(cause,
                    ~(counts[Count::Underflow] + counts[Count::Overflow]),
                    counts[Count::NaN] == 0, site);
}

std::vector<size_t> mlir::fmt::rankSites(const Report &report) {
  const std::vector<SiteCounts> &sites = report.counts.value();
  std::vector<size_t> causes = findCauses(report);
  auto indices = seq(sites.size());
  std::vector<size_t> order(indices.begin(), indices.end());
  llvm::sort(order, [&](size_t lhs, size_t rhs) {
    return getRank(sites[lhs].counts, causes[lhs], lhs) <
           getRank(sites[rhs].counts, causes[rhs], rhs);
  });
  return order;
}

std::vector<LineCounts> mlir::fmt::rankLines(const Report &report) {
  std::vector<LineCounts> lines;
  StringMap<size_t> positions;
  for (size_t index : rankSites(report)) {
    StringRef location =
        StringRef(report.sites[index].location).rsplit(':').first;
    auto [position, isNew] = positions.try_emplace(location, lines.size());
    if (isNew)
      lines.emplace_back().location = location;
    LineCounts &line = lines[position->second];
    addTo(line.counts, report.counts.value()[index].counts);
    line.sites.push_back(index);
  }
  std::vector<size_t> causes = findCauses(report);
  auto rank = [&](const LineCounts &line) {
    return getRank(line.counts, causes[line.sites.front()], line.sites.front());
  };
  llvm::sort(lines, [&](const LineCounts &lhs, const LineCounts &rhs) {
    return rank(lhs) < rank(rhs);
  });
  return lines;
}
