//===- Watch.h - Where infinities and NaNs come from ------------*- C++ -*-===//

#ifndef FMT_MLIR_FORMAT_WATCH_H
#define FMT_MLIR_FORMAT_WATCH_H

#include "fmt-mlir/Format/FloatSpec.h"
#include <string>
#include <vector>

namespace mlir::fmt {

/// How much a program finds out about the origins of infinities and NaNs.
enum class Watch : uint8_t {
  None,
  /// Only whether there may be any, which costs little.
  Alarm,
  Origins
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Watch);

/// A row of counters that fmt-watch adds, for all ops of one location.
struct WatchInfo {
  /// The columns of the row. An alarm has only the first.
  enum Column : uint8_t { MadeInfinity, MadeNaN, GaveInfinity, GaveNaN };

  std::string name;
  /// `file:line:column`.
  std::string location;
  /// Its sites whose overflows can become infinite, or NaN.
  std::vector<uint64_t> sitesToInfinity, sitesToNaN;
};

/// A place that made infinities from finite operands, or NaNs from operands
/// that were not NaN.
struct NonFiniteOrigin {
  enum class Kind : uint8_t { Overflow, Infinity, NaN };

  Kind kind = Kind::Overflow;
  std::string name;
  /// `file:line:column`, or empty.
  std::string location;
  uint64_t count = 0;
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(NonFiniteOrigin::Kind);

/// What an overflow can become in `spec`, unless that is always finite.
std::optional<NonFiniteOrigin::Kind> getOverflowKind(const FloatSpec &spec);

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_WATCH_H
