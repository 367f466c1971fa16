//===- JitTest.cpp - Tests of compiling and linking LLVM IR ---------------===//

#include "fmt-mlir/Jit/Jit.h"
#include "Support/Testing.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir::fmt;
using namespace mlir::fmt::test;
using namespace llvm;

/// Compiles `functions`, whose `@entry` takes a pointer to floats.
static ObjectCode compile(const std::string &functions) {
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(
      functions + "@fmt_model = constant {ptr, i64, i64, i64} "
                  "{ptr @entry, i64 0, i64 0, i64 0}",
      error, context);
  if (!module)
    take(createStringError(error.getMessage()));
  return take(compileToObjects(*module, take(Cpu::get("host")), 2));
}

static float call(const ObjectCode &code, float value) {
  take(linkModel(code))->entry(reinterpret_cast<FmtContext *>(&value));
  return value;
}

TEST(Jit, LinksPartsThatShareLocalSymbols) {
  constexpr int kNumKernels = 12, kNumSteps = 1000;
  std::string text = R"(
    @step = private constant float 1.0
    define internal float @next(float %x) alwaysinline {
      %step = load float, ptr @step
      %y = fadd float %x, %step
      ret float %y
    })";
  std::string calls;
  for (int kernel = 0; kernel < kNumKernels; ++kernel) {
    text += formatv("define internal void @kernel{0}(ptr %p) {{\n"
                    "%x0 = load float, ptr %p\n",
                    kernel);
    for (int step = 0; step < kNumSteps; ++step)
      text +=
          formatv("%x{1} = call float @next(float %x{0})\n", step, step + 1);
    text += formatv("store float %x{0}, ptr %p\nret void }\n", kNumSteps);
    calls += formatv("call void @kernel{0}(ptr %p)\n", kernel);
  }
  ObjectCode code = compile(text + "define internal void @entry(ptr %p) {\n" +
                            calls + "ret void }\n");
  EXPECT_GT(code.objects.size(), 1u);
  EXPECT_EQ(call(code, 0), kNumKernels * kNumSteps);
}

TEST(Jit, DoesNotFuseMultiplyAndAdd) {
  ObjectCode code = compile(R"(
    define internal void @entry(ptr %p) {
      %x = load float, ptr %p
      %square = fmul float %x, %x
      %y = fadd float %square, -1.0
      store float %y, ptr %p
      ret void
    })");
  // A fused operation would keep the square's 2^-26.
  EXPECT_EQ(call(code, 1 + 0x1p-13F), 0x1p-12F);
}

TEST(Jit, FindsLibmAndNamesWhatIsMissing) {
  auto calling = [](StringRef function) {
    return compile(formatv(R"(
      declare float @{0}(float)
      define internal void @entry(ptr %p) {{
        %x = load float, ptr %p
        %y = call float @{0}(float %x)
        store float %y, ptr %p
        ret void
      })",
                           function));
  };
  EXPECT_EQ(call(calling("cbrtf"), 27), 3);
  EXPECT_THAT(errorOf(linkModel(calling("absent"))),
              testing::HasSubstr("absent"));
}
