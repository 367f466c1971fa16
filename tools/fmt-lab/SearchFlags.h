//===- SearchFlags.h - The subcommands blame and tune -----------*- C++ -*-===//

#ifndef FMT_MLIR_TOOLS_FMT_LAB_SEARCHFLAGS_H
#define FMT_MLIR_TOOLS_FMT_LAB_SEARCHFLAGS_H

#include "fmt-mlir/Flags/ModelFlags.h"
#include "fmt-mlir/Lab/ModelSearch.h"

namespace mlir::fmt {

/// The flags that only these two have.
struct SearchFlags {
  SearchFlags(llvm::cl::OptionCategory &category, llvm::cl::SubCommand &blame,
              llvm::cl::SubCommand &tune)
      : category(category), both{&blame, &tune} {}

  /// Every flag's value that may name a file to read.
  std::vector<std::string> getPaths() const;

  /// Runs the one that was chosen. `output` and `html` may be empty.
  llvm::Expected<lab::Finding> run(const ModelFlags &flags,
                                   const std::string &output,
                                   const std::string &html) const;

private:
  using Text = llvm::cl::opt<std::string>;
  using Texts = llvm::cl::list<std::string>;
  using Desc = llvm::cl::desc;
  using Value = llvm::cl::value_desc;

  llvm::Expected<lab::Finding> runBlame(const lab::SearchSetup &setup,
                                        Policy policy) const;
  llvm::Expected<lab::Finding> runTune(const lab::SearchSetup &setup,
                                       Policy policy) const;

  llvm::cl::OptionCategory &category;
  std::array<llvm::cl::SubCommand *, 2> both;
  Placement inBoth{category, both}, inBlame{category, both[0]},
      inTune{category, both[1]};

  Text model{llvm::cl::Positional, llvm::cl::Required, inBoth,
             Desc("<model.mlir>")};
  Texts batches{"batch", Value("file"), inBoth,
                Desc("The arguments of a further call; repeatable")};
  Text metric{"metric", Value("norm|kl"), llvm::cl::init("norm"), inBoth,
              Desc("The relative 2-norm (default), or the KL divergence of the "
                   "first result")};
  llvm::cl::opt<double> maxError{"max-error", Value("x"), inBoth,
                                 Desc("Find a policy with at most this error")};
  Text by{"by", Value("line|layer|site"), llvm::cl::init("line"), inBlame,
          Desc("What to rank (default: line)")};
  Texts formats{"formats", Value("format,..."), llvm::cl::CommaSeparated,
                inTune, Desc("The formats to choose from")};
  llvm::cl::opt<double> maxBits{
      "max-bits", Value("x"), inTune,
      Desc("Find a policy with at most this mean width")};
  Text match{"match", Value("yaml"), llvm::cl::init("{}"), inTune,
             Desc("The ops to tune, as in '{module: mlp}' (default: all "
                  "contractions)")};
  Texts heldOut{
      "held-out", Value("file"), inTune,
      Desc("The arguments of a call that only checks the policy; repeatable")};
};

/// Undoes a flag's splitting at the commas inside brackets, such as a table's.
std::vector<std::string> rejoinLists(llvm::ArrayRef<std::string> pieces);

} // namespace mlir::fmt

#endif // FMT_MLIR_TOOLS_FMT_LAB_SEARCHFLAGS_H
