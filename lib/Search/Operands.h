//===- Operands.h - The operands that tuning gives formats ------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_SEARCH_OPERANDS_H
#define FMT_MLIR_LIB_SEARCH_OPERANDS_H

#include "fmt-mlir/Search/Search.h"

namespace mlir::fmt {

/// The points of one input of the ops that no rule can tell apart.
struct Operand {
  std::vector<size_t> points = {};
  uint64_t elements = 0;
  /// Its size in each format.
  std::vector<uint64_t> bits = {};
};

class Operands {
public:
  /// Each of `points`, which must outlive this, needs its sizes.
  explicit Operands(llvm::ArrayRef<ChoicePoint> points);

  /// In program order.
  llvm::ArrayRef<Operand> get() const { return operands; }

  /// The rules that give each operand one of `formats`, by its choice. They
  /// take only ops that `selection` does.
  std::vector<Rule> getRules(llvm::ArrayRef<uint8_t> choices,
                             llvm::ArrayRef<AnyFormat> formats,
                             const Match &selection) const;

private:
  struct Op {
    const OpInfo *info;
    /// An index into `operands` for each input, or one for them all.
    llvm::SmallVector<std::optional<size_t>, 2> inputs;
  };

  std::vector<Operand> operands;
  std::vector<Op> ops;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_SEARCH_OPERANDS_H
