//===- Jit.cpp - From object files to a callable model --------------------===//

#include "fmt-mlir/Jit/Jit.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir::fmt;
using namespace llvm;
using namespace llvm::orc;

namespace {
struct Linked {
  /// What the linker reported, which says more than the lookup that it fails.
  std::string linkErrors;
  std::unique_ptr<LLJIT> jit;
};
} // namespace

Expected<std::shared_ptr<const FmtModel>>
mlir::fmt::linkModel(const ObjectCode &code,
                     std::span<const RuntimeSymbol> symbols) {
  if (Error error = code.cpu.checkRunsHere())
    return error;
  initializeNativeTarget();
  auto linked = std::make_shared<Linked>();
  if (Error error = LLJITBuilder()
                        .setPlatformSetUp(setUpInactivePlatform)
                        .create()
                        .moveInto(linked->jit))
    return error;
  LLJIT &jit = *linked->jit;
  jit.getExecutionSession().setErrorReporter(
      [&errors = linked->linkErrors](Error error) {
        std::string message = toString(std::move(error));
        if (errors.empty())
          errors = message;
      });

  SymbolMap runtime;
  for (const RuntimeSymbol &symbol : symbols)
    runtime[jit.mangleAndIntern(symbol.name)] = ExecutorSymbolDef::fromPtr(
        symbol.address, JITSymbolFlags::Exported | JITSymbolFlags::Callable);
  JITDylib &library = jit.getMainJITDylib();
  if (Error error = library.define(absoluteSymbols(std::move(runtime))))
    return error;
  library.addToLinkOrder(*jit.getProcessSymbolsJITDylib());
  for (const std::string &object : code.objects)
    if (Error error = jit.addObjectFile(MemoryBuffer::getMemBufferCopy(object)))
      return error;

  Expected<ExecutorAddr> model = jit.lookup("fmt_model");
  if (!model) {
    std::string message = toString(model.takeError());
    return createStringError(
        "cannot link the model: " +
        (linked->linkErrors.empty() ? message : linked->linkErrors));
  }
  return std::shared_ptr<const FmtModel>(linked,
                                         model->toPtr<const FmtModel *>());
}
