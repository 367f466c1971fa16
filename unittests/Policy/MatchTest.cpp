//===- MatchTest.cpp - Tests of what rules match, and of their inputs -----===//

#include "Support/Testing.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;
using testing::HasSubstr;

/// Reads a rule, writes it as JSON, and reads that.
static Rule ruleOf(const std::string &yaml) {
  Policy policy = take(parsePolicy("rules:\n- " + yaml, "p.yaml"));
  return take(parsePolicy(formatv("{0}", toJSON(policy)).str(), ""))
      .rules.at(0);
}

TEST(Scope, ComesFromEachFrameworksNames) {
  using enum Direction;
  const std::tuple<StringRef, StringRef, Direction> ops[] = {
      {"backward/h.0.attn/mm", "h.0.attn", Backward},
      {"forward/mean", "", Forward},
      {"jit(f)/transpose(jvp(b0))/attn/ij,jk->ik/dot", "b0/attn", Backward},
      {"jit(f)/jvp(jit(silu))/transpose", "", Forward},
      {"jit(f)/while/body/closed_call/body/mul", "body", Forward},
      {"jit(f)/transpose(jvp())/checkpoint/rematted_computation/a/dot", "a",
       Forward}};
  for (auto [name, module, pass] : ops) {
    Scope scope = Scope::ofOp(name);
    EXPECT_EQ(std::pair(scope.module, scope.pass),
              std::pair(module.str(), pass))
        << name.str();
  }
  EXPECT_EQ(Scope::ofTensor("h.0.attn.weight.grad").module, "h.0.attn");
  EXPECT_EQ(Scope::ofTensor("params['b0']['attn']['w']").module, "b0/attn");
}

TEST(Match, CoversWhatIsInsideAModule) {
  OpInfo op = OpInfo::get(OpClass::Contraction, "backward/h.10.mlp.wo/mm",
                          "/src/gpt/model.py");
  op.line = 12;
  op.classes = {"Block", "Linear"};
  for (std::string match :
       {"module: h.10", "module: '*.wo'", "module: [a, h/10/mlp]", "class: Bl*",
        "pass: backward", "line: 'model.py:12'", "line: 'gpt/model.py:12:7'",
        "name: [a, '*/mm']"})
    EXPECT_TRUE(ruleOf("match: {" + match + "}").match.matches(op)) << match;
  for (std::string match :
       {"module: h.1", "module: wo", "class: Lin", "pass: forward",
        "line: 'model.py:1'", "line: 'del.py:12'", "name: [a, b]"})
    EXPECT_FALSE(ruleOf("match: {" + match + "}").match.matches(op)) << match;
}

TEST(Rule, ChoosesInputsByPositionOrRole) {
  using enum OperandRole;
  Rule listed = ruleOf("inputs: [null, f16]");
  EXPECT_EQ(listed.getInput(0, Weight), nullptr);
  EXPECT_EQ(getName(*listed.getInput(1, Weight)), "f16");
  Rule roles = ruleOf("inputs: {gradient: bf16, weight: mxfp4}");
  EXPECT_EQ(getName(*roles.getInput(0, Weight)), "mxfp4");
  EXPECT_EQ(getName(*roles.getInput(1, Gradient)), "bf16");
  EXPECT_EQ(roles.getInput(0, Activation), nullptr);
  EXPECT_TRUE(ruleOf("keep: true").keep);
}

TEST(Rule, NamesItsMistakes) {
  const std::pair<const char *, const char *> cases[] = {
      {"{keep: true, result: f16}", "rounds nothing"},
      {"{keep: perhaps}", "keep"},
      {"match: {line: model.py}", "FILE:NUMBER"},
      {"match: {pass: both}", "backward"},
      {"match: {module: []}", "the list is empty"},
      {"match: {class: '['}", "p.yaml:2"},
      {"inputs: {weight: f16, bias: f16}", "bias"}};
  for (auto [yaml, words] : cases)
    EXPECT_THAT(
        errorOf(parsePolicy(std::string("rules:\n- ") + yaml, "p.yaml")),
        HasSubstr(words));
}
