//===- ProgramTest.cpp - Tests of running models from C++ -----------------===//

#include "fmt-mlir/Driver/Program.h"
#include "Support/Testing.h"
#include <thread>

using namespace mlir::fmt;
using namespace mlir::fmt::test;
using namespace llvm;

static constexpr StringLiteral kSquare = R"(
  func.func @square(%x: tensor<?xf32> loc("x")) -> tensor<?xf32> {
    %y = arith.mulf %x, %x : tensor<?xf32> loc("square"("net.py":1:2))
    return %y : tensor<?xf32>
  })";

static Model getSquareInF16() {
  Policy policy = Policy::getStorageLevel(take(parseFormat("f16")));
  return take(take(Model::parse(kSquare, "square")).emulate(policy));
}

/// Squares `size` values that underflow, and a three.
static void checkSquares(const Program &program, size_t size) {
  std::vector<float> values(size, 0x1p-13F), squares(size, 0);
  values.push_back(3);
  squares.push_back(9);
  RunResult run = take(program.run(Tensor::view<float>(DType::F32, values)));
  EXPECT_EQ(run.results.at(0).name, "result0");
  EXPECT_EQ(run.results.at(0).tensor.getValues<float>(), ArrayRef(squares));
  ASSERT_TRUE(run.counts);
  EXPECT_EQ(sumCounts(*run.counts)[Count::Underflow], size);
}

TEST(Program, RunsOnSeveralThreadsAtOnce) {
  Program program = take(Program::compile(getSquareInF16()));
  std::vector<std::jthread> threads;
  for (size_t size : {0, 17, 1000, 100003})
    threads.emplace_back([&, size] {
      for (int run = 0; run < 10; ++run)
        checkSquares(program, size);
    });
}

TEST(Program, RefusesArgumentsThatDoNotFit) {
  Program program = take(Program::compile(getSquareInF16()));
  EXPECT_EQ(errorOf(program.run({})), "the model takes 1 argument, but got 0");
  float value = 0;
  EXPECT_EQ(errorOf(program.run(Tensor::view(DType::F32, {1, 1}, &value))),
            "argument 'x' expects ?xf32, but the call holds 1x1xf32");
}

TEST(CompiledProgram, SurvivesSerializationAndNoticesDamage) {
  CompiledProgram compiled = take(getSquareInF16().compile());
  std::string blob;
  raw_string_ostream os(blob);
  compiled.serialize(os);

  Program program =
      take(Program::load(take(CompiledProgram::deserialize(blob))));
  checkSquares(program, 5);
  EXPECT_EQ(program.getInfo().formats, compiled.info.formats);
  EXPECT_EQ(program.getInfo().sites.back().location, "net.py:1:2");
  EXPECT_EQ(program.getSignature().arguments.at(0).spellType(), "?xf32");

  for (size_t position = 0; position < blob.size(); position += 23) {
    std::string damaged = blob;
    damaged[position] ^= 1;
    for (const std::string &bad : {damaged, blob.substr(0, position)})
      ASSERT_TRUE(errorToBool(CompiledProgram::deserialize(bad).takeError()));
  }
}
