//===- PolicyJSON.h - Policies as JSON --------------------------*- C++ -*-===//

#ifndef FMT_MLIR_POLICY_POLICYJSON_H
#define FMT_MLIR_POLICY_POLICYJSON_H

#include "fmt-mlir/Policy/Policy.h"

namespace mlir::fmt {

/// The mapping of a policy file that names no other file. parsePolicy reads it
/// back whole, but for the rules' locations.
llvm::json::Value toJSON(const Policy &policy);

/// Prints a policy file for a person to read. It names no other file either.
void printPolicy(llvm::raw_ostream &os, const Policy &policy);

/// The same, but as JSON if `path` ends in `.json`.
void printPolicyFile(llvm::raw_ostream &os, const Policy &policy,
                     llvm::StringRef path);

} // namespace mlir::fmt

#endif // FMT_MLIR_POLICY_POLICYJSON_H
