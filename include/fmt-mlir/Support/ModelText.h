//===- ModelText.h - A model's file, before it is parsed --------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_MODELTEXT_H
#define FMT_MLIR_SUPPORT_MODELTEXT_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::fmt {

inline constexpr uint64_t kMaxModelBytes = uint64_t{4} << 30;

/// MLIR recurses over nested regions, types, attributes and locations, without
/// a limit of its own.
inline constexpr unsigned kMaxModelDepth = 1000;

/// Reads a file of at most kMaxModelBytes, or standard input for `-`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readModelFile(llvm::StringRef path);

/// The end of `contents` that MLIR's parser should get, which lacks any
/// byte-order mark. Refuses UTF-16, and text that nests too deeply. Errors call
/// the file `name`.
llvm::Expected<llvm::StringRef> checkModelText(llvm::StringRef contents,
                                               llvm::StringRef name);

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_MODELTEXT_H
