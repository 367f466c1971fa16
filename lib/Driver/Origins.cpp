//===- Origins.cpp - What the counters of fmt-watch say -------------------===//

#include "Origins.h"

using namespace llvm;
using namespace mlir::fmt;

static uint64_t sum(ArrayRef<SiteCounts> rows, ArrayRef<uint64_t> sites,
                    Count count) {
  uint64_t total = 0;
  for (uint64_t site : sites)
    if (site < rows.size())
      total += rows[site].counts[count];
  return total;
}

static void addOrigins(const WatchInfo &watch, const Counts &counts,
                       ArrayRef<SiteCounts> rows,
                       std::vector<NonFiniteOrigin> &origins) {
  auto add = [&](NonFiniteOrigin::Kind kind, uint64_t count) {
    if (count)
      origins.push_back({kind, watch.name, watch.location, count});
  };
  // A directed rounding makes only some of its overflows infinite.
  uint64_t infinities = counts[WatchInfo::MadeInfinity];
  uint64_t nans = counts[WatchInfo::MadeNaN];
  uint64_t toInfinity =
      std::min(infinities, sum(rows, watch.sitesToInfinity, Count::Overflow));
  uint64_t toNaN = std::min(nans, sum(rows, watch.sitesToNaN, Count::Overflow));
  add(NonFiniteOrigin::Kind::Overflow, toInfinity + toNaN);
  // In a format without an infinity, one leaves as NaN.
  uint64_t gaveNaN = counts[WatchInfo::GaveNaN];
  add(NonFiniteOrigin::Kind::Infinity,
      std::min(infinities - toInfinity,
               counts[WatchInfo::GaveInfinity] +
                   (watch.sitesToNaN.empty() ? 0 : gaveNaN)));
  add(NonFiniteOrigin::Kind::NaN, std::min(nans - toNaN, gaveNaN));
}

static bool isDirected(const ProgramInfo &info, const SiteInfo &site) {
  return any_of(info.formats, [&](const AnyFormat &any) {
    const auto *format = std::get_if<Format>(&any);
    return format && format->name == site.format &&
           is_contained({Rounding::Up, Rounding::Down}, format->spec.rounding);
  });
}

/// While no arithmetic has made anything, the sites tell all that there is.
static std::optional<std::vector<NonFiniteOrigin>>
readAlarm(const ProgramInfo &info, ArrayRef<SiteCounts> rows) {
  const WatchInfo &watch = info.watches.front();
  if (rows.back().counts.front() ||
      sum(rows, watch.sitesToNaN, Count::NaN) !=
          sum(rows, watch.sitesToNaN, Count::Overflow))
    return std::nullopt;
  std::vector<NonFiniteOrigin> origins;
  for (auto [index, site, row] : enumerate(info.sites, rows.drop_back())) {
    uint64_t count = row.counts[Count::Overflow];
    if (!count || !(is_contained(watch.sitesToInfinity, index) ||
                    is_contained(watch.sitesToNaN, index)))
      continue;
    if (isDirected(info, site))
      return std::nullopt;
    auto same = find_if(origins, [&](const NonFiniteOrigin &origin) {
      return origin.name == site.name && origin.location == site.location;
    });
    if (same == origins.end())
      origins.push_back(
          {NonFiniteOrigin::Kind::Overflow, site.name, site.location, count});
    else
      same->count += count;
  }
  return origins;
}

std::optional<std::vector<NonFiniteOrigin>>
mlir::fmt::readOrigins(const ProgramInfo &info, ArrayRef<SiteCounts> rows) {
  if (info.watch == Watch::None)
    return std::nullopt;
  if (info.watch == Watch::Alarm)
    return readAlarm(info, rows);
  std::vector<NonFiniteOrigin> origins;
  for (auto [watch, row] :
       zip_equal(info.watches, rows.drop_front(info.sites.size())))
    addOrigins(watch, row.counts, rows, origins);
  return origins;
}
