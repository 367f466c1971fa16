//===- MatchReader.h - The `match` of a rule from YAML ----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_POLICY_MATCHREADER_H
#define FMT_MLIR_LIB_POLICY_MATCHREADER_H

#include "fmt-mlir/Format/Document.h"
#include "fmt-mlir/Policy/Policy.h"

namespace mlir::fmt {

llvm::Error readMatch(const DocumentNode &node, Match &match);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_POLICY_MATCHREADER_H
