//===- BlockFormat.h - Elements that share a scale --------------*- C++ -*-===//

#ifndef FMT_MLIR_FORMAT_BLOCKFORMAT_H
#define FMT_MLIR_FORMAT_BLOCKFORMAT_H

#include "fmt-mlir/Format/Format.h"
#include <variant>

namespace mlir::fmt {

/// How a block's scale follows from its largest magnitude.
enum class ScaleRule : uint8_t { Floor, Fit, Ceil, Even, Ratio };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(ScaleRule);

/// The fields of BlockFormat, as users name them.
enum class BlockParameter : uint8_t {
  Element,
  Scale,
  Block,
  ScaleRule,
  TensorScale,
  Flatten,
  SubBlock,
  Hadamard,
  HadamardFormat,
  Requantize,
  History
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(BlockParameter);

/// A named part of a block format's arithmetic.
struct Step {
  std::string formula;
  Origin origin;

  bool operator==(const Step &) const = default;
};

/// A value is element * scale, times the tensor's scale where there is one.
struct BlockFormat {
  /// The `block` of a format with one scale for the whole tensor.
  static constexpr unsigned kWholeTensor = 0;
  /// That of one whose blocks span their dimension.
  static constexpr unsigned kWholeRow = ~0U;

  std::string name;
  Format element;
  Format scale;
  /// The number of elements that share a scale, or one of the constants.
  unsigned block = kWholeTensor;
  ScaleRule scaleRule = ScaleRule::Floor;
  /// The format of a second scale above the blocks' own. It holds the tensor's
  /// largest magnitude / (the scale's maximum * the element's maximum).
  std::optional<Format> tensorScale;
  /// A parameter that is missing here is unstated.
  std::map<BlockParameter, Origin> origins;
  std::string notes;

  /// How many neighbouring rows share each block, which is then a tile.
  unsigned rows = 1;
  /// Whether a block goes on in the next row, where its own ends.
  bool flatten = false;
  /// The number of elements that `sub_amax` covers, or 0.
  unsigned subBlock = 0;
  /// The signs of a Hadamard transform that comes first, as `+` and `-`, and
  /// the format that its inputs and results are rounded to.
  std::string hadamard = {};
  std::optional<Format> hadamardFormat = {};
  /// Whether the values were rounded before, in blocks across these.
  bool requantize = false;
  /// How many earlier calls `past_amax` covers, or 0.
  unsigned history = 0;
  /// If there are any, they take the place of `scaleRule`.
  std::map<std::string, Step> steps = {};

  bool operator==(const BlockFormat &) const = default;

  /// Refuses impossible combinations.
  llvm::Error verify() const;

  Origin getOrigin(BlockParameter parameter) const;

  /// What elements are rounded to: they saturate, whatever `element` says.
  FloatSpec getElementSpec() const {
    FloatSpec spec = element.spec;
    spec.overflow = Overflow::Saturate;
    return spec;
  }
};

/// Those that `format` has. The later ones are left out at their defaults.
llvm::SmallVector<BlockParameter> getParameters(const BlockFormat &format);

/// Adds a call's largest magnitude to a history, whose first element is
/// `past_amax`. The others are the records, with the newest first.
void recordAmax(llvm::MutableArrayRef<float> history, float amax);

using AnyFormat = std::variant<Format, BlockFormat>;

inline llvm::StringRef getName(const AnyFormat &format) {
  return std::visit([](const auto &f) { return llvm::StringRef(f.name); },
                    format);
}

/// The format itself, or a block format's element.
inline const Format &getElement(const AnyFormat &format) {
  const auto *block = std::get_if<BlockFormat>(&format);
  return block ? block->element : std::get<Format>(format);
}

/// As parseFormat and parseFormatDocument, but block formats are accepted too.
llvm::Expected<AnyFormat> parseAnyFormat(llvm::StringRef text,
                                         llvm::StringRef directory = "");
llvm::Expected<AnyFormat> parseAnyFormatDocument(llvm::StringRef contents,
                                                 llvm::StringRef fileName);

/// Applies one `:parameter=value`. In a block format, a float parameter is the
/// element's, unless `scale.` comes before it. A path in `value` starts at
/// `directory`. Verify the format after the last one.
llvm::Error applyOverride(AnyFormat &format, llvm::StringRef parameter,
                          llvm::StringRef value,
                          llvm::StringRef directory = "");

/// Refuses impossible combinations, and names the format.
llvm::Error verify(const AnyFormat &format);

/// A parameter's value. One that is a format gives its name.
llvm::json::Value getParameterJSON(const BlockFormat &format,
                                   BlockParameter parameter);

/// `{value, provenance, source}` for each parameter, as reports show them.
llvm::json::Object getParametersJSON(const BlockFormat &format);
llvm::json::Object getParametersJSON(const AnyFormat &format);

/// The mapping of a format file, which parseAnyFormatDocument reads back whole.
llvm::json::Value toJSON(const BlockFormat &format);
llvm::json::Value toJSON(const AnyFormat &format);

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_BLOCKFORMAT_H
