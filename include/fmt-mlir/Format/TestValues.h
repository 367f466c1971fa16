//===- TestValues.h - Formats and values that break rounding ----*- C++ -*-===//

#ifndef FMT_MLIR_FORMAT_TESTVALUES_H
#define FMT_MLIR_FORMAT_TESTVALUES_H

#include "fmt-mlir/Format/FloatSpec.h"
#include <random>
#include <string>
#include <vector>

namespace mlir::fmt {

struct RandomSpecOptions {
  unsigned maxExponent = 11;
  unsigned maxMantissa = 52;
  /// Whether the rounding may be one of the stochastic modes.
  bool stochastic = false;
  /// A type that must hold every value, if any.
  const llvm::fltSemantics *fitsIn = nullptr;
  /// Whether `overflow` may be `p3109`. That changes what a seed gives.
  bool p3109 = false;
};

/// A valid spec with every parameter drawn at random. A seed gives the same
/// specs on every machine.
FloatSpec getRandomSpec(std::mt19937_64 &generator,
                        const RandomSpecOptions &options = {});

struct TestValue {
  double value;
  /// What is special about the magnitude, such as `above the tie at overflow`.
  std::string label;
};

/// Values of `carrier` (IEEE single or double), in both signs: zeros, specials,
/// the limits of `spec`, powers of two, ties of both parities (also at the
/// cliff and at overflow), the carrier's neighbours of all those, and
/// `numRandom` seeded ones each of codes, ties and ordinary values.
std::vector<TestValue> getTestValues(const FloatSpec &spec,
                                     const llvm::fltSemantics &carrier,
                                     uint64_t seed = 0,
                                     unsigned numRandom = 16);

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_TESTVALUES_H
