//===- Model.cpp - A model's IR on its way to machine code ----------------===//

#include "fmt-mlir/Driver/Model.h"
#include "DiagnosticCollector.h"
#include "EntrySignature.h"
#include "Widen.h"
#include "fmt-mlir/Codegen/Passes.h"
#include "fmt-mlir/Conversion/Passes.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"
#include "fmt-mlir/Init/Init.h"
#include "fmt-mlir/Jit/Ptx.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include "fmt-mlir/Support/ModelText.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "fmt-mlir/Transforms/Sites.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::fmt;
using llvm::Error;
using llvm::Expected;

struct Model::Source {
  Source() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.allowUnregisteredDialects();
    context.printOpOnDiagnostic(false);
  }

  llvm::SourceMgr text;
  /// A model is one function, so threads would not help, and LLVM aborts if
  /// it cannot start one.
  MLIRContext context{MLIRContext::Threading::DISABLED};
};

struct Model::Module {
  Module(std::shared_ptr<Source> source, ModuleOp op)
      : source(std::move(source)), op(op) {}

  DiagnosticCollector collect(ProgramInfo &info) const {
    return {&source->context, source->text, info};
  }

  std::shared_ptr<Source> source;
  OwningOpRef<ModuleOp> op;
};

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

Error Model::readInfo() {
  DiagnosticCollector diagnostics = module->collect(info);
  FailureOr<func::FuncOp> entry = getEntryFunction(*module->op);
  if (failed(entry) || failed(readTypes(*entry, info.signature)))
    return diagnostics.takeError();
  FailureOr<SiteTable> table = readSiteTable(*module->op);
  if (failed(table))
    return diagnostics.takeError();
  info.sites = std::move(table->sites);
  info.formats.clear();
  for (auto &[name, format] : table->formats) {
    format.name = name;
    info.formats.emplace_back(std::move(format));
  }
  return Error::success();
}

Expected<Model> Model::readFile(StringRef path, StringRef entry) {
  auto contents = readModelFile(path);
  if (!contents)
    return contents.takeError();
  return parse((*contents)->getBuffer(), path, entry);
}

Expected<Model> Model::parse(StringRef text, StringRef name, StringRef entry) {
  if (Error error = checkModelText(text, name).moveInto(text))
    return error;

  auto source = std::make_shared<Source>();
  source->text.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(text, name), SMLoc());
  ProgramInfo info;
  info.name = name;
  OwningOpRef<ModuleOp> module;
  {
    DiagnosticCollector diagnostics(&source->context, source->text, info);
    module = parseSourceFile<ModuleOp>(source->text, &source->context);
    if (!module)
      return diagnostics.takeError();
  }
  return import(source, module.release(), std::move(info), entry);
}

Expected<Model> Model::build(StringRef name,
                             function_ref<void(ModuleOp)> populate) {
  auto source = std::make_shared<Source>();
  auto module = ModuleOp::create(UnknownLoc::get(&source->context));
  populate(module);
  ProgramInfo info;
  info.name = name;
  return import(source, module, std::move(info), "");
}

Expected<Model> Model::import(const std::shared_ptr<Source> &source,
                              ModuleOp module, ProgramInfo info,
                              StringRef entry) {
  Model model;
  model.module = std::make_shared<Module>(source, module);
  model.info = std::move(info);
  if (!entry.empty())
    mark::Entry::set(module, StringAttr::get(&source->context, entry));
  {
    DiagnosticCollector diagnostics = model.module->collect(model.info);
    dropCallbacks(module);
    if (failed(readSignature(module, model.info.signature)))
      return diagnostics.takeError();
    if (mark::AddedResults::isOn(module))
      emitWarning(module.getLoc(),
                  "this model is emulated and lowered already: it rounds, but "
                  "its counts are among its results and not in the report");
  }
  return model.transform(buildImportPipeline);
}

//===----------------------------------------------------------------------===//
// Transforming and compiling
//===----------------------------------------------------------------------===//

Model Model::clone() const {
  Model result;
  result.module = std::make_shared<Module>(module->source, module->op->clone());
  result.info = info;
  return result;
}

namespace {
struct StopWhenInterrupted : PassInstrumentation {
  void runAfterPass(Pass *pass, Operation *) override {
    if (isInterrupted())
      signalPassFailure(pass);
  }
};
} // namespace

