//===- BackEnds.h - Runs cases through both back ends -----------*- C++ -*-===//

#ifndef FMT_MLIR_UNITTESTS_KERNELS_BACKENDS_H
#define FMT_MLIR_UNITTESTS_KERNELS_BACKENDS_H

#include "Cases.h"
#include "fmt-mlir/Driver/Program.h"

namespace mlir::fmt::test {

/// Goes through --fmt-lower, and from there with upstream's tools alone.
std::vector<Outcome> runLowered(llvm::ArrayRef<Case> cases);

/// Goes through --fmt-to-cpu, as fmt-run does.
std::vector<Outcome> runKernels(llvm::ArrayRef<Case> cases,
                                const std::string &cpu = "host",
                                unsigned threads = 0);

/// The same for any model.
llvm::Expected<RunResult> runModel(llvm::StringRef ir, const Policy &policy,
                                   llvm::ArrayRef<Tensor> arguments,
                                   const std::string &cpu,
                                   unsigned threads = 0);

} // namespace mlir::fmt::test

#endif // FMT_MLIR_UNITTESTS_KERNELS_BACKENDS_H
