//===- Ptx.cpp - From LLVM IR to PTX --------------------------------------===//

#include "fmt-mlir/Jit/Ptx.h"

#include "Emit.h"
#include "llvm/Config/Targets.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include <mutex>

using namespace mlir::fmt;
using namespace llvm;

/// The driver optimises too. This only takes vectors apart, puts the counters
/// into registers, and takes out of loops what does not change there.
static constexpr StringLiteral kPipeline =
    "globaldce,function(scalarizer,sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop(indvars,loop-unroll-full),sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg)";

static Expected<std::unique_ptr<TargetMachine>> createMachine() {
#if LLVM_HAS_NVPTX_TARGET
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
#endif
  Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target)
    return createStringError(
        "this build's LLVM lacks the target NVPTX; install "
        "the wheel, or build with Debian's LLVM");
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  options.MCOptions.AsmVerbose = false;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "sm_80", "+ptx70", options, std::nullopt, std::nullopt,
      CodeGenOptLevel::Default));
}

/// Whether a NaN's bits are lost in `user`, or restored after it.
static bool isArithmetic(const User *user) {
  auto *call = dyn_cast<IntrinsicInst>(user);
  return call ? call->getIntrinsicID() == Intrinsic::fma
              : isa<FCmpInst, BinaryOperator>(user);
}

/// LLVM takes fneg and fabs for ops on the sign bit, and makes them of such
/// ops. But PTX's neg and abs may give any NaN for a NaN.
static void keepNaNsInSignOps(Function &function) {
  using namespace PatternMatch;
  for (Instruction &op : make_early_inc_range(instructions(function))) {
    Type *type = op.getType();
    bool negates = op.getOpcode() == Instruction::FNeg;
    if (!(negates || match(&op, m_FAbs(m_Value()))) ||
        !(type->isFloatTy() || type->isDoubleTy()) ||
        all_of(op.users(), isArithmetic))
      continue;
    unsigned width = type->getScalarSizeInBits();
    uint64_t sign = uint64_t{1} << (width - 1);
    auto *code = InlineAsm::get(
        FunctionType::get(type, type, /*isVarArg=*/false),
        formatv("{0}.b{1} $0, $1, {2:x};", negates ? "xor" : "and", width,
                negates ? sign : sign - 1)
            .str(),
        width == 32 ? "=f,f" : "=d,d", /*hasSideEffects=*/false);
    op.replaceAllUsesWith(IRBuilder(&op).CreateCall(code, op.getOperand(0)));
    op.eraseFromParent();
  }
}

Expected<std::string> mlir::fmt::compileToPtx(Module &module) {
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine();
  if (!machine)
    return machine.takeError();
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  if (Error error = optimize(module, **machine, kPipeline))
    return error;
  for_each(module, keepNaNsInSignOps);
  // The driver does that too, and here it takes minutes where a loop draws
  // random bits.
  return emitFile(module, **machine, CodeGenFileType::AssemblyFile,
                  /*skipped=*/"Loop Strength Reduction");
}
