//===- SiteInfo.h - Where a program rounds ----------------------*- C++ -*-===//

#ifndef FMT_MLIR_FORMAT_SITEINFO_H
#define FMT_MLIR_FORMAT_SITEINFO_H

#include "fmt-mlir/Format/Format.h"
#include <string>
#include <vector>

namespace mlir::fmt {

/// One parameter of a format or an accumulator.
struct Setting {
  std::string name, value;
  Origin origin;

  bool operator==(const Setting &) const = default;
};

/// One place where a program rounds. What is not known is empty.
struct SiteInfo {
  std::string name;
  /// `file:line:column`.
  std::string location;
  /// The class of the model's op, and the field of its rule.
  std::string op;
  std::string role;
  /// The name of the format, which is unique in the program.
  std::string format;
  /// The entry function's argument or result that the value is.
  std::string tensor;
  /// How the sum adds up, if that is more than a format; sorted by name.
  std::vector<Setting> accumulator = {};
  /// Whether its last counter holds the terms that a sum absorbed.
  bool countsAbsorbed = false;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_SITEINFO_H
