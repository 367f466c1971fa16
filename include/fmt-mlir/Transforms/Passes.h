//===- Passes.h - Passes that emulate a model -------------------*- C++ -*-===//

#ifndef FMT_MLIR_TRANSFORMS_PASSES_H
#define FMT_MLIR_TRANSFORMS_PASSES_H

#include "fmt-mlir/Dialect/Marks.h"
#include "fmt-mlir/Policy/Choice.h"
#include "fmt-mlir/Policy/History.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fmt {

#define GEN_PASS_DECL
#include "fmt-mlir/Transforms/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Transforms/Passes.h.inc"

/// Adds all that `policy` asks for, to run after fmt-import: its proxies, its
/// rules, and then fmt-instrument. An empty policy only instruments.
void buildEmulationPipeline(OpPassManager &manager, const Policy &policy);

/// The same, but each call makes the choices of `offer`.
void buildEmulationPipeline(OpPassManager &manager, const Policy &policy,
                            const Offer &offer);

/// The name of the argument that this adds, and what its elements decide.
inline constexpr StringLiteral kChoicesArgument = "choices";
std::vector<ChoicePoint> readChoicePoints(ModuleOp module);

/// Those that the emulation of a policy with `passesHistories` has found.
std::vector<HistoryInfo> readHistories(ModuleOp module);

/// An op of a model, and what a policy does with it.
struct Explanation {
  std::string name;
  /// `file:line:column`, or empty.
  std::string location;
  OpClass opClass;
  /// The first rule that matches, as an index into the policy's rules.
  std::optional<size_t> rule;
};

/// Lists the ops on floats in an imported module, which stays as it is.
FailureOr<std::vector<Explanation>> explainPolicy(ModuleOp module,
                                                  const Policy &policy);

/// Prints a table with a row for each op. Rules are numbered from 1.
void printExplanations(raw_ostream &os, ArrayRef<Explanation> explanations);

} // namespace mlir::fmt

#endif // FMT_MLIR_TRANSFORMS_PASSES_H
