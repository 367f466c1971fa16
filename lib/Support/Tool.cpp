//===- Tool.cpp - How the command-line tools start and end ----------------===//

#include "fmt-mlir/Support/Tool.h"
#include "fmt-mlir/Support/DiagnosticError.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "fmt-mlir/Support/Printable.h"

#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"
#include <csignal>

using namespace mlir::fmt;
using namespace llvm;

/// Must not allocate. The interrupt handlers remove unfinished outputs.
static void exitWithoutMemory(void *name, const char * /*reason*/,
                              bool /*genCrashDiag*/) {
  errs() << *static_cast<StringLiteral *>(name) << ": error: out of memory\n";
  sys::RunInterruptHandlers();
  std::_Exit(kError);
}

Tool::Tool(StringLiteral toolName, int &argc, char **&argv)
    : name(toolName), init(argc, argv) {
  install_bad_alloc_error_handler(exitWithoutMemory, &name);
  removeUnfinishedOutputsOnSignals();
  cl::AddExtraVersionPrinter(
      [](raw_ostream &os) { os << "fmt-mlir version " FMT_VERSION "\n"; });
  // Beyond `ulimit -f`, a write then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

ExitStatus Tool::finish(Expected<ExitStatus> status) const {
  outs().flush();
  if (std::error_code code = outs().error()) {
    outs().clear_error();
    if (status)
      status = createFileError("standard output", code);
  }
  if (status)
    return *status;
  handleAllErrors(
      status.takeError(),
      [](const DiagnosticError &info) {
        errs() << makeLinesPrintable(info.message()) << "\n";
      },
      [&](const ErrorInfoBase &info) {
        WithColor::error(errs(), name)
            << makeLinesPrintable(info.message()) << "\n";
      });
  return kError;
}

void Tool::removeLLVMFlags() {
  // The generic flags, such as --help, have a category of their own.
  for (cl::Option *option :
       to_vector(make_second_range(cl::getRegisteredOptions())))
    if (is_contained(option->Categories, &cl::getGeneralCategory()))
      option->removeArgument();
}
