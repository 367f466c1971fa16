//===- Model.h - A model's IR on its way to machine code --------*- C++ -*-===//

#ifndef FMT_MLIR_DRIVER_MODEL_H
#define FMT_MLIR_DRIVER_MODEL_H

#include "fmt-mlir/Artifact/CompiledProgram.h"
#include "fmt-mlir/Policy/Choice.h"

namespace mlir {
class ModuleOp;
class OpPassManager;
} // namespace mlir

namespace mlir::fmt {

struct CompileOptions {
  /// LLVM's name of the CPU, or `host`.
  std::string cpu = "host";
  bool counters = true;
  bool histogram = false;
  /// The threads that generate machine code; 0 means one for each core.
  unsigned threads = 0;
  /// If set, the code is for a linker: one object that exports only this name.
  std::string symbol = {};
  /// Lets RunOptions raise the bias. It needs Model::canShiftBias.
  bool shiftBias = false;
  /// What a run tells of infinities and NaNs. It needs counters, and a model
  /// from Model::emulate.
  Watch watch = Watch::None;
  /// If set, the code is for NVIDIA's GPUs. Tensors on the host go to this one.
  std::optional<unsigned> gpu = {};
  /// Also counts the terms that sums absorb. It needs counters too.
  bool absorption = false;
  /// Adds a last argument, the layout of every format, as getLayout gives it.
  /// It needs Model::canShiftBias.
  bool varyLayout = false;
  /// Sets apart what depends only on the weights, for Program::freeze. Code for
  /// a GPU or for a linker ignores this.
  bool frozen = false;
};

/// An imported model. It never changes, so one can be emulated in many ways.
/// Models that come from each other share an MLIRContext: use them from one
/// thread at a time.
///
/// An error that has a place in the model is a DiagnosticError.
class Model {
public:
  /// Parses and imports. `entry` defaults to `main`, or else the only public
  /// function.
  static llvm::Expected<Model> readFile(llvm::StringRef path,
                                        llvm::StringRef entry = "");
  static llvm::Expected<Model> parse(llvm::StringRef text, llvm::StringRef name,
                                     llvm::StringRef entry = "");

  /// Imports what `populate` puts in an empty module.
  static llvm::Expected<Model>
  build(llvm::StringRef name, llvm::function_ref<void(ModuleOp)> populate);

  /// This model, rounding and counting as `policy` says.
  llvm::Expected<Model> emulate(const Policy &policy) const;

  /// The same, with a last argument by which each call makes the choices of
  /// `offer`. ProgramInfo lists them.
  llvm::Expected<Model> emulate(const Policy &policy, const Offer &offer) const;

  /// One pass of this emulated model, as fmt-split-gradient gives it.
  llvm::Expected<Model> splitGradient(Direction keep) const;

  /// This model with every float in f64, as a reference for its other forms.
  llvm::Expected<Model> widen() const;

  /// Prints the rule of `policy` that each op gets.
  llvm::Error explain(llvm::raw_ostream &os, const Policy &policy) const;

  llvm::Expected<CompiledProgram>
  compile(const CompileOptions &options = {}) const;

  /// Whether it has a rounding.
  bool isEmulated() const;
  bool canShiftBias() const;

  /// Prints the module with its locations.
  void print(llvm::raw_ostream &os) const;

  const ProgramInfo &getInfo() const { return info; }

private:
  struct Source;
  struct Module;

  static llvm::Expected<Model> import(const std::shared_ptr<Source> &source,
                                      ModuleOp module, ProgramInfo info,
                                      llvm::StringRef entry);
  llvm::Expected<Model>
  runPasses(llvm::function_ref<void(OpPassManager &)> addPasses) const;
  /// As runPasses, for passes that change the signature or the sites.
  llvm::Expected<Model>
  transform(llvm::function_ref<void(OpPassManager &)> addPasses) const;
  /// Lowers one part of a model that is in kernels for the CPU.
  llvm::Expected<Model> lowerPart(bool preparation) const;
  llvm::Expected<ObjectCode> compilePreparation(const Cpu &cpu,
                                                unsigned threads) const;
  Model clone() const;
  llvm::Error readInfo();
  void describeBlocks(const AnyFormat &format);
  void describeBlocks(const Policy &policy);

  std::shared_ptr<Module> module;
  ProgramInfo info;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_DRIVER_MODEL_H
