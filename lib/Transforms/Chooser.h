//===- Chooser.h - Builds the choices of a call -----------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_CHOOSER_H
#define FMT_MLIR_LIB_TRANSFORMS_CHOOSER_H

#include "ModelOps.h"
#include "SiteBuilder.h"
#include "fmt-mlir/Policy/Choice.h"

namespace mlir::fmt {

class Chooser {
public:
  /// Adds the argument `choices` to `entry`.
  explicit Chooser(func::FuncOp entry);

  /// Gives the argument its size, and the module `fmt.choices`.
  void finish();

  /// Whether `op` can see the argument.
  bool reaches(const ModelOp &op) const { return entry->isAncestor(op.op); }

  /// The point that keeps the ops at the location of `op`, or null.
  IntegerAttr findKeepPoint(const ModelOp &op) const {
    return keepPoints.lookup(op.loc);
  }

  /// Gives `kept` if a call keeps `op`, and else `rounded`.
  Value select(ImplicitLocOpBuilder &builder, const ModelOp &op, Value kept,
               Value rounded);

  /// Gives a copy of `op` whose results stand for its own if a call keeps it.
  /// With `runsBoth`, they can fuse with their neighbours.
  Operation *addKeptCopy(const ModelOp &op, bool runsBoth);

  /// Lets a call choose among `formats` for each input of `op`. Gives the ops
  /// that replace it, each with the inputs that are still to be rounded.
  FailureOr<std::vector<ModelOp>>
  offerFormats(const ModelOp &op, ArrayRef<AnyFormat> formats, Warned &warned);

private:
  IntegerAttr addPoint(ChoicePoint point);
  IntegerAttr getKeepPoint(const ModelOp &op);
  Value readChoice(ImplicitLocOpBuilder &builder, IntegerAttr point);
  /// Builds a switch, whose branch for each choice yields what `fill` gives.
  Operation *buildSwitch(ImplicitLocOpBuilder &builder, IntegerAttr point,
                         TypeRange types, unsigned numChoices,
                         function_ref<ValueRange(unsigned)> fill);
  /// Gives one op for each choice. The last is `op`, and the others copy it.
  SmallVector<Operation *> branch(Operation *op, IntegerAttr point,
                                  unsigned numChoices);

  func::FuncOp entry;
  Value argument;
  std::vector<ChoicePoint> points;
  DenseMap<Location, IntegerAttr> keepPoints;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_CHOOSER_H
