//===- Codebook.h - Numbers that are not a float's --------------*- C++ -*-===//
//
// Integers, posits, HiFloat8 and tables have at most 2^16 codes. So each is
// fully described by listing them, and the rest of the project needs no more.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_FORMAT_CODEBOOK_H
#define FMT_MLIR_FORMAT_CODEBOOK_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace mlir::fmt {

/// There is one of each, which lives as long as the process does.
struct Codebook {
  enum class Kind : uint8_t { Integer, Posit, HiFloat, Table };

  struct Entry {
    double value;
    /// Of the first and the last entry, only its parity means anything.
    uint32_t code;
    /// Where rounding to nearest passes from this entry to the next.
    double boundary = 0;
  };

  /// Reads `int8`, `uint4`, `posit16`, `hif8` and their like, or a table such
  /// as `[-1, 0, 1.5]`. Gives null for any other text.
  static llvm::Expected<const Codebook *> get(llvm::StringRef text);

  /// The finite values, ascending.
  llvm::ArrayRef<Entry> getFinite() const {
    return llvm::ArrayRef(entries).drop_front().drop_back();
  }
  const Entry &getLowest() const { return getFinite().front(); }
  const Entry &getHighest() const { return getFinite().back(); }

  /// The position of the last entry that is at most `x`, or else 0.
  size_t find(double x) const;

  Kind kind;
  /// What `get` takes to give this one.
  std::string text;
  unsigned width;
  /// The value of each code. All are in f32.
  std::vector<double> values = {};
  /// The finite values, between two entries that stand for an overflow.
  std::vector<Entry> entries = {};

  std::optional<uint32_t> nan = {}, infinity = {}, negativeInfinity = {};
  bool hasZero = false;
  /// Whether the negation of each value is a value.
  bool isSymmetric = true;
  /// The least magnitude that is not zero.
  double smallest = 0;
  /// Every value is a multiple of 2^lowestBit. It has at most `precision` bits,
  /// and a boundary at most one more.
  int lowestBit = 0;
  unsigned precision = 1;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_CODEBOOK_H
