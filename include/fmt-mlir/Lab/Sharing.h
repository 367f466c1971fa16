//===- Sharing.h - One compilation for many points of a sweep ---*- C++ -*-===//
//
// A program that only stores values in one format can run at any higher bias,
// with the results and counts that its own compilation would give there.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LAB_SHARING_H
#define FMT_MLIR_LAB_SHARING_H

#include "fmt-mlir/Driver/Model.h"

namespace mlir::fmt::lab {

/// Puts `format` wherever the policy has one called `name`, which must be so.
llvm::Expected<Policy> substitute(Policy policy, llvm::StringRef name,
                                  const AnyFormat &format);

/// A point of a sweep: the format under study, and the policy that holds it.
struct Variant {
  AnyFormat format;
  Policy policy;
};

/// For each variant that can share a program, the index of the one to compile,
/// with CompileOptions::shiftBias. That is the lowest of those that differ only
/// in their bias. `emulate` gives the model under a policy.
llvm::Expected<std::vector<std::optional<size_t>>>
planSharing(llvm::ArrayRef<Variant> variants,
            llvm::function_ref<llvm::Expected<Model>(const Policy &)> emulate);

/// How far `base`'s bias must rise to give `format`, if scaling is exact there.
std::optional<int> getBiasShift(const AnyFormat &base, const AnyFormat &format);

/// What a shared program says about itself when it runs as `format`. Its
/// warnings are dropped, as they depend on the bias.
ProgramInfo describeShifted(ProgramInfo shared, const AnyFormat &format);

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_SHARING_H