Expected<Model>
Model::runPasses(function_ref<void(OpPassManager &)> addPasses) const {
  Model result = clone();
  DiagnosticCollector diagnostics = module->collect(result.info);
  auto passes = PassManager::on<ModuleOp>(&module->source->context);
  passes.addInstrumentation(std::make_unique<StopWhenInterrupted>());
#ifdef NDEBUG
  // Verifying a large model takes longer than most of the passes do.
  passes.enableVerifier(false);
#endif
  addPasses(passes);
  if (failed(passes.run(*result.module->op)) ||
      failed(verify(*result.module->op)))
    return isInterrupted() ? llvm::createStringError(kInterrupted)
                           : diagnostics.takeError();
  return result;
}

Expected<Model>
Model::transform(function_ref<void(OpPassManager &)> addPasses) const {
  Expected<Model> result = runPasses(addPasses);
  if (!result)
    return result;
  if (Error error = result->readInfo())
    return error;
  return result;
}

/// Sites round to a block format's parts, but its own provenance counts too.
/// Those of its elements already go by its name.
void Model::describeBlocks(const AnyFormat &format) {
  for (AnyFormat &known : info.formats)
    if (std::holds_alternative<BlockFormat>(format) &&
        getName(known) == getName(format))
      known = format;
}

void Model::describeBlocks(const Policy &policy) {
  for (const Rule &rule : policy.rules) {
    for (const AnyFormat &format : rule.inputs)
      describeBlocks(format);
    if (rule.result)
      describeBlocks(*rule.result);
  }
}

Expected<Model> Model::emulate(const Policy &policy) const {
  Expected<Model> result = runPasses(
      [&](OpPassManager &passes) { buildEmulationPipeline(passes, policy); });
  if (!result)
    return result;
  // Those of an earlier emulation are ports like any other.
  if (policy.passesHistories && !mark::Histories::isOn(*module->op))
    result->info.histories = readHistories(*result->module->op);
  if (!result->info.histories.empty()) {
    result->info.signature.arguments.emplace_back().name = kPastAmaxArgument;
    result->info.signature.results.emplace_back().name = kAmaxResult;
  }
  if (Error error = result->readInfo())
    return error;
  result->describeBlocks(policy);
  return result;
}

Expected<Model> Model::emulate(const Policy &policy, const Offer &offer) const {
  Expected<Model> result = runPasses([&](OpPassManager &passes) {
    buildEmulationPipeline(passes, policy, offer);
  });
  if (!result)
    return result;
  result->info.signature.arguments.emplace_back().name = kChoicesArgument;
  result->info.choices = readChoicePoints(*result->module->op);
  if (Error error = result->readInfo())
    return error;
  result->describeBlocks(policy);
  for (const AnyFormat &format : offer.formats)
    result->describeBlocks(format);
  return result;
}

Expected<Model> Model::splitGradient(Direction keep) const {
  Expected<Model> result = runPasses([&](OpPassManager &passes) {
    passes.addPass(createSplitGradientPass({.keep = keep}));
  });
  if (!result)
    return result;
  result->info.signature = {};
  DiagnosticCollector diagnostics = module->collect(result->info);
  if (failed(readSignature(*result->module->op, result->info.signature)))
    return diagnostics.takeError();
  return result;
}

