//===- Accumulator.h - How a reduction adds up ------------------*- C++ -*-===//

#ifndef FMT_MLIR_POLICY_ACCUMULATOR_H
#define FMT_MLIR_POLICY_ACCUMULATOR_H

#include "fmt-mlir/Format/BlockFormat.h"

namespace mlir::fmt {

/// The fields of Accumulator, as users name them.
enum class AccumulatorParameter : uint8_t {
  Format,
  Product,
  Block,
  Align,
  Unit,
  FlushInputs,
  Chunk,
  Outer,
  Rescale
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(AccumulatorParameter);

/// How the sum p of a block's products and its scales a and b join the total y.
enum class Rescale : uint8_t {
  /// y = fma(p, a * b, y)
  Product,
  /// y = fma(p * a, b, y), where a is not that of a tile if b is.
  InTurn
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Rescale);

struct Accumulator {
  enum class Kind : uint8_t {
    /// Adds in index order, and rounds each step once to `format`.
    Sequential,
    /// Aligns and cuts `block` products and the running sum to `align` bits,
    /// adds them exactly, and rounds once to `format`.
    MatrixUnit,
    /// Arm's BFDOT: rounds each product, the sum of each pair of products, and
    /// that added to the running sum, all three to `format`.
    PairwiseDot,
    /// The built-in `unit`, which resolveUnit turns into another kind.
    NamedUnit,
    /// Adds in index order with the fma of f32, and counts no step.
    Plain,
    /// AMD's CDNA2: rounds each product, and adds `block` of them by halves and
    /// then to the running sum, each time in `format`.
    TreeDot,
    /// AMD's CDNA3: aligns the products apart from the running sum, and rounds
    /// both down where they meet.
    FlooringUnit,
    /// The same, with the even and the odd products aligned apart.
    FlooringHalves,
    /// Two steps of a MatrixUnit from zero, each on every second pair of the
    /// `block` products. The running sum is added last, to nearest.
    SplitUnit,
    /// A MatrixUnit whose terms are the exact, scaled sums of 16 products.
    GroupedUnit
  };

  Kind kind = Kind::Sequential;
  /// The format of the running sum.
  Format format;
  /// Sequential only: rounds each product before it is added.
  std::optional<Format> product;
  /// MatrixUnit only.
  unsigned block = 0;
  unsigned align = 0;
  /// The name of a built-in unit. It is kept after resolveUnit, for reports.
  std::string unit;
  /// Units only: a factor that is subnormal in its own format is read as a zero
  /// of the same sign.
  bool flushInputs = false;
  /// Unless 0, each `chunk` terms are summed from zero as the fields above say,
  /// and that is added to a running sum in `outer`. Any kind can have chunks.
  unsigned chunk = 0;
  std::optional<Format> outer;
  /// A parameter that is missing here is unstated.
  std::map<AccumulatorParameter, Origin> origins;
  /// If set, the products are those of block formats' elements, and their
  /// scales are applied to the sum of each block. The other fields describe
  /// that sum.
  std::optional<Rescale> rescale = {};
  /// Of some built-in units: the least exponent that terms are aligned to. Such
  /// a unit never gives -0.
  std::optional<int> leastExponent = {};

  bool operator==(const Accumulator &) const = default;

  bool isUnit() const {
    return kind != Kind::Sequential && kind != Kind::Plain;
  }

  /// The format of the finished sum, and of the reduction's initial value.
  const Format &getResultFormat() const { return outer ? *outer : format; }
};

/// Looks up a NamedUnit for factors in the formats `lhs` and `rhs` (for a block
/// format, its element). The result has the unit's block, alignment and output
/// rounding, with their provenance. A combination that the unit lacks is an
/// error. Any other kind of accumulator comes back as it is.
llvm::Expected<Accumulator> resolveUnit(const Accumulator &accumulator,
                                        const Format &lhs, const Format &rhs);

/// The same for a unit that takes the blocks' scales too, if it does for these.
std::optional<Accumulator> resolveScaledUnit(const Accumulator &accumulator,
                                             const BlockFormat &lhs,
                                             const BlockFormat &rhs);

/// The names that `unit` can have.
llvm::SmallVector<llvm::StringRef> getUnitNames();

} // namespace mlir::fmt

#endif // FMT_MLIR_POLICY_ACCUMULATOR_H
