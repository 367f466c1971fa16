//===- Rounder.h - Rounding values with compiled kernels --------*- C++ -*-===//

#ifndef FMT_MLIR_DRIVER_ROUNDER_H
#define FMT_MLIR_DRIVER_ROUNDER_H

#include "fmt-mlir/Driver/Program.h"

namespace mlir::fmt {

struct RounderOptions : CompileOptions {
  /// Also gives the code of each result.
  bool codes = false;
  /// Gives f32 for any input, if the format fits that.
  bool givesCarrier = false;
};

/// The tensors have the shape of the input.
struct RoundedValues {
  /// f32 where the input is f32 and the format fits f32, else f64.
  Tensor values;
  /// i64, if RounderOptions asked for them.
  std::optional<Tensor> codes;
  /// All zero without counters.
  SiteCounts counts;
};

/// Rounds to one format with the kernels that models get.
class Rounder {
public:
  /// Values are rounded once, from `input`: a float or a signed integer type.
  static llvm::Expected<Rounder> compile(const Format &format, DType input,
                                         const RounderOptions &options = {});

  /// Takes any shape, and any type whose values the input type holds. Several
  /// threads may call this at once. A destination is a vector.
  llvm::Expected<RoundedValues> round(const Tensor &values,
                                      const RunOptions &options = {}) const;

  /// It takes a vector, and gives the values and then the codes.
  const Program &getProgram() const { return program; }

private:
  explicit Rounder(Program program) : program(std::move(program)) {}

  Program program;
};

/// The f64 value of each of `format`'s codes, from a compiled kernel.
llvm::Expected<Tensor> decodeCodes(const Format &format,
                                   llvm::ArrayRef<uint64_t> codes,
                                   const CompileOptions &options = {});

} // namespace mlir::fmt

#endif // FMT_MLIR_DRIVER_ROUNDER_H
