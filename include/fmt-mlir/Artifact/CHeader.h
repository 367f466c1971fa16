//===- CHeader.h - Describing a compiled model to C -------------*- C++ -*-===//

#ifndef FMT_MLIR_ARTIFACT_CHEADER_H
#define FMT_MLIR_ARTIFACT_CHEADER_H

#include "fmt-mlir/Artifact/CompiledProgram.h"
#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// Fails unless C identifiers can start with `prefix`.
llvm::Error checkCPrefix(llvm::StringRef prefix);

/// Fails if `path` is a file that writeCHeader did not write.
llvm::Error checkIsGenerated(llvm::StringRef path);

/// The name of the FmtModel that the header for `prefix` declares.
std::string getModelSymbol(llvm::StringRef prefix);

/// Writes a header that defines `<prefix>_info`, an FmtModelInfo. `report`
/// gives the grades of the formats.
void writeCHeader(llvm::raw_ostream &os, llvm::StringRef prefix,
                  const CompiledProgram &program, const Report &report);

} // namespace mlir::fmt

#endif // FMT_MLIR_ARTIFACT_CHEADER_H
