//===- OutputFile.h - Writing a file whole or not at all --------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_OUTPUTFILE_H
#define FMT_MLIR_SUPPORT_OUTPUTFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::fmt {

/// Calls `write`, and replaces `path` only once all of its output is stored.
/// An error, a full disk or a signal leaves the old file whole. A device, a
/// pipe, `-` or the name of a descriptor is written in place. Errors name the
/// file.
llvm::Error
writeFile(llvm::StringRef path,
          llvm::function_ref<llvm::Error(llvm::raw_ostream &)> write);

bool isStandardOutput(llvm::StringRef path);

/// Lets writeFile install signal handlers, which only a `main` may decide.
void removeUnfinishedOutputsOnSignals();

/// Fails if an output cannot be created, or would replace an input or another
/// output. Empty paths are ignored.
llvm::Error checkOutputs(llvm::ArrayRef<std::string> outputs,
                         llvm::ArrayRef<std::string> inputs);

/// Declares what this process will write. One file can name another, so a tool
/// does not know all of its inputs when it calls checkOutputs.
void reserveOutputs(llvm::ArrayRef<std::string> outputs);

/// Fails if a reserved output would replace `path`, which is about to be read.
llvm::Error checkInput(llvm::StringRef path);

/// As writeFile, for contents that are sure to be produced.
inline llvm::Error
writeText(llvm::StringRef path,
          llvm::function_ref<void(llvm::raw_ostream &)> write) {
  return writeFile(path, [&](llvm::raw_ostream &os) {
    write(os);
    return llvm::Error::success();
  });
}

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_OUTPUTFILE_H
