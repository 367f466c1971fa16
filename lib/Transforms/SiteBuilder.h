//===- SiteBuilder.h - One model op's roundings -----------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_SITEBUILDER_H
#define FMT_MLIR_LIB_TRANSFORMS_SITEBUILDER_H

#include "Sources.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Policy/Policy.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::fmt {

/// The subjects of a run's warnings so far.
using Warned = DenseSet<std::pair<const void *, const void *>>;

/// A builder that gives each rounding the location and class of a model op.
/// A `role` says which part of the rule asked for it.
class SiteBuilder : public ImplicitLocOpBuilder {
public:
  SiteBuilder(Location loc, OpClass opClass, Warned &warned)
      : ImplicitLocOpBuilder(loc, loc.getContext()), opClass(opClass),
        warned(warned) {}

  /// Gives a `!fmt.float`, or `value` itself if it is already in `format`.
  Value round(Value value, FormatAttr format, StringRef role);

  /// As `round`, or forms blocks along `dim`, which is by default the last. The
  /// result may have any float type.
  FailureOr<Value> round(Value value, const AnyFormat &format, StringRef role,
                         std::optional<int64_t> dim = std::nullopt);

  /// Gives `value` in the type `element`. A builtin type that is too narrow
  /// rounds natively; a format that is too narrow is a site.
  Value convert(Value value, Type element, StringRef role = "result");

  /// Gives the type of `format` to a `value` that needs no rounding.
  Value retype(Value value, FormatAttr format);

  /// Builds the rounding op `Op`, whatever is known about its operands.
  template <typename Op>
  Value emit(FormatAttr format, StringRef role, ValueRange operands) {
    Op op = Op::create(
        *this,
        withElementType(operands.front().getType(), FmtFloatType::get(format)),
        operands);
    op.setPurposeAttr(PurposeAttr::get(context, toKeyword(opClass), role, ""));
    return op;
  }

  FormatAttr getAttr(const Format &format) {
    return FormatAttr::get(context, format);
  }

  /// Says in which type the model stores the values that the IR holds wider.
  void setStoredType(Type type) { storedType = type; }

  /// Says that what is built counts only in a call that does not keep `point`.
  void assumeNotKept(IntegerAttr point) { notKept = point; }

  /// Whether `x`, a constant of `type`, is the largest magnitude of its type.
  bool isMask(double x, Type type) const;

  /// Gives `value`, which comes from the constants of `sources`, with the
  /// largest magnitude of `format` for each mask that would overflow in it.
  Value clampMasks(Value value, const Sources &sources, FormatAttr format);

  /// Warns if `format` destroys elements of `constant`.
  void checkConstant(arith::ConstantOp constant, FormatAttr format);

  /// Warns if the model's builtin `type` cannot hold what `format` gives.
  void checkFits(FormatAttr format, Type type);
  void checkFits(const BlockFormat &format, Type type);

  /// Says that `format` scales as it does in a first call.
  void warnOfNoHistory(const BlockFormat &format);

private:
  void warnOfNarrowType(StringAttr format, Type element);
  Value roundUncounted(Value value, FormatAttr format, StringRef marker);
  Value roundConstants(Value value, const Sources &sources, FormatAttr format,
                       StringRef role);
  Value findEarlierRounding(Value value, FormatAttr format);

  OpClass opClass;
  Warned &warned;
  Type storedType;
  IntegerAttr notKept;
};

/// The `!fmt.float` that `value` was dequantized from, or else `value`.
Value skipDequantize(Value value);

/// A copy of `constant` whose elements have the type `element`, and are what
/// `map` makes of them. It is `constant` itself if its data is not at hand.
Value mapConstant(ImplicitLocOpBuilder &builder, arith::ConstantOp constant,
                  FloatType element, function_ref<double(double)> map);

/// A number as messages show it.
std::string toText(double value);

/// `format` with another treatment of overflows.
Format withOverflow(Format format, Overflow overflow);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_SITEBUILDER_H
