//===- PolicyTest.cpp - Tests of policies and the built-in units ----------===//

#include "fmt-mlir/Policy/Policy.h"
#include "Support/Testing.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;
using testing::HasSubstr;
using testing::StartsWith;

static Accumulator accumulatorOf(const std::string &yaml) {
  Policy policy = take(parsePolicy("rules:\n- accumulate: " + yaml, "p.yaml"));
  return policy.rules.at(0).accumulate.value();
}

static Expected<Accumulator> resolve(const std::string &unit, StringRef inputs,
                                     const std::string &output = "f32") {
  Format factor = take(parseFormat(inputs));
  return resolveUnit(
      accumulatorOf("{unit: " + unit + ", format: " + output + "}"), factor,
      factor);
}

TEST(Policy, ReadsEveryField) {
  TempFolder folder;
  folder.write("sub/guess.yaml", "{exponent: 6, mantissa: 9, bias: 31}");
  Policy policy = take(loadPolicy(folder.write("sub/p.yaml", R"(formats:
  cb16: guess.yaml
  wide: {exponent: 8, mantissa: 15, bias: 127}
proxy: {float16: cb16, bf16: {format: wide, boundary: bits}}
rules:
  - match: {name: "*(head)*"}
  - match: {op: contraction, name: "*transpose(jvp*"}
    inputs: [f8E5M2, f8E4M3FN]
    accumulate: {unit: h100, format: f32}
    result: cb16
  - match: {op: [return, argument], file: model.py}
    inputs: mxfp4
    compute: cb16:rounding=up
)")));
  ASSERT_EQ(policy.proxies.size(), 2U);
  EXPECT_EQ(policy.proxies[0].type, "f16");
  EXPECT_EQ(policy.proxies[0].format.spec, specOf("e6m9b31"));
  EXPECT_EQ(policy.proxies[0].boundary, Boundary::Values);
  EXPECT_EQ(policy.proxies[1].format.name, "wide");
  EXPECT_EQ(policy.proxies[1].boundary, Boundary::Bits);

  ASSERT_EQ(policy.rules.size(), 3U);
  const Rule *rules = policy.rules.data();
  EXPECT_TRUE(rules[0].empty());
  EXPECT_EQ(rules[1].location, folder.getPath("sub/p.yaml:7:5"));
  EXPECT_EQ(getName(*rules[1].getInput(1)), "f8E4M3FN");
  EXPECT_EQ(rules[1].getInput(2), nullptr);
  EXPECT_EQ(rules[1].accumulate->unit, "h100");
  EXPECT_EQ(rules[1].result, AnyFormat(policy.proxies[0].format));
  EXPECT_EQ(getName(*rules[2].getInput(2)), "mxfp4");
  EXPECT_EQ(rules[2].compute->spec, specOf("e6m9b31:rounding=up"));

  // The first match wins.
  using enum OpClass;
  EXPECT_EQ(policy.lookup(Contraction, "transpose(jvp(head))/dot", ""), rules);
  EXPECT_EQ(policy.lookup(Contraction, "a/transpose(jvp(b))", ""), rules + 1);
  EXPECT_EQ(policy.lookup(Reduction, "a/transpose(jvp(b))", ""), nullptr);
  EXPECT_EQ(policy.lookup(Argument, "", "/src/model.py"), rules + 2);
  EXPECT_EQ(policy.lookup(Argument, "", "/src/my_model.py"), nullptr);
}

TEST(Policy, AFormatAloneIsAPolicy) {
  AnyFormat f16 = take(parseAnyFormat("f16"));
  Rule storage = Policy::getStorageLevel(f16).rules.at(0);
  EXPECT_EQ(storage.inputs, std::vector{f16});
  EXPECT_EQ(storage.result, f16);
  EXPECT_FALSE(storage.compute || storage.accumulate);

  Rule every = Policy::getEveryStep(f16).rules.at(0);
  EXPECT_EQ(every.compute, std::get<Format>(f16));
  EXPECT_EQ(every.accumulate->format, std::get<Format>(f16));

  Rule block = Policy::getEveryStep(take(parseAnyFormat("mxfp4"))).rules.at(0);
  EXPECT_THAT(block.match.ops, testing::ElementsAre(OpClass::Contraction));
  EXPECT_FALSE(block.result || block.compute || block.accumulate);
}

TEST(Policy, DifferentFormatsNeverShareAName) {
  Policy policy = take(parsePolicy(R"(rules:
- inputs: [f16, {name: f16, base: bf16}, f16, {name: f16, base: bf16}]
)",
                                   "p.yaml"));
  EXPECT_THAT(map_to_vector(policy.rules.at(0).inputs,
                            [](const auto &f) { return getName(f).str(); }),
              testing::ElementsAre("f16", "f16#2", "f16", "f16#2"));
}

TEST(Policy, Proxies) {
  Proxy proxy = take(parseProxy("half=e6m9b31:boundary=bits:rounding=up"));
  EXPECT_EQ(proxy.type, "f16");
  EXPECT_EQ(proxy.format.name, "e6m9b31:rounding=up");
  EXPECT_EQ(proxy.boundary, Boundary::Bits);
  for (auto [text, message] : {std::pair("f16", "as TYPE=FORMAT"),
                               {"f61=bf16", "unknown proxy type 'f61'"},
                               {"f16=mxfp4", "is a block format"},
                               {"f16=bf16:boundary=bit", "mean 'bits'?"}})
    EXPECT_THAT(errorOf(parseProxy(text)), HasSubstr(message));
}

TEST(Policy, ErrorsGiveFileLineAndColumn) {
  for (auto [yaml, message] :
       {std::pair("", "1:1: expected a mapping"),
        {"rule: []", "1:1: unknown key 'rule'; did you mean 'rules'?"},
        {"rules: {result: f16}", "1:9: 'rules' must be a list"},
        {"formats: [f16]", "1:11: 'formats' must map names"},
        {"formats: {a: e6m9}", "1:14: 'e6m9' has no bias"},
        {"proxy: f16", "1:8: 'proxy' must map types"},
        {"proxy: {f16: bf16, half: tf32}", "1:20: f16 is already a proxy"},
        {"formats: {mine: f16}\nproxy: {f16: mien}",
         "2:14: unknown format 'mien'; did you mean 'mine'?"}})
    EXPECT_THAT(errorOf(parsePolicy(yaml, "p.yaml")),
                StartsWith(std::string("p.yaml:") + message));

  for (auto [rule, message] :
       {std::pair("reslut: f16", "3: unknown key 'reslut'; did you mean"),
        {"match: {op: contration}", "15: unknown op class 'contration'; did"},
        {"match: {op: []}", "16: the list is empty"},
        {"match: {name: *head*}", "17: YAML aliases are not supported; put"},
        {"match: {name: \"[a\"}", "17: invalid glob"},
        {"match: {name: \"\"}", "17: the glob is empty"},
        {"inputs: []", "12: the list is empty"},
        {"result: [f16]", "12: expected one format"},
        {"compute: mxfp4", "12: 'mxfp4' is a block format"},
        {"product: f16", "3: 'product' needs an 'accumulate'"},
        {"accumulate: {unit: h100}", "16: the key 'format' is missing"},
        {"accumulate: {unit: h10, format: f32}", "22: unknown unit 'h10'; did"},
        {"accumulate: {chunk: 4, format: f16}", "16: 'chunk' needs 'outer'"},
        {"accumulate: {block: 4, format: f16}", "16: 'block' needs 'align'"},
        {"accumulate: {block: 4, unit: ada}", "16: 'block' cannot go with"},
        {"accumulate: {block: 0, align: 9, format: f16}", "23: block must be"},
        {"accumulate: {flush_inputs: true}", "16: 'flush_inputs' is for"},
        {"accumulate: {unit: v100, format: f32}\n  inputs: bf16",
         "16: the unit 'v100' cannot multiply bf16 by bf16"}})
    EXPECT_THAT(
        errorOf(parsePolicy(std::string("rules:\n- ") + rule, "p.yaml")),
        StartsWith(std::string("p.yaml:2:") + message));
}

TEST(Accumulator, Forms) {
  using enum Accumulator::Kind;
  EXPECT_EQ(accumulatorOf("bf16").kind, Sequential);
  EXPECT_EQ(accumulatorOf("{exponent: 6, mantissa: 9, bias: 31}").format.spec,
            specOf("e6m9b31"));
  for (const char *yaml :
       {"f32\n  product: bf16", "{format: f32, product: bf16}"})
    EXPECT_EQ(accumulatorOf(yaml).product, take(parseFormat("bf16")));

  Accumulator unit = accumulatorOf(
      "{format: f16, block: 8, align: {value: 13, measured: a probe}, "
      "flush_inputs: true, chunk: 128, outer: f32}");
  EXPECT_EQ(std::tuple(unit.kind, unit.block, unit.align, unit.flushInputs,
                       unit.chunk, unit.getResultFormat().name),
            std::tuple(MatrixUnit, 8U, 13U, true, 128U, "f32"));
  EXPECT_EQ(unit.origins[AccumulatorParameter::Align],
            (Origin{Provenance::Measured, "a probe"}));
}

TEST(Accumulator, TheUnitTable) {
  using Shape = std::pair<unsigned, unsigned>;
  constexpr Shape kRefused;
  const char *inputs[] = {"f16", "bf16", "tf32", "f8E4M3FN", "f8E5M2"};
  const std::pair<const char *, std::array<Shape, 5>> table[] = {
      {"v100", {{{4, 23}}}},
      {"a100", {{{8, 24}, {8, 24}, {4, 24}}}},
      {"ada", {{{8, 24}, {8, 24}, {4, 24}, {16, 13}, {16, 13}}}},
      {"H100", {{{16, 25}, {16, 25}, {8, 25}, {32, 13}, {32, 13}}}},
      {"b200", {{{16, 25}, {16, 25}, {8, 25}, {32, 25}, {32, 25}}}}};
  for (const auto &[name, shapes] : table) {
    for (auto [input, shape] : zip_equal(inputs, shapes)) {
      SCOPED_TRACE(std::string(name) + " on " + input);
      if (shape == kRefused) {
        EXPECT_THAT(errorOf(resolve(name, input)),
                    HasSubstr("cannot multiply"));
        continue;
      }
      Accumulator unit = take(resolve(name, input));
      EXPECT_EQ(unit.kind, Accumulator::Kind::MatrixUnit);
      EXPECT_EQ(Shape(unit.block, unit.align), shape);
      FloatSpec output = specOf("f32:rounding=toward_zero");
      output.mantissa = std::min(23U, unit.align);
      if (is_contained({"ada", "b200"}, StringRef(name)))
        output.overflow = Overflow::Special;
      EXPECT_EQ(unit.format.spec, output);
    }
  }
  EXPECT_EQ(take(resolve("v100", "f16", "f16")).format.spec, specOf("f16"));
  EXPECT_THAT(errorOf(resolve("cdna3", "f16", "f16")),
              HasSubstr("its 'format' must be f32"));
  EXPECT_THAT(errorOf(resolve("h100", "f16", "bf16")), HasSubstr("f32 or f16"));
  EXPECT_THAT(errorOf(resolve("h100", "e6m9b31")),
              HasSubstr("cannot multiply"));
}

TEST(Accumulator, OnlyWhatRecordingsShowIsMeasured) {
  auto provenance = [](const char *unit, const char *inputs) {
    return take(resolve(unit, inputs))
        .origins[AccumulatorParameter::Block]
        .provenance;
  };
  EXPECT_EQ(provenance("h100", "f16"), Provenance::Measured);
  EXPECT_EQ(provenance("h100", "tf32"), Provenance::Documented);
  EXPECT_EQ(provenance("ada", "f16"), Provenance::Measured);
  EXPECT_EQ(provenance("b200", "f16"), Provenance::Measured);
  EXPECT_EQ(provenance("b200", "f8E5M2"), Provenance::Simulated);
  EXPECT_EQ(provenance("b200-mma", "f8E5M2"), Provenance::Measured);
  EXPECT_EQ(provenance("cdna3", "f16"), Provenance::Simulated);
  EXPECT_EQ(take(resolve("h100", "f16"))
                .format.getOrigin(Parameter::Overflow)
                .provenance,
            Provenance::Assumed);
}

TEST(Accumulator, BFDOT) {
  Accumulator unit = take(resolve("bfdot", "bf16"));
  EXPECT_EQ(unit.kind, Accumulator::Kind::PairwiseDot);
  EXPECT_TRUE(unit.flushInputs);
  EXPECT_EQ(
      unit.format.spec,
      specOf("f32:subnormals=flush_before:rounding=odd:overflow=special"));
}
