//===- TallyBins.cpp - Filling a histogram --------------------------------===//

#include "fmt-mlir/Runtime/Symbols.h"
#include <algorithm>
#include <array>
#include <numeric>

using Bins = std::span<const int32_t>;

static void tallyEach(uint64_t *histogram, Bins bins) {
  for (int32_t bin : bins)
    ++histogram[bin];
}

#ifdef __x86_64__
static constexpr size_t kLanes = 64, kMaxLength = 32 * kLanes;

/// Most values of a tensor fall in a few bins, where each increment waits for
/// the one before. It is quicker to ask, for each bin in their range, how many
/// are equal to it. Bin 0 is the exception, as zeros are common and far away.
/// The length is a multiple of kLanes, and at most kMaxLength.
[[gnu::target("avx2")]] static void tallyByComparing(uint64_t *histogram,
                                                     Bins bins) {
  constexpr int32_t kMaxRange = 40;
  uint32_t belowLowest = UINT32_MAX;
  int32_t highest = 0;
  for (int32_t bin : bins) {
    belowLowest = std::min<uint32_t>(belowLowest, bin - 1);
    highest = std::max(highest, bin);
  }
  auto lowest = static_cast<int32_t>(belowLowest + 1);
  if (highest - lowest > kMaxRange)
    return tallyEach(histogram, bins);

  uint8_t offsets[kMaxLength];
  std::ranges::transform(
      bins, offsets, [&](int32_t bin) { return std::max(bin - lowest, -1); });
  size_t zeros = bins.size();
  for (int32_t offset = 0; offset <= highest - lowest; ++offset) {
    std::array<uint8_t, kLanes> sums{};
    for (size_t start = 0; start < bins.size(); start += kLanes)
      for (size_t lane = 0; lane < kLanes; ++lane)
        sums[lane] += offsets[start + lane] == static_cast<uint8_t>(offset);
    unsigned count = std::accumulate(sums.begin(), sums.end(), 0U);
    histogram[lowest + offset] += count;
    zeros -= count;
  }
  histogram[0] += zeros;
}
#endif

void fmtTallyBins(uint64_t *histogram, const int32_t *bins, int64_t length) {
  Bins rest(bins, length);
#ifdef __x86_64__
  while (rest.size() >= 4 * kLanes && __builtin_cpu_supports("avx2")) {
    size_t taken = std::min(rest.size() / kLanes * kLanes, kMaxLength);
    tallyByComparing(histogram, rest.first(taken));
    rest = rest.subspan(taken);
  }
#endif
  tallyEach(histogram, rest);
}
