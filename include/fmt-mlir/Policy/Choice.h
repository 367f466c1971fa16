//===- Choice.h - What a call may choose ------------------------*- C++ -*-===//
//
// A model that offers choices has a last argument with an i32 for each of its
// choice points. So one compilation serves many policies.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_POLICY_CHOICE_H
#define FMT_MLIR_POLICY_CHOICE_H

#include "fmt-mlir/Policy/Policy.h"

namespace mlir::fmt {

/// The choice that rounds nothing. The others count from 1.
inline constexpr unsigned kNoRounding = 0;

struct Offer {
  /// The formats for each input of the ops that get the policy's first rule,
  /// which must have only `inputs`. Without any, each op may be kept, or follow
  /// its own rule, which is choice 1.
  std::vector<AnyFormat> formats;
};

/// The ops of one location or, among formats, one input of one op.
struct ChoicePoint {
  OpInfo op;
  /// `file:line:column`, or empty.
  std::string location;

  // The rest is for a choice among formats.
  uint64_t input = 0, numInputs = 0;
  /// Unless the shape is dynamic: its elements, and their size in each format.
  std::optional<uint64_t> elements = {};
  std::vector<uint64_t> bits = {};
};

llvm::json::Value toJSON(const ChoicePoint &point);
bool fromJSON(const llvm::json::Value &value, ChoicePoint &point,
              llvm::json::Path path);

/// The size of a tensor in `format`, with its scales. Blocks run along a
/// dimension of `length`.
uint64_t countBits(const AnyFormat &format, uint64_t elements, uint64_t length);

} // namespace mlir::fmt

#endif // FMT_MLIR_POLICY_CHOICE_H
