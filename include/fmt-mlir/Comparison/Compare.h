//===- Compare.h - Results beside those of an f64 run -----------*- C++ -*-===//

#ifndef FMT_MLIR_COMPARISON_COMPARE_H
#define FMT_MLIR_COMPARISON_COMPARE_H

#include "fmt-mlir/Driver/Program.h"

namespace mlir::fmt {

/// The name of the Accuracy of all results together.
inline constexpr llvm::StringLiteral kAllResults = "(all results)";

/// Fails if a model under `policy` has no counterpart in f64.
llvm::Error checkComparable(const Policy &policy);

/// Runs `model`, which is not emulated, with every float in f64.
llvm::Expected<std::vector<NamedTensor>>
runInF64(const Model &model, llvm::ArrayRef<Tensor> arguments,
         const CompileOptions &compileOptions, const RunOptions &runOptions);

/// The elements of all `tensors`, in order, each as the nearest f64.
llvm::Expected<std::vector<double>>
concatenate(llvm::ArrayRef<NamedTensor> tensors);

/// How many elements of `tensors` are infinite or NaN.
llvm::Expected<uint64_t> countNonFinite(llvm::ArrayRef<NamedTensor> tensors);

/// Fails unless the tensors of two runs have the same shapes.
llvm::Error checkSameShapes(llvm::ArrayRef<NamedTensor> actual,
                            llvm::ArrayRef<NamedTensor> reference);

/// The error of the float results together. Integers, such as an argmax, would
/// dilute it, so they count only if there is nothing else.
llvm::Expected<Accuracy> measureOverall(llvm::ArrayRef<NamedTensor> actual,
                                        llvm::ArrayRef<NamedTensor> reference,
                                        uint64_t seed);

llvm::Expected<RunAccuracy>
compareResults(llvm::ArrayRef<NamedTensor> actual,
               llvm::ArrayRef<NamedTensor> reference, uint64_t seed);

} // namespace mlir::fmt

#endif // FMT_MLIR_COMPARISON_COMPARE_H
