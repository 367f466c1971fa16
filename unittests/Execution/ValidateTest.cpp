//===- ValidateTest.cpp - Tests of compiled rounding and grades -----------===//

#include "fmt-mlir/Validation/Validate.h"
#include "Support/Testing.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/TestValues.h"
#include "fmt-mlir/Validation/Oracle.h"
#include "llvm/ADT/APFloat.h"

using namespace mlir::fmt;
using namespace mlir::fmt::test;
using namespace llvm;

static Format parse(StringRef text) { return take(parseFormat(text)); }

TEST(Rounder, GivesValuesCodesAndCounts) {
  RounderOptions options;
  options.codes = true;
  Rounder rounder = take(Rounder::compile(parse("f16"), DType::F64, options));
  // The second would be a tie if it went through f32.
  std::vector<double> values = {-6, 1 + 0x1p-11 + 0x1p-40, 1e-9, 0x1p-24};
  RoundedValues rounded =
      take(rounder.round(Tensor::view(DType::F64, {2, 2}, values.data())));
  EXPECT_EQ(rounded.values.spellType(), "2x2xf64");
  EXPECT_EQ(rounded.values.getValues<double>().vec(),
            (std::vector<double>{-6, 1 + 0x1p-10, 0, 0x1p-24}));
  ASSERT_TRUE(rounded.codes);
  EXPECT_EQ(rounded.codes->getValues<int64_t>().vec(),
            (std::vector<int64_t>{0xC600, 0x3C01, 0, 1}));
  EXPECT_EQ(rounded.counts.counts, (Counts{4, 1, 1, 0, 0, 2}));
}

/// The kernels for a dynamic size, whose last vector is a partial one.
TEST(Rounder, EqualsTheReferenceAtRaggedLengths) {
  std::mt19937_64 generator(0);
  for (int trial = 0; trial < 30; ++trial) {
    DType type = std::array{DType::F32, DType::F64, DType::I64}[trial % 3];
    FloatSpec spec = getRandomSpec(
        generator, {.fitsIn = trial % 2 ? &APFloat::IEEEsingle() : nullptr});
    Format format{getShortForm(spec), spec, {}, "", {}};
    SCOPED_TRACE(format.name + " from " + getInfo(type).name.str());
    std::vector<double> inputs;
    for (const TestValue &test :
         getTestValues(spec, type == DType::F32 ? APFloat::IEEEsingle()
                                                : APFloat::IEEEdouble()))
      if (type != DType::I64)
        inputs.push_back(test.value);
      else if (std::abs(test.value) < 0x1p62)
        inputs.push_back(static_cast<int64_t>(test.value));
    Rounder rounder = take(Rounder::compile(format, type, {{}, true}));

    for (size_t size : {size_t{0}, size_t{1}, size_t{19}, inputs.size() - 1}) {
      ArrayRef<double> part = ArrayRef(inputs).take_back(size);
      RoundedValues got = take(rounder.round(Tensor::view(DType::F64, part)));
      Tensor values = take(got.values.convert(DType::F64));
      Tensor decoded =
          size == 19
              ? take(decodeCodes(format, got.codes->getValues<uint64_t>()))
              : values;
      SiteCounts counts;
      for (auto [index, input] : enumerate(part)) {
        reference::Rounded want = reference::round(spec, input);
        counts += {want.counts, 0, {}};
        ASSERT_TRUE(isSameValue(values.getValues<double>()[index], want.value))
            << input;
        ASSERT_TRUE(isSameValue(decoded.getValues<double>()[index], want.value))
            << input;
        ASSERT_EQ(got.codes->getValues<uint64_t>()[index], want.code) << input;
      }
      EXPECT_EQ(got.counts.counts, counts.counts);
    }
  }
}

/// An oracle with a convention of its own would give a sound format a C.
TEST(Oracle, AgreesWithTheReferenceWhereverItAnswers) {
  SmallVector<StringRef> names = getBuiltinTypeNames();
  names.push_back("bf16:subnormals=flush_before");
  int numOracles = 0;
  for (StringRef name : names) {
    FloatSpec spec = specOf(name);
    for (Rounding rounding : getEnumerators<Rounding>()) {
      spec.rounding = rounding;
      for (const std::unique_ptr<Oracle> &oracle : Oracle::getAll(spec)) {
        ++numOracles;
        Comparison comparison;
        comparison.oracle = oracle->getName();
        for (const TestValue &test :
             getTestValues(spec, APFloat::IEEEdouble(), 0, 256))
          if (oracle->covers(test.value))
            comparison.add(test.value, oracle->round(test.value),
                           reference::round(spec, test.value).value);
        EXPECT_GT(comparison.compared, 0U) << getShortForm(spec);
        EXPECT_EQ(comparison.mismatched, 0U)
            << getShortForm(spec) << " " << comparison.describe();
      }
    }
  }
  EXPECT_GT(numOracles, 60);
}

TEST(Oracle, RoundsARunAsItDoesEachValue) {
  for (StringRef name : {"f16", "tf32", "f32", "f8E4M3FN"}) {
    std::vector<std::unique_ptr<Oracle>> oracles = Oracle::getAll(specOf(name));
    EXPECT_FALSE(oracles.empty()) << name.str();
    for (const std::unique_ptr<Oracle> &oracle : oracles) {
      for (float centre : {0x1p-25F, 1.0F, -464.0F, 65520.0F, INFINITY}) {
        std::vector<float> run(1 << 15), results(run.size());
        uint32_t bits = bit_cast<uint32_t>(centre) - run.size() / 2;
        for (float &value : run)
          value = bit_cast<float>(bits++);
        oracle->roundRun(run, results.data());
        for (auto [value, result] : zip_equal(run, results))
          ASSERT_TRUE(isSameValue(result, oracle->round(value))) << value;
      }
    }
  }
}

TEST(Grade, IsAForEveryBuiltinType) {
  for (StringRef name : getBuiltinTypeNames()) {
    GradedFormat graded = take(gradeFormat(parse(name)));
    EXPECT_EQ(graded.grade, Grade::A) << name.str() << " " << graded.basis;
  }
}

TEST(Grade, NeedsAValueAndTellsZerosApart) {
  Format format = parse("e6m9b31");
  Comparison comparison;
  EXPECT_EQ(getGrade(format, comparison).grade, Grade::B);
  comparison.add(-1e-30, -0.0, 0.0);
  EXPECT_EQ(getGrade(format, comparison).grade, Grade::C);
}
