//===- ExamplesTest.cpp - Tests of the example formats and policies -------===//

#include "Support/Testing.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Policy/Policy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <filesystem>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;

static Format formatOf(const std::string &name) {
  return take(parseFormat(ROOT "/examples/formats/" + name + ".yaml"));
}

static Policy policyOf(const std::string &name) {
  return take(loadPolicy(ROOT "/examples/policies/" + name + ".yaml"));
}

static void expectSources(const json::Object &parameters) {
  for (const auto &[name, parameter] : parameters)
    if (name != "random_bits" && name != "tensor_scale")
      EXPECT_NE(parameter.getAsObject()->getString("source").value_or(""), "")
          << name.str();
}

TEST(Examples, AllLoadAndGiveTheirSources) {
  using Folder = std::filesystem::directory_iterator;
  for (const auto &file : Folder(ROOT "/examples/formats")) {
    SCOPED_TRACE(file.path());
    std::visit([](const auto &f) { expectSources(getParametersJSON(f)); },
               take(parseAnyFormat(file.path().string())));
  }
  for (const auto &file : Folder(ROOT "/examples/policies")) {
    Policy policy = take(loadPolicy(file.path().string()));
    EXPECT_FALSE(policy.rules.empty() && policy.proxies.empty()) << file.path();
  }
}

TEST(Examples, CBFloat16) {
  for (std::string bias : {"31", "42"}) {
    Format format = policyOf("cbfloat16-bias" + bias).proxies.at(0).format;
    EXPECT_EQ(format.spec, specOf("e6m9b" + bias));
    EXPECT_EQ(format.getOrigin(Parameter::Bias).provenance,
              Provenance::Inferred);
  }
  EXPECT_EQ(reference::round(formatOf("cbfloat16-bias42").spec, 6.0).code,
            0x5900U);
}

TEST(Examples, BFloat16Conversions) {
  // Almost 2, a subnormal, and a value that rounds up to the smallest normal.
  const double inputs[] = {0x1.ffp0, 0x1p-130, 0x1.ffp-127};
  using Results = std::array<double, 3>;
  for (auto [name, results] :
       {std::pair("truncated", Results{0x1.fep0, 0x1p-130, 0x1.fcp-127}),
        {"nvidia", {2, 0x1p-130, 0x1p-126}},
        {"tpu", {2, 0, 0x1p-126}},
        {"x86", {2, 0, 0}}}) {
    Rule rule = policyOf(std::string("bf16-") + name).rules.at(0);
    for (auto [input, result] : zip_equal(inputs, results))
      EXPECT_EQ(
          reference::round(std::get<Format>(rule.inputs.at(0)).spec, input)
              .value,
          result)
          << name;
  }
}

TEST(Examples, PrecisionOptLevels) {
  for (int level = 0; level < 3; ++level) {
    Policy policy = policyOf("cerebras-opt-level-" + std::to_string(level));
    auto isMixed = [&](StringRef name) {
      Accumulator sum =
          *policy.lookup(OpClass::Contraction, name, "")->accumulate;
      EXPECT_EQ(sum.getResultFormat().name, "f32");
      EXPECT_EQ(sum.origins[AccumulatorParameter::Format].provenance,
                sum.chunk ? Provenance::Assumed : Provenance::Documented);
      return sum.format.spec == specOf("e6m9b31");
    };
    EXPECT_EQ(isMixed("mlp/dot_general"), level >= 1);
    EXPECT_EQ(isMixed("attn/qd,kd->qk/dot_general"), level == 2);
    EXPECT_EQ(isMixed("forward/h.0.attn.c_proj/addmm"), level >= 1);
    EXPECT_EQ(isMixed("backward/h.0.SelfAttention/bmm"), level == 2);
    EXPECT_EQ(policy.lookup(OpClass::Elementwise, "attn/softmax/exp", "") !=
                  nullptr,
              level >= 1);
    EXPECT_FALSE(policy.lookup(OpClass::Reduction, "attn/norm/reduce_sum", ""));
  }
}

TEST(Examples, FP8Training) {
  Policy policy = policyOf("fp8-training");
  auto element = [&](StringRef name, size_t operand) {
    const Rule *rule = policy.lookup(OpClass::Contraction, name, "");
    return std::get<BlockFormat>(*rule->getInput(operand)).element.name;
  };
  EXPECT_EQ(element("jvp(mlp)/dot_general", 0), "f8E4M3FN");
  EXPECT_EQ(element("transpose(jvp(mlp))/dot_general", 0), "f8E5M2");
  EXPECT_EQ(element("transpose(jvp(mlp))/dot_general", 1), "f8E4M3FN");
}

TEST(Compatibility, Release01FilesKeepTheirMeaning) {
  Policy policy =
      take(loadPolicy(ROOT "/test/Compatibility/Inputs/0.1/policy.yaml"));
  Format format = policy.proxies.at(0).format;
  EXPECT_EQ(getShortForm(format.spec),
            "e6m9b31:subnormals=none:specials=fn:rounding=stochastic_a:"
            "random_bits=8:overflow=saturate");
  EXPECT_EQ(format.getOrigin(Parameter::Bias),
            (Origin{Provenance::Inferred, "a guess"}));
  EXPECT_EQ(policy.proxies.at(1).boundary, Boundary::Bits);
  ASSERT_EQ(policy.rules.size(), 4U);
  EXPECT_TRUE(policy.rules[0].empty());
  EXPECT_EQ(policy.rules[1].accumulate->chunk, 128U);
  EXPECT_EQ(std::get<BlockFormat>(policy.rules[2].inputs.at(0)).block, 8U);
  EXPECT_EQ(policy.rules[2].accumulate->align, 20U);
  EXPECT_EQ(policy.rules[3].accumulate->product->name, "bf16");
}

TEST(Examples, TheManualsTableOfBuiltinsIsRight) {
  std::ifstream manual(ROOT "/docs/formats.md");
  Regex row("^[|] `([^`]+)` [|] `(e[0-9][^`]+)` [|]([^|]*)[|]$");
  size_t numRows = 0;
  for (std::string line; std::getline(manual, line);) {
    SmallVector<StringRef> cells, names;
    if (!row.match(line, &cells))
      continue;
    ++numRows;
    SplitString(cells[3], names, "`, ");
    names.push_back(cells[1]);
    for (StringRef name : names)
      EXPECT_EQ(getShortForm(specOf(name)), cells[2].str());
  }
  EXPECT_GT(numRows, getBuiltinTypeNames().size());
}
