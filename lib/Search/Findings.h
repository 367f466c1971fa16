//===- Findings.h - What searches find, and how it is shown -----*- C++ -*-===//

#ifndef FMT_MLIR_LIB_SEARCH_FINDINGS_H
#define FMT_MLIR_LIB_SEARCH_FINDINGS_H

#include "Groups.h"

namespace mlir::fmt {

struct Blame {
  struct Entry {
    const Group *group;
    /// The errors when only this group rounds, and when all others do.
    double alone, without;
    bool isMeasured;
  };

  Grouping by;
  /// When all groups round, and when none does.
  double error, floor;
  /// The largest `alone` comes first.
  std::vector<Entry> entries;
  std::optional<double> maxError;
  /// There is one with `maxError`.
  std::optional<Cure> cure = {};
};

struct Tuning {
  struct Point {
    double bits, error;
    Policy policy;
  };
  struct Share {
    std::string format;
    uint64_t operands = 0, elements = 0;
  };

  std::optional<double> maxError, maxBits;
  /// By rising bits. No measured point is better than one of these in both.
  std::vector<Point> frontier = {};
  size_t chosen = 0;
  /// How much of the chosen point has each format.
  std::vector<Share> shares = {};
};

/// Each completes `result`.
void present(const Blame &blame, const SearchContext &context,
             SearchResult &result);
void present(const Tuning &tuning, const SearchContext &context,
             SearchResult &result);

/// Adds `summary` and the warnings to the start of the text, and gives them as
/// the verdict of a page.
std::string conclude(llvm::StringRef summary, SearchResult &result);

std::string spellPolicy(const Policy &policy);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_SEARCH_FINDINGS_H
