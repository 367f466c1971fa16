//===- Format.h - A float format with its provenance ------------*- C++ -*-===//

#ifndef FMT_MLIR_FORMAT_FORMAT_H
#define FMT_MLIR_FORMAT_FORMAT_H

#include "fmt-mlir/Format/FloatSpec.h"
#include "llvm/Support/JSON.h"
#include <map>
#include <string>

namespace mlir::fmt {

enum class Provenance : uint8_t {
  Unstated,
  Documented,
  Measured,
  Inferred,
  Assumed,
  Simulated
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Provenance);

/// Where the value of a parameter came from.
struct Origin {
  Provenance provenance = Provenance::Unstated;
  std::string source;

  bool operator==(const Origin &) const = default;

  /// That of a value that replaces a known format's own.
  static Origin getOverridden() { return {Provenance::Assumed, "overridden"}; }
};

/// The fields of FloatSpec, as users name them.
enum class Parameter : uint8_t {
  Exponent,
  Mantissa,
  Bias,
  Signed,
  Subnormals,
  Specials,
  Rounding,
  RandomBits,
  Overflow,
  Encoding,
  Table
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Parameter);

/// Those that a format with this spec has.
llvm::SmallVector<Parameter> getParameters(const FloatSpec &spec);

/// Two tensor files: values sent to a device, and what it rounded them to.
struct Evidence {
  std::string probe;
  std::string observed;

  bool operator==(const Evidence &) const = default;
};

struct Format {
  std::string name;
  FloatSpec spec;
  /// A parameter that is missing here is unstated.
  std::map<Parameter, Origin> origins;
  std::string notes;
  std::optional<Evidence> evidence;

  bool operator==(const Format &) const = default;

  Origin getOrigin(Parameter parameter) const;

  /// Sets a parameter from its text, as `:parameter=value` does: it becomes
  /// `assumed` and a part of the name. Verify the spec after the last one.
  llvm::Error override(Parameter parameter, llvm::StringRef value);
};

/// Every enumerator of `T`, in order.
template <KeywordEnum T>
llvm::SmallVector<T> getEnumerators() {
  llvm::SmallVector<T> all;
  for (size_t index = 0; index < getKeywords(T{}).size(); ++index)
    all.push_back(static_cast<T>(index));
  return all;
}

/// The error for a `what` that is none of `choices`, with the nearest of them.
llvm::Error makeUnknownError(llvm::StringRef what, llvm::StringRef text,
                             llvm::ArrayRef<llvm::StringRef> choices);

/// As fromKeyword, but the failure is an error for the user about a `what`.
template <KeywordEnum T>
llvm::Expected<T> parseKeyword(llvm::StringRef what, llvm::StringRef text) {
  if (std::optional<T> value = fromKeyword<T>(text))
    return *value;
  return makeUnknownError(
      what, text, llvm::to_vector_of<llvm::StringRef>(getKeywords(T{})));
}

/// A parameter's value as JSON (a number, a boolean, a keyword or a list) and
/// as text.
llvm::json::Value getParameterJSON(const FloatSpec &spec, Parameter parameter);
std::string getParameter(const FloatSpec &spec, Parameter parameter);

/// Sets a parameter from its text. Verify the spec after the last one.
llvm::Error setParameter(FloatSpec &spec, Parameter parameter,
                         llvm::StringRef value);

/// The short form of a spec, with an override for each parameter that is not at
/// its default.
std::string getShortForm(const FloatSpec &spec);

/// The built-in for one of LLVM's float types, named as MLIR names the type.
std::optional<Format> getBuiltinFormat(const llvm::fltSemantics &semantics);

/// The LLVM float type with this name, which may be NumPy's or PyTorch's.
const llvm::fltSemantics *getBuiltinSemantics(llvm::StringRef name);

/// The names of MLIR's float types up to f64.
llvm::SmallVector<llvm::StringRef> getBuiltinTypeNames();

/// Reads a format as users name it: a built-in, a short form such as `e6m9b31`
/// or a YAML or JSON file, each with optional `:parameter=value` overrides.
/// A relative path starts at `directory`.
llvm::Expected<Format> parseFormat(llvm::StringRef text,
                                   llvm::StringRef directory = "");

/// Reads the contents of a format file. Errors call it `fileName`.
llvm::Expected<Format> parseFormatDocument(llvm::StringRef contents,
                                           llvm::StringRef fileName);

/// A parameter as a format or policy file has it.
llvm::json::Value annotate(llvm::json::Value value, const Origin &origin);

/// The mapping of a format file, which parseFormatDocument reads back whole.
llvm::json::Value toJSON(const Format &format);

/// `{value, provenance, source}` for each parameter, as reports show them.
llvm::json::Object getParametersJSON(const Format &format);

/// `max`, `min_normal`, `min_subnormal` (or null), `eps` and `underflow_cliff`.
llvm::json::Object getLimitsJSON(const FloatSpec &spec);

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_FORMAT_H
