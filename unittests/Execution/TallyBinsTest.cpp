//===- TallyBinsTest.cpp - Tests of filling a histogram -------------------===//

#include "fmt-mlir/Runtime/Symbols.h"
#include "gtest/gtest.h"
#include <random>
#include <vector>

TEST(TallyBinsTest, EveryLengthAndSpreadCountsEachValueOnce) {
  constexpr int kNumBins = 320;
  std::mt19937 generator(0);
  for (int trial = 0; trial < 2000; ++trial) {
    unsigned spread = 1 + generator() % (trial % 4 ? 45 : kNumBins);
    unsigned lowest = trial % 5 ? generator() % (kNumBins - spread + 1) : 0;
    unsigned zerosInFour = generator() % 5;
    std::vector<int32_t> bins(generator() % 5000);
    std::vector<uint64_t> expected(kNumBins, 7), actual = expected;
    for (int32_t &bin : bins) {
      bin = generator() % 4 < zerosInFour ? 0 : lowest + generator() % spread;
      ++expected[bin];
    }
    fmtTallyBins(actual.data(), bins.data(), std::ssize(bins));
    ASSERT_EQ(actual, expected) << "in trial " << trial;
  }
}
