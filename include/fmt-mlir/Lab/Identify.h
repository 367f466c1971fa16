//===- Identify.h - Finding the formats that fit some data ------*- C++ -*-===//
//
// The search tries many thousands of formats, too many to compile, so it rounds
// with the reference. The kernels then grade what it finds.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LAB_IDENTIFY_H
#define FMT_MLIR_LAB_IDENTIFY_H

#include "fmt-mlir/Validation/Validate.h"

namespace mlir::fmt::lab {

/// At most 65,536 values, which show the boundaries and ties of any format in
/// f32's range.
std::vector<float> getProbe();

/// The parameters that a search takes as given.
struct Known {
  FloatSpec spec;
  llvm::SmallVector<Parameter> parameters;

  /// Reads a short form whose bias is optional, with any overrides.
  static llvm::Expected<Known> parse(llvm::StringRef text);

  bool has(Parameter parameter) const {
    return llvm::is_contained(parameters, parameter);
  }
};

struct Identification {
  /// The plainest format that fits, or else the nearest.
  FloatSpec spec;
  /// Formats that fit. Together they have each value that a parameter can have.
  std::vector<FloatSpec> fits;
  /// The positions of the data that `spec` does not explain.
  std::vector<size_t> contradictions;
};

/// The data must not be empty. Rounding is stochastic only if some input came
/// back in two ways.
llvm::Expected<Identification> identify(const Recording &recording,
                                        const Known &known = {});

struct CodePair {
  double value;
  uint64_t code;
  /// How far the code's exact value may be from a `value` of few digits.
  double tolerance = 0;
};

/// `known` must have both widths.
llvm::Expected<Identification> identify(llvm::ArrayRef<CodePair> pairs,
                                        const Known &known);

} // namespace mlir::fmt::lab

#endif // FMT_MLIR_LAB_IDENTIFY_H
