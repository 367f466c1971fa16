//===- SelectTarget.cpp - The CPU to compile for --------------------------===//

#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Dialect/Marks.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_CPUSELECTTARGETPASS
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct Registers {
  int lanes, count;
};
} // namespace

/// Empty if there is no such CPU.
static std::optional<Registers> getRegisters(StringRef cpu) {
  if (!llvm::Triple(llvm::sys::getProcessTriple()).isX86())
    return Registers{.lanes = 4, .count = 32};
  llvm::StringMap<bool> features;
  if (cpu == "host") {
    features = llvm::sys::getHostCPUFeatures();
  } else if (llvm::X86::parseArchX86(cpu) != llvm::X86::CK_None) {
    SmallVector<StringRef> names;
    llvm::X86::getFeaturesForCPU(cpu, names);
    for (StringRef name : names) {
      features[name] = true;
      llvm::X86::updateImpliedFeatures(name, /*Enabled=*/true, features);
    }
  } else {
    return std::nullopt;
  }
  if (features.lookup("avx512f"))
    return Registers{.lanes = 16, .count = 32};
  return Registers{.lanes = features.lookup("avx2") ? 8 : 4, .count = 16};
}

namespace {
struct CpuSelectTargetPass
    : fmt::impl::CpuSelectTargetPassBase<CpuSelectTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<Registers> registers = getRegisters(cpu);
    if (!registers) {
      emitError(getOperation().getLoc())
          << "unknown CPU '" << cpu
          << "'; use 'host', or one of LLVM's names such as 'x86-64-v3'";
      return signalPassFailure();
    }
    mark::Cpu::set(getOperation(),
                   CpuTargetAttr::get(&getContext(), registers->lanes,
                                      registers->count, counters, histogram));
  }
};
} // namespace
