//===- ObjectCode.cpp - From LLVM IR to object files ----------------------===//

#include "fmt-mlir/Jit/ObjectCode.h"
#include "Emit.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include "fmt-mlir/Runtime/Resources.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <mutex>

using namespace mlir::fmt;
using namespace llvm;

/// Kernels arrive fused, tiled and vectorised, so they only need cleaning up.
static constexpr StringLiteral kPipeline =
    "always-inline,globaldce,function(lower-expect,sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),early-cse,adce,simplifycfg)";

void mlir::fmt::initializeNativeTarget() {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
  });
}

static Triple getTriple() { return Triple(sys::getProcessTriple()); }

static Expected<const Target *> getTarget() {
  initializeNativeTarget();
  std::string error;
  if (const Target *target = TargetRegistry::lookupTarget(getTriple(), error))
    return target;
  return createStringError(error);
}

//===----------------------------------------------------------------------===//
// CPUs
//===----------------------------------------------------------------------===//

Expected<Cpu> Cpu::get(StringRef name) {
  if (name == "host") {
    Cpu host{sys::getHostCPUName().str(), {}};
    for (const auto &[feature, isPresent] : sys::getHostCPUFeatures())
      if (isPresent)
        host.features.push_back(feature.str());
    llvm::sort(host.features);
    return host;
  }

  Expected<const Target *> target = getTarget();
  if (!target)
    return target.takeError();
  auto describe = [&](StringRef cpu) {
    return std::unique_ptr<MCSubtargetInfo>(
        (*target)->createMCSubtargetInfo(getTriple(), cpu, ""));
  };
  if (!describe("")->isCPUStringValid(name))
    return createStringError("unknown CPU '" + name +
                             "'; use 'host', or one of the names that "
                             "`llc -mcpu=help` lists");
  std::unique_ptr<MCSubtargetInfo> info = describe(name);
  if (getTriple().isX86_64() && !info->checkFeatures("+64bit"))
    return createStringError("the CPU '" + name + "' cannot run 64-bit code");
  Cpu cpu{name.str(), {}};
  for (const SubtargetFeatureKV &feature : info->getEnabledProcessorFeatures())
    cpu.features.emplace_back(feature.Key);
  return cpu;
}

Error Cpu::checkRunsHere() const {
  // Virtual machines often hide these, and LLVM only emits them for intrinsics.
  static constexpr StringLiteral kUnused[] = {
      "cldemote", "clzero",    "enqcmd", "invpcid", "mwaitx",  "pconfig",
      "pku",      "ptwrite",   "rdpid",  "rdpru",   "sgx",     "shstk",
      "uintr",    "serialize", "rtm",    "waitpkg", "wbnoinvd"};
  StringMap<bool> host = sys::getHostCPUFeatures();
  SmallVector<StringRef> missing;
  for (StringRef feature : features) {
    auto found = host.find(feature);
    if (found != host.end() && !found->second &&
        !is_contained(kUnused, feature))
      missing.push_back(feature);
  }
  if (missing.empty())
    return Error::success();
  return createStringError("code for the CPU '" + name +
                           "' cannot run on this machine, which lacks " +
                           join(missing, ", "));
}

static Expected<std::unique_ptr<TargetMachine>> createMachine(const Cpu &cpu) {
  Expected<const Target *> target = getTarget();
  if (!target)
    return target.takeError();
  // A name implies features that a virtual machine may have turned off.
  std::vector<std::string> features;
  for (const auto &entry : sys::getHostCPUFeatures())
    if (!is_contained(cpu.features, entry.first()))
      features.push_back("-" + entry.first().str());
  for (const std::string &feature : cpu.features)
    features.push_back("+" + feature);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>((*target)->createTargetMachine(
      getTriple(), cpu.name, join(features, ","), options, Reloc::PIC_,
      CodeModel::Small, CodeGenOptLevel::Default));
}

//===----------------------------------------------------------------------===//
// Compiling one part
//===----------------------------------------------------------------------===//

