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

std::optional<std::vector<NonFiniteOrigin>>
mlir::fmt::readOrigins(const ProgramInfo &info, ArrayRef<SiteCounts> rows) {
  if (info.watch == Watch::None)
    return std::nullopt;
  std::vector<NonFiniteOrigin> origins;
  for (auto [watch, row] :
       zip_equal(info.watches, rows.drop_front(info.sites.size()))) {
    if (info.watch == Watch::Origins)
      addOrigins(watch, row.counts, rows, origins);
    else if (row.counts.front() ||
             sum(rows, watch.sitesToInfinity, Count::Overflow) ||
             sum(rows, watch.sitesToNaN, Count::NaN))
      return std::nullopt;
  }
  return origins;
}
