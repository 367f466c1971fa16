//===- Emit.cpp - LLVM's passes, for any target ---------------------------===//

#include "Emit.h"

#include "fmt-mlir/Runtime/Interrupt.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Passes/PassBuilder.h"

using namespace mlir::fmt;
using namespace llvm;

namespace {
/// A pass manager cannot be stopped, but it can leave out what is optional.
struct Gate : OptPassGate {
  explicit Gate(StringRef skipped) : skipped(skipped) {}

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef title, StringRef) const override {
    return title != skipped && !isInterrupted();
  }

  StringRef skipped;
};
} // namespace

Error mlir::fmt::optimize(Module &module, TargetMachine &machine,
                          StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef, const Any &) { return !isInterrupted(); });
  PassBuilder builder(&machine, {}, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, modules);
  return isInterrupted() ? createStringError(kInterrupted) : Error::success();
}

Expected<std::string> mlir::fmt::emitFile(Module &module,
                                          TargetMachine &machine,
                                          CodeGenFileType type,
                                          StringRef skipped) {
  LLVMContext &context = module.getContext();
  OptPassGate &earlier = context.getOptPassGate();
  Gate gate(skipped);
  context.setOptPassGate(gate);
  // Without a handler, an error in the back end would end the process.
  std::string errors;
  context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *info, void *errors) {
        if (info->getSeverity() != DS_Error)
          return;
        raw_string_ostream os(*static_cast<std::string *>(errors));
        DiagnosticPrinterRawOStream printer(os);
        info->print(printer);
      },
      &errors);
  scope_exit restore([&] {
    context.setOptPassGate(earlier);
    context.setDiagnosticHandlerCallBack(nullptr);
  });

  SmallString<0> file;
  raw_svector_ostream os(file);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, os, nullptr, type))
    return createStringError("LLVM cannot write code for this target");
  passes.run(module);
  if (isInterrupted())
    return createStringError(kInterrupted);
  if (!errors.empty())
    return createStringError("LLVM cannot compile the model: " + errors);
  return std::string(file);
}
