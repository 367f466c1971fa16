//===- Cases.h - Ops, their operands and right results ----------*- C++ -*-===//

#ifndef FMT_MLIR_UNITTESTS_KERNELS_CASES_H
#define FMT_MLIR_UNITTESTS_KERNELS_CASES_H

#include "fmt-mlir/Format/Counts.h"
#include <random>
#include <vector>

namespace mlir::fmt::test {

enum class Op : uint8_t { Quantize, Add, Sub, Mul, Div, Sqrt, Fma };
inline constexpr Op kArithmeticOps[] = {Op::Add, Op::Sub,  Op::Mul,
                                        Op::Div, Op::Sqrt, Op::Fma};
llvm::StringRef getMnemonic(Op op);
unsigned getNumOperands(Op op);

/// A vector of values, given as codes so that any of them can occur.
struct Operand {
  enum Kind : uint8_t { Format, F32, F64, Signed, Unsigned };

  Kind kind;
  /// Describes the codes, unless they are integers.
  FloatSpec spec;
  std::vector<uint64_t> codes;
};

/// One op on vectors of one length. It is one site.
struct Case {
  Op op;
  FloatSpec target;
  std::vector<Operand> operands;

  size_t size() const { return operands.front().codes.size(); }
};

/// Rounds every boundary and tie of `target` from F32 or F64, or integers.
Case makeQuantizeCase(const FloatSpec &target, Operand::Kind kind,
                      std::mt19937_64 &generator);

/// Operands in `source` that are its own boundaries, or whose result is on or
/// beside a boundary or tie of `target`.
Case makeBoundaryCase(Op op, const FloatSpec &source, const FloatSpec &target,
                      std::mt19937_64 &generator);

/// Every pair of codes of a narrow format. The addend of an fma is drawn.
Case makeAllPairsCase(Op op, const FloatSpec &spec, std::mt19937_64 &generator);

/// What compiled code gave for a case.
struct Outcome {
  std::vector<double> values;
  std::vector<uint64_t> codes;
  Counts counts;
};

/// The key of stochastic rounding in these tests.
inline constexpr uint64_t kSeed = 0x0123456789abcdef, kCallNumber = 5;

/// Fails the current test where an outcome is not MPFR's.
void expectRight(llvm::ArrayRef<Case> cases, llvm::ArrayRef<Outcome> outcomes);

/// Threefry-2x32-13, with the first word of each pair in the low half.
uint64_t threefry(uint64_t key, uint64_t counter);

} // namespace mlir::fmt::test

#endif // FMT_MLIR_UNITTESTS_KERNELS_CASES_H