static Expected<std::string> compilePart(StringRef bitcode, const Cpu &cpu) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(MemoryBufferRef(bitcode, "model"), context);
  if (!module)
    return module.takeError();
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine(cpu);
  if (!machine)
    return machine.takeError();
  if (Error error = optimize(**module, **machine, kPipeline))
    return error;
  return emitFile(**module, **machine, CodeGenFileType::ObjectFile);
}

static Error setTarget(Module &module, const Cpu &cpu) {
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine(cpu);
  if (!machine)
    return machine.takeError();
  module.setTargetTriple(getTriple());
  module.setDataLayout((*machine)->createDataLayout());
  return Error::success();
}

/// Bitcode is the way from one LLVMContext to another.
static std::string toBitcode(const Module &module) {
  std::string bitcode;
  raw_string_ostream os(bitcode);
  WriteBitcodeToFile(module, os);
  return bitcode;
}

Expected<ObjectCode> mlir::fmt::compileForLinker(Module &module, const Cpu &cpu,
                                                 StringRef symbol) {
  if (Error error = setTarget(module, cpu))
    return error;
  module.getNamedGlobal("fmt_model")->setName(symbol);
  Expected<std::string> object = compilePart(toBitcode(module), cpu);
  if (!object)
    return object.takeError();
  return ObjectCode{cpu, {std::move(*object)}};
}

//===----------------------------------------------------------------------===//
// Splitting
//===----------------------------------------------------------------------===//

/// Every part gets its own copy of such a function.
static bool isInlinedHelper(const GlobalValue &value) {
  const auto *function = dyn_cast<Function>(&value);
  return function && function->hasLocalLinkage() &&
         function->hasFnAttribute(Attribute::AlwaysInline);
}

/// Gives each function a part, and returns the number of parts. Parts are small
/// enough to keep threads evenly busy, and do not depend on their number.
static unsigned assignParts(Module &module,
                            DenseMap<const GlobalValue *, unsigned> &parts) {
  constexpr size_t kMinInstructions = 4000, kMaxParts = 64;
  size_t quota =
      std::max(kMinInstructions, module.getInstructionCount() / kMaxParts);
  unsigned part = 0;
  size_t size = 0;
  for (Function &function : module) {
    if (function.isDeclaration() || isInlinedHelper(function))
      continue;
    if (size >= quota) {
      ++part;
      size = 0;
    }
    parts[&function] = part;
    size += function.getInstructionCount();
  }
  return part + 1;
}

Expected<ObjectCode> mlir::fmt::compileToObjects(Module &module, const Cpu &cpu,
                                                 unsigned threads) {
  if (Error error = setTarget(module, cpu))
    return error;

  // A JIT may place the parts far apart, so they reach each other through the
  // global offset table. The prefix keeps their symbols apart from libm's.
  for (GlobalValue &value : module.global_values()) {
    if (!value.hasLocalLinkage() || isInlinedHelper(value))
      continue;
    value.setName("fmt.local." + value.getName());
    value.setLinkage(GlobalValue::ExternalLinkage);
    value.setDSOLocal(false);
  }

  // Variables are not in the map, which puts them in the first part.
  DenseMap<const GlobalValue *, unsigned> parts;
  ObjectCode code{cpu, std::vector<std::string>(assignParts(module, parts))};
  std::mutex mutex;
  auto extract = [&](size_t part) {
    std::scoped_lock lock(mutex);
    ValueToValueMapTy mapping;
    return toBitcode(
        *CloneModule(module, mapping, [&](const GlobalValue *value) {
          return isInlinedHelper(*value) || parts.lookup(value) == part;
        }));
  };
  Error errors = Error::success();
  if (!forEachInParallel(code.objects.size(), threads, [&](size_t part) {
        Error error =
            compilePart(extract(part), cpu).moveInto(code.objects[part]);
        std::scoped_lock lock(mutex);
        errors = joinErrors(std::move(errors), std::move(error));
      })) {
    consumeError(std::move(errors));
    return createStringError(kInterrupted);
  }
  if (errors)
    return errors;
  return code;
}
