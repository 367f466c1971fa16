//===- Tool.h - How the command-line tools start and end --------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_TOOL_H
#define FMT_MLIR_SUPPORT_TOOL_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"

namespace mlir::fmt {

enum ExitStatus : uint8_t { kSuccess = 0, kError = 1, kCheckFailed = 2 };

/// Lives for as long as a tool's `main`. Running out of memory is then an error
/// like any other, and not a crash.
class Tool {
public:
  Tool(llvm::StringLiteral name, int &argc, char **&argv);

  /// Prints an error for the user, if there is one.
  ExitStatus finish(llvm::Expected<ExitStatus> status) const;

  /// Removes the flags that libLLVM registers for its own passes, since a
  /// tool's flags may have the same names.
  static void removeLLVMFlags();

private:
  llvm::StringLiteral name;
  llvm::InitLLVM init;
};

/// The `main` of a tool whose flags are the members of `Flags`, in its
/// `category`.
template <typename Flags>
ExitStatus runTool(llvm::StringLiteral name, llvm::StringRef overview, int argc,
                   char **argv,
                   llvm::Expected<ExitStatus> (*run)(const Flags &)) {
  Tool tool(name, argc, argv);
  Tool::removeLLVMFlags();
  Flags flags;
  llvm::cl::HideUnrelatedOptions(flags.category);
  llvm::cl::ParseCommandLineOptions(argc, argv, overview);
  return tool.finish(run(flags));
}

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_TOOL_H
