//===- ModelFlags.h - The flags that describe a model's run -----*- C++ -*-===//

#ifndef FMT_MLIR_FLAGS_MODELFLAGS_H
#define FMT_MLIR_FLAGS_MODELFLAGS_H

#include "fmt-mlir/Driver/Program.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::fmt {

/// An option's modifier that puts it in a category and in subcommands.
struct Placement {
  void apply(llvm::cl::Option &option) const {
    option.addCategory(category);
    for (llvm::cl::SubCommand *command : commands)
      option.addSubCommand(*command);
  }

  llvm::cl::OptionCategory &category;
  llvm::ArrayRef<llvm::cl::SubCommand *> commands;
};

/// Takes only the names that cuda::parseDevice does.
struct DeviceParser : llvm::cl::parser<std::string> {
  using parser::parser;
  bool parse(llvm::cl::Option &option, llvm::StringRef, llvm::StringRef text,
             std::string &name);
};

/// Fails if `option` was repeated, where LLVM would keep only the last value.
llvm::Error checkGivenOnce(const llvm::cl::Option &option);

/// Registers the flags that all tools that run a model share. docs/fmt-run.md
/// describes them.
struct ModelFlags {
  /// The flags belong to `commands`, or else to the tool itself. Those for the
  /// device, the threads and the seed belong to `kernelCommands`.
  explicit ModelFlags(
      llvm::cl::OptionCategory &category,
      llvm::ArrayRef<llvm::cl::SubCommand *> commands = {},
      llvm::ArrayRef<llvm::cl::SubCommand *> kernelCommands = {});

  /// What --format, --every-step, --proxy, --policy and --recipe ask for
  /// together. A `subject` is the format of a proxy that names none, and the
  /// --format if nothing else is asked for.
  llvm::Expected<Policy> getPolicy(llvm::StringRef subject = "") const;
  /// The same, with `given` in the place of --policy's file.
  llvm::Expected<Policy> complete(Policy given,
                                  llvm::StringRef subject = "") const;
  /// What --policy names, or an empty one.
  llvm::Expected<Policy> readPolicyFile() const;
  CompileOptions getCompileOptions() const;
  RunOptions getRunOptions() const;

  /// Every flag's value that may name a file to read.
  std::vector<std::string> getPaths() const;

  /// Reads the --input files, and gives a tensor for each argument.
  llvm::Expected<std::vector<Tensor>>
  readInputs(const Signature &signature) const {
    return readInputs(signature, inputs);
  }
  llvm::Expected<std::vector<Tensor>>
  readInputs(const Signature &signature,
             llvm::ArrayRef<std::string> paths) const;

  llvm::cl::list<std::string> inputs;
  llvm::cl::opt<bool> roundInputs;
  llvm::cl::opt<std::string> entry;
  llvm::cl::opt<std::string> format;
  llvm::cl::opt<bool> everyStep;
  llvm::cl::list<std::string> proxies;
  llvm::cl::opt<std::string> policy;
  llvm::cl::opt<std::string> recipe;
  llvm::cl::opt<std::string> granularity;
  llvm::cl::opt<bool> histogram;
  llvm::cl::opt<bool> absorption;
  llvm::cl::opt<bool> noCounters;
  llvm::cl::opt<std::string> cpu;
  llvm::cl::opt<unsigned> threads;
  llvm::cl::opt<uint64_t> seed;
  llvm::cl::opt<std::string, false, DeviceParser> device;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_FLAGS_MODELFLAGS_H
