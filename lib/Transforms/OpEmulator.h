//===- OpEmulator.h - Applies a rule to one model op ------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_OPEMULATOR_H
#define FMT_MLIR_LIB_TRANSFORMS_OPEMULATOR_H

#include "Accumulate.h"
#include "Chooser.h"
#include "Histories.h"

namespace mlir::fmt {

/// What the proxies mean for a model op. It is noted before any type changes.
struct ProxyUse {
  /// Whether the op has arithmetic on a proxy.
  bool computes = false;
  /// The format that the model stores each result in, or null.
  SmallVector<FormatAttr, 1> formats;
};

/// What the ops of one run share.
struct EmulationState {
  Warned warned;
  /// The rounding of a constant to a format.
  DenseMap<std::pair<Value, FormatAttr>, Value> constants;
  /// Whether replaceWithCarriers has run.
  bool hasCarriers = false;
  /// Null unless the program passes them.
  Histories *histories = nullptr;
};

class OpEmulator {
public:
  OpEmulator(const ModelOp &model, const ProxyUse &proxy,
             EmulationState &state);

  /// Makes the roundings around the op depend on whether a call keeps `owner`.
  void offerToKeep(Chooser &with, const ModelOp &owner);

  /// Builds before `first`, which was the function's first op.
  LogicalResult emulateArgument(Operation *first);
  LogicalResult emulateConstant();
  /// Treats a constant that stays wide as a mask, if it is one. It ends up at
  /// an edge that stores `type`, which may be null, in `format`.
  void emulateWideMask(FormatAttr format, Type type);
  LogicalResult emulateEdge();
  LogicalResult emulateReturn();
  LogicalResult emulateOp();

private:
  /// `rounded`, or else `kept` if that is on offer and a call chooses it.
  Value choose(Value kept, Value rounded);
  FailureOr<Value> roundResult(Value value, Type element, FormatAttr stored,
                               ArrayRef<OpOperand *> uses = {});
  LogicalResult roundAtEdge(EdgeOp edge, Value value);
  void replaceConstant(Value replacement);
  FailureOr<Blocks> formInputBlocks(size_t index, OpOperand &use, Value input);
  LogicalResult roundInputs(SmallVectorImpl<ScaledInput> &scaled);
  bool hidesLosses() const;
  /// These two rewrite the op, and give its results in any float types.
  FailureOr<SmallVector<Value>> computeFunction();
  FailureOr<SmallVector<Value>> computeSteps();

  const ModelOp &model;
  const Rule &rule;
  const ProxyUse &proxy;
  EmulationState &state;
  /// The op, or what has replaced it, and the one that followed it.
  Operation *op, *next;
  SiteBuilder rounder;
  Chooser *chooser = nullptr;
  const ModelOp *keptWith = nullptr;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_OPEMULATOR_H
