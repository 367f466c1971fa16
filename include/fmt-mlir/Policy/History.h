//===- History.h - What delayed scaling remembers ---------------*- C++ -*-===//
//
// A program keeps no state. One that scales by earlier calls takes `past_amax`,
// and gives `amax`, each with an f32 for each history. Its caller keeps those,
// and passes each amax to recordAmax.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_POLICY_HISTORY_H
#define FMT_MLIR_POLICY_HISTORY_H

#include "llvm/Support/JSON.h"
#include <string>

namespace mlir::fmt {

inline constexpr llvm::StringLiteral kPastAmaxArgument = "past_amax",
                                     kAmaxResult = "amax";

struct HistoryInfo {
  /// The same in every program of a model.
  std::string name;
  unsigned length = 0;
  /// False if the program only repeats a rounding of the forward pass. It then
  /// needs the `past_amax` that that pass got, and its `amax` is zero.
  bool records = false;
};

inline llvm::json::Value toJSON(const HistoryInfo &info) {
  return llvm::json::Object{
      {"name", info.name}, {"length", info.length}, {"records", info.records}};
}

inline bool fromJSON(const llvm::json::Value &value, HistoryInfo &info,
                     llvm::json::Path path) {
  llvm::json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("name", info.name) &&
         mapper.map("length", info.length) &&
         mapper.map("records", info.records);
}

} // namespace mlir::fmt

#endif // FMT_MLIR_POLICY_HISTORY_H
