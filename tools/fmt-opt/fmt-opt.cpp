//===- fmt-opt.cpp - mlir-opt with the fmt dialect and passes -------------===//
//
// Files are read and written as the other tools do it. mlir-opt's own way would
// refuse a byte-order mark, and delete the old output when a pass fails.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Init/Init.h"
#include "fmt-mlir/Support/ModelText.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "fmt-mlir/Support/Printable.h"
#include "fmt-mlir/Support/Tool.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;
using namespace mlir::fmt;
using llvm::Error;
using llvm::Expected;
using llvm::MemoryBuffer;

/// MLIR's own handler would send a name's escape codes to the terminal.
static LogicalResult printIfUnprintable(Diagnostic &diagnostic) {
  std::string text;
  llvm::raw_string_ostream os(text);
  auto print = [&](const Diagnostic &part, StringRef label) {
    os << getLocationLine(part.getLocation()) << ": " << label << ": " << part
       << "\n";
  };
  bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
  print(diagnostic, isError ? "error" : "warning");
  for (const Diagnostic &note : diagnostic.getNotes())
    print(note, "note");
  if (makeLinesPrintable(text) == text)
    return failure();
  llvm::errs() << makeLinesPrintable(text);
  return success();
}

static Expected<ExitStatus> run(StringRef input, StringRef output,
                                DialectRegistry &registry) {
  auto config = MlirOptMainConfig::createFromCLOptions();
  // The model may be rewritten in place, but not a format or a policy.
  reserveOutputs(output.str());
  if (Error error = checkOutputs(output.str(), {}))
    return error;
  config.setPassPipelineSetupFn([original = config](PassManager &passes) {
    passes.getContext()->getDiagEngine().registerHandler(printIfUnprintable);
    return original.setupPassPipeline(passes);
  });
  bool needsInput = !config.shouldShowDialects() && !config.shouldListPasses();
  Expected<std::unique_ptr<MemoryBuffer>> file =
      needsInput ? readModelFile(input) : MemoryBuffer::getMemBuffer("");
  if (!file)
    return file.takeError();
  StringRef name = (*file)->getBufferIdentifier();
  Expected<StringRef> text = checkModelText((*file)->getBuffer(), name);
  if (!text)
    return text.takeError();

  auto process = [&](raw_ostream &os) {
    return succeeded(MlirOptMain(os, MemoryBuffer::getMemBuffer(*text, name),
                                 registry, config));
  };
  if (output == "-")
    return process(llvm::outs()) ? kSuccess : kError;
  if (Error error = writeFile(output, [&](raw_ostream &os) -> Error {
        if (process(os))
          return Error::success();
        return llvm::createStringError("there were errors");
      }))
    return error;
  return kSuccess;
}

int main(int argc, char **argv) {
  Tool tool("fmt-opt", argc, argv);
  DialectRegistry registry;
  registerDialects(registry);
  registerAllPasses();
  registerPasses();
  // Exporters leave foreign ops for fmt-import, so accepting them is the
  // default. A later --allow-unregistered-dialect=false overrides it.
  SmallVector<char *> arguments(argv, argv + argc);
  char allowUnregistered[] = "--allow-unregistered-dialect";
  arguments.insert(arguments.begin() + 1, allowUnregistered);
  auto [input, output] = registerAndParseCLIOptions(
      static_cast<int>(arguments.size()), arguments.data(),
      "fmt-mlir optimizer driver\n", registry);
  return tool.finish(run(input, output, registry));
}
