//===- StepGraph.h - A block format's formulas ------------------*- C++ -*-===//
//
// Vendors find a scale in ways that differ by a rounding here and a clamp
// there. So a format spells its own way out, as docs/semantics.md describes.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_FORMAT_STEPGRAPH_H
#define FMT_MLIR_FORMAT_STEPGRAPH_H

#include "fmt-mlir/Format/BlockFormat.h"

namespace mlir::fmt {

/// All steps of a format, as operations in f32. Operands come before their use.
struct StepGraph {
  enum class Op : uint8_t {
    Number,
    // What the formulas know of the values.
    X,
    SubAmax,
    Amax,
    FiniteAmax,
    Low,
    High,
    Peak,
    Size,
    TensorAmax,
    PastAmax,
    // Roundings to the format's parts.
    Element,
    Scale,
    Offset,
    TensorScale,
    // Arithmetic.
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Min,
    Max,
    Abs,
    Floor,
    Trunc,
    Rint,
    Log2,
    Exp2,
    Pow2Floor,
    Pow2Ceil,
    /// Gives its first operand if the second holds, and else the third.
    Select,
    // Conditions.
    Less,
    LessOrEqual,
    Equal,
    Not,
    And,
    Or
  };

  /// What a node has one value for.
  enum class Level : uint8_t { Constant, Tensor, Block, Element };

  struct Node {
    Op op;
    Level level;
    llvm::SmallVector<unsigned, 3> operands = {};
    float number = 0;

    bool operator==(const Node &) const = default;
    bool isCondition() const { return op >= Op::Less; }
  };

  /// Parses and checks the steps of `format`.
  static llvm::Expected<StepGraph> get(const BlockFormat &format);

  /// The position of the node for an input or a rounding, if there is one.
  std::optional<unsigned> find(Op op) const;

  /// Only those that `value` depends on.
  std::vector<Node> nodes;
  unsigned value = 0;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_STEPGRAPH_H
