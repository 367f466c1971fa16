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

#include "fmt-mlir/Cuda/Executable.h"
#include "fmt-mlir/Driver/Model.h"
#include "fmt-mlir/Report/Report.h"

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

/// Where a call on a GPU runs, and gets its memory.
struct DeviceOptions {
  cuda::Stream stream;
  /// Gives the memory of a result, or null if there is none. Without this
  /// function, the results have memory of their own.
  llvm::function_ref<void *(size_t index, llvm::ArrayRef<int64_t> shape,
                            int64_t bytes)>
      allocateResult = {};
  cuda::ScratchAllocator allocateScratch = {};
};

/// A call that a GPU may still be running.
struct StartedRun {
  /// On the GPU, for the stream's later work.
  std::vector<NamedTensor> results;
  cuda::Run run;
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
  /// where that is exact. Several threads may call this at once. A program for
  /// a GPU copies the tensors there and back, which `seconds` leaves out.
  llvm::Expected<RunResult> run(llvm::ArrayRef<Tensor> arguments,
                                const RunOptions &options = {}) const;

  /// This program, with all that depends only on the frozen `arguments` done.
  /// Its calls must have the same values for those. They give the bits and the
  /// counts that this one's would, which does that work in each.
  llvm::Expected<Program> freeze(llvm::ArrayRef<Tensor> arguments,
                                 const RunOptions &options = {}) const;

  /// The bytes that each call needs for the values whose shapes are static.
  int64_t getArenaBytes() const { return model->arenaBytes; }

  /// Gives a call to a stream, of a program for a GPU. The arguments are views
  /// of that GPU's memory. One of another type is converted if its argument's
  /// type holds all values of that.
  llvm::Expected<StartedRun> start(llvm::ArrayRef<Tensor> arguments,
                                   const RunOptions &options,
                                   const DeviceOptions &device) const;

  /// Waits for a call that `start` gave. The outcome has no `results`.
  llvm::Expected<RunResult> finish(const cuda::Run &run) const;

private:
  struct Prepared;

  llvm::Expected<std::vector<Tensor>>
  bindArguments(llvm::ArrayRef<Tensor> arguments) const;
  llvm::Error checkNumArguments(size_t count) const;
  llvm::Expected<RunResult> runOnDevice(llvm::ArrayRef<Tensor> arguments,
                                        const RunOptions &options) const;
  void readCounts(llvm::ArrayRef<uint64_t> counters,
                  llvm::ArrayRef<uint64_t> histograms, RunResult &result) const;

  std::shared_ptr<const ProgramInfo> info;
  std::shared_ptr<const FmtModel> model;
  /// Only a program with frozen arguments has the first, and then perhaps what
  /// that has given.
  std::shared_ptr<const FmtModel> preparation;
  std::shared_ptr<const Prepared> prepared;
  /// Null for a program of the CPU.
  std::shared_ptr<cuda::Executable> executable;
  unsigned gpu = 0;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_DRIVER_PROGRAM_H
