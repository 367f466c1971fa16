//===- Program.h - A model that is ready to run -----------------*- C++ -*-===//
//
// The usual way from a file to a report:
//
//   Model::readFile(path) -> emulate(policy) -> Program::compile -> run
//   startReport(program.getInfo()), with the run's counts
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DRIVER_PROGRAM_H
#define FMT_MLIR_DRIVER_PROGRAM_H

#include "fmt-mlir/Driver/Model.h"
#include "fmt-mlir/Report/Report.h"

struct FmtModel;

namespace mlir::fmt {

struct RunOptions {
  /// The key of stochastic rounding.
  uint64_t seed = 0;
  uint64_t callNumber = 0;
  /// The most threads to use; 0 means one for each core.
  unsigned threads = 0;
  /// As FmtCall describes it.
  int biasShift = 0;
  /// If there are any, the results are written into these: one for each, of its
  /// type, aligned as its elements are, and apart from all other tensors.
  llvm::ArrayRef<Tensor> destinations = {};
};

struct RunResult {
  std::vector<NamedTensor> results;
  /// One for each site, unless the program was compiled without counters.
  std::optional<std::vector<SiteCounts>> counts;
  double seconds = 0;
  /// Unknown if the program watches nothing, or its alarm has sounded.
  std::optional<std::vector<NonFiniteOrigin>> origins;
};

/// Copies share their machine code.
class Program {
public:
  static llvm::Expected<Program> compile(const Model &model,
                                         const CompileOptions &options = {});

  /// Links a program that was compiled earlier, perhaps by another process.
  static llvm::Expected<Program> load(CompiledProgram compiled);

  const ProgramInfo &getInfo() const { return *info; }
  const Signature &getSignature() const { return info->signature; }

  /// Takes one tensor for each argument, and converts those of another type
  /// where that is exact. Several threads may call this at once.
  llvm::Expected<RunResult> run(llvm::ArrayRef<Tensor> arguments,
                                const RunOptions &options = {}) const;

private:
  std::shared_ptr<const ProgramInfo> info;
  std::shared_ptr<const FmtModel> model;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_DRIVER_PROGRAM_H
