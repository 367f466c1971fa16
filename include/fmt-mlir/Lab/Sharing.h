//===- Sharing.h - One compilation for many points of a sweep ---*- C++ -*-===//
//
// A program that only stores values in one format can take that format's layout
// at run time, and gives the results and counts of a compilation for it.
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
/// with CompileOptions::varyLayout. That is the first of those that differ only
/// in their layout. `emulate` gives the model under a policy.
llvm::Expected<std::vector<std::optional<size_t>>>
planSharing(llvm::ArrayRef<Variant> variants,
            llvm::function_ref<llvm::Expected<Model>(const Policy &)> emulate);

/// The last argument with which a program for `base` runs as `format`, if any.
std::optional<int32_t> getLayoutFor(const AnyFormat &base,
                                    const AnyFormat &format);

/// What a shared program says about itself when it runs as `format`, without
/// that argument. Its warnings are dropped, as they depend on the layout.
ProgramInfo describeShared(ProgramInfo shared, const AnyFormat &format);

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_SHARING_H
