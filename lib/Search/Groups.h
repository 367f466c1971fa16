//===- Groups.h - The parts of a model that blame names ---------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_SEARCH_GROUPS_H
#define FMT_MLIR_LIB_SEARCH_GROUPS_H

#include "fmt-mlir/Search/Search.h"

namespace mlir::fmt {

struct Group {
  std::string name, location;
  /// Indices of choice points, in ascending order.
  std::vector<size_t> points = {};
  /// Its source line, if it has just one.
  SourceLine line = {};
  /// For a line, whether it has ops with other names than `name`.
  bool hasOtherNames = false;
};

/// In program order. Each argument is a group of its own.
std::vector<Group> formGroups(llvm::ArrayRef<ChoicePoint> points, Grouping by);

/// The fewest and simplest rules that keep `groups`, and no other points if a
/// rule can tell them apart.
std::vector<Rule> keepGroups(llvm::ArrayRef<const Group *> groups,
                             llvm::ArrayRef<ChoicePoint> points, Grouping by);

/// Adds `name` to those that `match` takes.
void addName(Match &match, llvm::StringRef name);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_SEARCH_GROUPS_H
