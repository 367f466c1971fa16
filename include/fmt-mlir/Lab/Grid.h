//===- Grid.h - The points of a sweep, and the best of them -----*- C++ -*-===//

#ifndef FMT_MLIR_LAB_GRID_H
#define FMT_MLIR_LAB_GRID_H

#include "fmt-mlir/Report/Report.h"
#include <variant>

namespace mlir::fmt::lab {

/// A format for each combination of some parameters' values. The last axis
/// varies fastest.
class Grid {
public:
  struct Axis {
    std::string parameter;
    std::vector<std::string> values;
  };

  struct Point {
    AnyFormat format;
    /// For each axis, an index into its values.
    std::vector<size_t> choices;
  };

  /// Each of `vary` is a flag's `parameter=values`. Numbers are put in
  /// ascending order, and impossible combinations are skipped.
  static llvm::Expected<Grid> fromFlags(const AnyFormat &format,
                                        llvm::ArrayRef<std::string> vary);

  /// The parameters are keys of a format file whose `base` is `format`, and the
  /// values are their JSON. An impossible combination is an error.
  static llvm::Expected<Grid> fromKeys(const AnyFormat &format,
                                       llvm::ArrayRef<Axis> axes);

  llvm::ArrayRef<Point> getPoints() const { return points; }
  /// Why each impossible combination is so.
  llvm::ArrayRef<std::string> getSkipped() const { return skipped; }

  /// Each has one element for each axis.
  std::vector<std::string> getParameters() const;
  std::vector<std::string> getValues(const Point &point) const;

private:
  explicit Grid(const AnyFormat &format) : points{{format, {}}} {}

  /// Replaces each point with one for each of the axis's values.
  void addAxis(const Axis &axis);

  std::vector<Axis> axes;
  std::vector<Point> points;
  std::vector<std::string> skipped;
};

/// How a point did.
struct Score {
  Counts counts{};
  /// The values that a prediction is not sure of.
  uint64_t atRisk = 0;
  /// The point's parameters, unless the points come in their order.
  std::vector<std::variant<double, std::string>> parameters = {};

  /// The best point loses the fewest values. Ties go to the fewest at risk,
  /// then to the lowest parameters, and then to the first.
  bool isBetterThan(const Score &earlier) const;
};

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_GRID_H
