//===- Histogram.cpp - What a site's exponents predict --------------------===//

#include "fmt-mlir/Report/Histogram.h"
#include "fmt-mlir/Format/Reference.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

/// Below the exponent of any value at any bias.
static constexpr int kNoExponent = -(1 << 16);

Exponents Exponents::get(ArrayRef<uint64_t> histogram) {
  if (histogram.empty())
    return {};
  ArrayRef<uint64_t> bins =
      histogram.drop_front(HistogramLayout::kFirstExponentBin);
  while (!bins.empty() && bins.back() == 0)
    bins = bins.drop_back();
  ArrayRef<uint64_t> used = bins.drop_while([](uint64_t n) { return n == 0; });
  auto skipped = static_cast<int>(bins.size() - used.size());
  return {used.empty() ? 0 : HistogramLayout::kMinExponent + skipped, used};
}

Window Window::get(const FloatSpec &spec) {
  Window window{kNoExponent, kNoExponent, spec.getMinExponent(),
                spec.getMaxExponent()};
  if (double cliff = spec.getUnderflowCliff(); cliff != 0) {
    window.lowest = std::ilogb(cliff);
    double start = std::ldexp(1.0, window.lowest);
    bool straddles =
        start < cliff || reference::round(spec, start).counts[Count::Underflow];
    window.firstSafe = window.lowest + straddles;
  }
  return window;
}

Prediction Prediction::get(ArrayRef<uint64_t> histogram,
                           const FloatSpec &spec) {
  Prediction prediction;
  Window window = Window::get(spec);
  Exponents exponents = Exponents::get(histogram);
  int exponent = exponents.first;
  for (uint64_t count : exponents.bins) {
    // The outermost bins hold all that lies beyond them.
    bool isOpen = exponent == HistogramLayout::kMinExponent ||
                  exponent == HistogramLayout::kMaxExponent;
    if (exponent < window.lowest)
      prediction.underflow += count;
    else if (exponent > window.highest)
      prediction.overflow += count;
    else if (exponent < window.firstSafe || exponent == window.highest ||
             isOpen)
      prediction.atRisk += count;
    ++exponent;
  }
  return prediction;
}

std::optional<BiasRange> BiasRange::getLossless(ArrayRef<uint64_t> histogram,
                                                const FloatSpec &spec) {
  // Only a float has a bias.
  if (spec.codebook)
    return std::nullopt;
  Exponents exponents = Exponents::get(histogram);
  if (exponents.bins.empty())
    return BiasRange();
  if (exponents.first == HistogramLayout::kMinExponent ||
      exponents.getLast() == HistogramLayout::kMaxExponent)
    return std::nullopt;
  Window window = Window::get(spec);
  BiasRange range{std::nullopt,
                  spec.bias + window.highest - 1 - exponents.getLast()};
  if (window.firstSafe != kNoExponent)
    range.lowest = spec.bias + window.firstSafe - exponents.first;
  if (range.lowest > range.highest)
    return std::nullopt;
  return range;
}

std::string mlir::fmt::spellBiases(const std::optional<BiasRange> &range) {
  if (!range)
    return "none";
  if (!range->highest)
    return "any";
  if (!range->lowest)
    return formatv("up to {0}", *range->highest);
  return formatv("{0} to {1}", *range->lowest, *range->highest);
}

json::Value mlir::fmt::toJSON(const BiasRange &range) {
  return json::Object{{"lowest", range.lowest}, {"highest", range.highest}};
}

std::string mlir::fmt::getLayerName(const SiteInfo &site) {
  constexpr size_t kDepth = 2;
  if (site.op == "argument")
    return "(arguments)";
  if (site.op == "return")
    return "(results)";
  SmallVector<StringRef> scopes(split(site.name, '/'));
  if (!scopes.empty())
    scopes.pop_back();
  erase_if(scopes, [](StringRef scope) {
    return scope.starts_with("jit(") || scope.contains("->");
  });
  if (scopes.empty())
    return "(top level)";
  return join(ArrayRef(scopes).take_front(kDepth), "/");
}

static std::vector<Layer>
groupSites(const Report &report,
           function_ref<std::string(const SiteInfo &)> getGroup) {
  std::vector<Layer> layers;
  std::map<std::pair<std::string, const Format *>, size_t> positions;
  for (auto [site, counts] : zip_equal(report.sites, report.counts.value())) {
    const Format *format = report.findFormat(site);
    if (!format)
      continue;
    std::string name = getGroup(site);
    auto [position, isNew] =
        positions.try_emplace({name, format}, layers.size());
    if (isNew)
      layers.push_back({name, format, 0, {}});
    ++layers[position->second].numSites;
    layers[position->second].counts += counts;
  }
  return layers;
}

std::vector<Layer> mlir::fmt::getLayers(const Report &report) {
  return groupSites(report, getLayerName);
}

std::vector<Layer> mlir::fmt::getFormatTotals(const Report &report) {
  return groupSites(report, [](const SiteInfo &) { return "(all sites)"; });
}
