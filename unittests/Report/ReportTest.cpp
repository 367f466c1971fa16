//===- ReportTest.cpp - Tests of reports ----------------------------------===//

#include "fmt-mlir/Report/Report.h"
#include "Support/Testing.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/TestValues.h"
#include "fmt-mlir/Report/Histogram.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace mlir::fmt::test;
using namespace llvm;

/// Two sites of one line lose more together than the worst site does.
static Report getReport() {
  Report report;
  std::vector<SiteCounts> counts;
  auto add = [&](const char *name, const char *location, Count count,
                 uint64_t lost) {
    report.sites.push_back(
        {name, location, "elementwise", "result", "f16", ""});
    counts.emplace_back().counts[Count::Total] = 5000;
    counts.back().counts[count] = lost;
  };
  add("quiet", "a.py:1:1", Count::Inexact, 5000);
  add("left", "a.py:2:1", Count::Underflow, 1000);
  add("right\n\xFF", "a.py:2:9", Count::Underflow, 1200);
  add("large", "b.py:3:1", Count::Overflow, 2000);
  report.counts = counts;
  report.formats = {{take(parseFormat("f16")), Grade::A, "a match"},
                    {take(parseAnyFormat("mxfp4")), Grade::B, "nothing"}};
  report.timing = {2, {0.003, 0.001, 0.002}};
  return report;
}

TEST(Report, RanksSitesAndLinesByLosses) {
  Report report = getReport();
  EXPECT_EQ(rankSites(report), (std::vector<size_t>{3, 2, 1, 0}));
  LineCounts worst = rankLines(report).front();
  EXPECT_EQ(worst.location, "a.py:2");
  EXPECT_EQ(worst.counts[Count::Underflow], 2200u);
  EXPECT_EQ(worst.sites, (std::vector<size_t>{2, 1}));
}

TEST(Report, HasTheWorstGrade) {
  EXPECT_EQ(getReport().getGrade(), Grade::B);
  EXPECT_EQ(Report().getGrade(), std::nullopt);
}

TEST(Report, IsValidJSONWithExactCounts) {
  Report report = getReport();
  report.sites.resize(3);
  report.counts.emplace(3)[2].counts[Count::Total] = (uint64_t{1} << 60) + 1;
  json::Value parsed = take(json::parse(formatv("{0}", toJSON(report)).str()));
  EXPECT_EQ(parsed.getAsObject()->getObject("totals")->getInteger("total"),
            (int64_t{1} << 60) + 1);
}

TEST(Summary, ShowsTheWorstAndEscapesNames) {
  std::string text;
  raw_string_ostream os(text);
  printSummary(os, getReport(), /*limit=*/2);
  for (StringRef expected :
       {"Format mxfp4: grade B, nothing", "scale_rule=floor", "element.bias=1",
        "20,000 roundings at 4 sites", "2,200  11.00%",
        "10,000  a.py:2      2  right\\n\\xFF",
        "Worst sites (2 of the 3 that lose values)",
        "Compiled in 2.00 s, ran in 2.00 ms (the median of 3 runs"})
    EXPECT_TRUE(StringRef(text).contains(expected)) << expected.str() << text;
  EXPECT_FALSE(StringRef(text).contains("quiet"));
}

TEST(Table, AlignsByWidthOnScreenAndDropsEmptyColumns) {
  Table table({{"name"}, {"unused"}, {"n", Table::Align::Right}});
  table.addRow({"modèle", "", "7"});
  table.addRow({"x", "", "1,024"});
  std::string text;
  raw_string_ostream os(text);
  table.print(os, /*indent=*/0);
  EXPECT_EQ(text, "name        n\n"
                  "modèle      7\n"
                  "x       1,024\n");
}

TEST(Histogram, NamesLayersByTheirOuterScopes) {
  auto layerOf = [](const char *name, const char *op = "elementwise") {
    return getLayerName({name, "", op, "", "", ""});
  };
  EXPECT_EQ(layerOf("jit(f)/jvp(block0)/attn/ij,jk/dot"), "jvp(block0)/attn");
  EXPECT_EQ(layerOf("jit(f)/head/jit(_where)/i,i->i/mul"), "head");
  EXPECT_EQ(layerOf("add"), "(top level)");
  EXPECT_EQ(layerOf(""), "(top level)");
  EXPECT_EQ(layerOf("a/b", "argument"), "(arguments)");
}

/// A value that is neither predicted lost nor at risk must survive, and at each
/// end of its lossless range too.
TEST(Histogram, PredictsWhatRoundingDoes) {
  std::mt19937_64 generator(0);
  for (int trial = 0; trial < 300; ++trial) {
    FloatSpec spec = getRandomSpec(
        generator, {.maxExponent = 7, .fitsIn = &APFloat::IEEEsingle()});
    if (!spec.isSigned)
      continue;
    for (const TestValue &test : getTestValues(spec, APFloat::IEEEsingle())) {
      if (test.value == 0 || !std::isfinite(test.value))
        continue;
      SCOPED_TRACE(
          formatv("{0} in {1}", spellNumber(test.value), getShortForm(spec))
              .str());
      std::vector<uint64_t> histogram(HistogramLayout::kNumBins);
      histogram[HistogramLayout::kFirstExponentBin + std::ilogb(test.value) -
                HistogramLayout::kMinExponent] = 1;
      Prediction predicted = Prediction::get(histogram, spec);
      Counts counts = reference::round(spec, test.value).counts;
      ASSERT_LE(counts[Count::Underflow],
                predicted.underflow + predicted.atRisk);
      ASSERT_LE(counts[Count::Overflow], predicted.overflow + predicted.atRisk);
      ASSERT_LE(predicted.overflow, counts[Count::Overflow]);
      if (spec.rounding == Rounding::NearestEven)
        ASSERT_LE(predicted.underflow, counts[Count::Underflow]);

      std::optional<BiasRange> range = BiasRange::getLossless(histogram, spec);
      if (!range)
        continue;
      for (int bias :
           {range->lowest.value_or(*range->highest), *range->highest}) {
        FloatSpec other = spec;
        other.bias = bias;
        ASSERT_EQ(countLosses(reference::round(other, test.value).counts), 0U);
      }
    }
  }
}

TEST(Accuracy, KeepsNonFiniteResults) {
  std::vector<double> want(100, 1e300), got = want;
  got[0] = NAN;
  got[1] = INFINITY;
  got[2] = want[2] = -INFINITY;
  Accuracy accuracy = Accuracy::measure("x", got, want, 0);
  EXPECT_EQ(accuracy.nonFinite, 3U);
  EXPECT_EQ(accuracy.referenceNonFinite, 1U);
  EXPECT_EQ(accuracy.different, 2U);
  EXPECT_EQ(accuracy.p90, 0);
  EXPECT_EQ(accuracy.p99, INFINITY);
  EXPECT_EQ(accuracy.norm, INFINITY);
  EXPECT_DOUBLE_EQ(Accuracy::measure("x", 1.5e300, 1e300, 0).norm, 0.5);
}