bool Model::isEmulated() const {
  return module->op
      ->walk([](RoundingOpInterface) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

bool Model::canShiftBias() const { return fmt::canShiftBias(*module->op); }

void Model::print(raw_ostream &os) const {
  module->op->print(os, OpPrintingFlags().enableDebugInfo());
}

Expected<Model> Model::widen() const {
  Model result = clone();
  DiagnosticCollector diagnostics = module->collect(result.info);
  if (failed(widenToF64(*result.module->op)) ||
      failed(verify(result.module->op->getOperation())))
    return diagnostics.takeError();
  if (Error error = result.readInfo())
    return error;
  return result;
}

Error Model::explain(raw_ostream &os, const Policy &policy) const {
  ProgramInfo found;
  DiagnosticCollector diagnostics = module->collect(found);
  FailureOr<std::vector<Explanation>> explanations =
      explainPolicy(*module->op, policy);
  if (failed(explanations))
    return diagnostics.takeError();
  printExplanations(os, *explanations);
  for (const std::string &warning : found.warnings)
    os << warning << "\n";
  return Error::success();
}

static std::vector<std::string> readFailures(ModuleOp lowered) {
  auto messages = mark::Failures::get(lowered).getAsValueRange<StringAttr>();
  return {messages.begin(), messages.end()};
}

/// Translates the `gpu.module`, and leaves the host's code.
static std::unique_ptr<llvm::Module> takeKernels(ModuleOp lowered,
                                                 llvm::LLVMContext &context) {
  OwningOpRef kernels = *lowered.getOps<gpu::GPUModuleOp>().begin();
  return translateModuleToLLVMIR(*kernels, context);
}

static std::vector<uint64_t> findFrozenArguments(ModuleOp module) {
  auto entry = module.lookupSymbol<func::FuncOp>("main");
  std::vector<uint64_t> frozen;
  for (unsigned index = 0; index < entry.getNumArguments(); ++index)
    if (mark::Frozen::getOnArgument(entry, index))
      frozen.push_back(index);
  return frozen;
}

Expected<Model> Model::lowerPart(bool preparation) const {
  return runPasses([&](OpPassManager &passes) {
    passes.addPass(createSplitPreparedPass({.preparation = preparation}));
    buildCpuCodePipeline(passes);
  });
}

Expected<ObjectCode> Model::compilePreparation(const Cpu &cpu,
                                               unsigned threads) const {
  Expected<Model> lowered = lowerPart(/*preparation=*/true);
  if (!lowered)
    return lowered.takeError();
  DiagnosticCollector diagnostics = module->collect(lowered->info);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(*lowered->module->op, context);
  if (!translated)
    return diagnostics.takeError();
  return compileToObjects(*translated, cpu, threads);
}

Expected<CompiledProgram> Model::compile(const CompileOptions &options) const {
  if (options.gpu && !options.symbol.empty())
    return llvm::createStringError(
        "code for a GPU cannot be linked ahead of time");
  DefaultFloatEnvironment environment;
  Expected<Cpu> cpu = Cpu::get(options.cpu);
  if (!cpu)
    return cpu.takeError();

  Watch watch = options.counters ? options.watch : Watch::None;
  bool absorption =
      options.counters && options.absorption && !info.sites.empty();
  bool freezes = options.frozen && !options.gpu && options.symbol.empty();
  CompiledProgram program;
  llvm::LLVMContext llvmContext;
  llvmContext.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> llvmModule, kernels;
  {
    Expected<Model> lowered = runPasses([&](OpPassManager &passes) {
      if (freezes)
        passes.addPass(createFreezeWeightsPass());
      if (absorption)
        passes.addPass(createCountAbsorptionPass());
      if (watch != Watch::None)
        passes.addPass(createWatchPass({.origins = watch == Watch::Origins}));
      auto *build = freezes ? buildCpuKernelsPipeline : buildToCpuPipeline;
      (options.gpu ? buildToGpuPipeline
                   : build)(passes, {.cpu = options.cpu,
                                     .counters = options.counters,
                                     .histogram = options.histogram,
                                     .shiftBias = options.shiftBias,
                                     .varyLayout = options.varyLayout});
    });
    if (lowered && freezes) {
      lowered->info.frozen = findFrozenArguments(*lowered->module->op);
      if (Error error = lowered->compilePreparation(*cpu, options.threads)
                            .moveInto(program.preparation))
        return error;
      lowered = lowered->lowerPart(/*preparation=*/false);
    }
    if (!lowered)
      return lowered.takeError();
    program.info = std::move(lowered->info);
    program.info.watch = watch;
    program.info.variesLayout = options.varyLayout;
    if (options.varyLayout)
      program.info.signature.arguments.push_back(
          {kLayoutArgument.str(), DType::I32, {}, {}});
    // A unit that aligns its terms counts those that it cuts instead.
    for (SiteInfo &site : program.info.sites)
      site.countsAbsorbed =
          absorption && llvm::none_of(site.accumulator, [](const Setting &x) {
            return x.name == toKeyword(AccumulatorParameter::Align);
          });
    if (watch != Watch::None)
      program.info.watches = readWatches(*lowered->module->op);
    DiagnosticCollector diagnostics = module->collect(program.info);
    if (options.gpu) {
      program.device = {.ptx = {},
                        .failures = readFailures(*lowered->module->op),
                        .gpu = *options.gpu};
      kernels = takeKernels(*lowered->module->op, llvmContext);
      if (!kernels)
        return diagnostics.takeError();
    }
    llvmModule = translateModuleToLLVMIR(*lowered->module->op, llvmContext);
    if (!llvmModule)
      return diagnostics.takeError();
  }
  if (kernels)
    if (Error error = compileToPtx(*kernels).moveInto(program.device->ptx))
      return error;
  Expected<ObjectCode> code =
      options.symbol.empty()
          ? compileToObjects(*llvmModule, *cpu, options.threads)
          : compileForLinker(*llvmModule, *cpu, options.symbol);
  if (Error error = std::move(code).moveInto(program.code))
    return error;
  return program;
}
