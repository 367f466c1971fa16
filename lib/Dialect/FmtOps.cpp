//===- FmtOps.cpp - The fmt dialect and its ops ---------------------------===//

#include "fmt-mlir/Dialect/FmtOps.h"

#include "fmt-mlir/Format/Layout.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fmt;

#include "fmt-mlir/Dialect/FmtDialect.cpp.inc"
#include "fmt-mlir/Dialect/FmtInterfaces.cpp.inc"

//===----------------------------------------------------------------------===//
// Dialect
//===----------------------------------------------------------------------===//

namespace {
/// Prints each format once, at the top of the file.
struct FormatAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    auto format = dyn_cast<FormatAttr>(attr);
    if (!format)
      return AliasResult::NoAlias;
    // The printer puts a number after a repeated alias, and so an underscore
    // after one that ends in a digit.
    for (char c : format.getName())
      os << (llvm::isAlnum(c) ? c : '_');
    os << "_format";
    return AliasResult::FinalAlias;
  }
};

struct FmtInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

struct CountersResource : SideEffects::Resource::Base<CountersResource> {
  StringRef getName() final { return "fmt.counters"; }
};
} // namespace

void FmtDialect::initialize() {
  registerAttributes();
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "fmt-mlir/Dialect/FmtOps.cpp.inc"
      >();
  registerKernelOps();
  addInterfaces<FormatAliases, FmtInliner>();
}

/// Counting is an effect, and so is drawing random bits: two stochastic
/// roundings of one value are not one. A rounding with a purpose is about to
/// become a site, so it is kept in the same way.
static void
getRoundingEffects(RoundingOpInterface op,
                   SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  bool drawsBits = op.getFormat().getSpec().isStochastic() && !isa<RoundOp>(op);
  if (op.getSite() || op.getPurposeAttr() || drawsBits)
    effects.emplace_back(MemoryEffects::Write::get(), CountersResource::get());
}

std::optional<uint64_t> fmt::getSiteOf(Operation *op) {
  if (auto tally = dyn_cast<TallyOp>(op))
    return tally.getSite();
  auto rounding = dyn_cast<RoundingOpInterface>(op);
  return rounding ? rounding.getSite() : std::nullopt;
}

#define GET_OP_CLASSES
#include "fmt-mlir/Dialect/FmtOps.cpp.inc"

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

void QuantizeOp::build(OpBuilder &builder, OperationState &state, Value input,
                       FormatAttr format, PurposeAttr purpose) {
  build(builder, state,
        withElementType(input.getType(), FmtFloatType::get(format)), input,
        /*is_unsigned=*/false, purpose, /*site=*/nullptr);
}

LogicalResult QuantizeOp::verify() {
  if (getIsUnsigned() && !getElementTypeOrSelf(getInput()).isInteger())
    return emitOpError("is 'unsigned', which needs an integer input, but got ")
           << getInput().getType() << " (constraint D1)";
  return success();
}

OpFoldResult QuantizeOp::fold(FoldAdaptor) {
  if (getSite() || getPurposeAttr())
    return {};
  // A value of this very type, perhaps widened since, is unchanged. The one
  // exception is an infinity, which a saturating format can get from its code.
  FloatSpec spec = getFormat().getSpec();
  if (spec.hasInfinity() && spec.overflow == Overflow::Saturate)
    return {};
  // So is a subnormal's code, in a format that flushes.
  if (spec.subnormals == Subnormals::FlushBefore ||
      spec.subnormals == Subnormals::FlushAfter)
    return {};
  Value source = getInput();
  if (auto widened = source.getDefiningOp<DequantizeOp>())
    source = widened.getInput();
  return source.getType() == getType() ? source : Value();
}

LogicalResult DequantizeOp::verify() {
  FormatAttr format = getFormatOf(getInput().getType());
  auto element = cast<FloatType>(getElementTypeOrSelf(getType()));
  FloatSpec spec = format.getSpec();
  std::optional<FloatSpec> target = FloatSpec::get(element.getFloatSemantics());
  if (target && spec.fitsIn(element.getFloatSemantics()) &&
      (target->hasInfinity() || !spec.hasInfinity()) &&
      (target->hasNaN() || !spec.hasNaN()) &&
      (target->hasNegativeZero() || !spec.hasNegativeZero()))
    return success();
  return emitOpError("must be exact, but ")
         << element << " does not hold every value of '" << format.getName()
         << "'; dequantize to " << format.getCarrierType()
         << " instead (constraint D2)";
}

LogicalResult BitcastOp::verify() {
  Type rounded = getInput().getType(), codes = getType();
  if (!getFormatOf(rounded))
    std::swap(rounded, codes);
  FormatAttr format = getFormatOf(rounded);
  if (!format || getFormatOf(codes))
    return emitOpError("expected one !fmt.float and one integer, but got ")
           << getInput().getType() << " and " << getType()
           << " (constraint D3)";
  unsigned needed = format.getSpec().getWidth();
  Type integer = getElementTypeOrSelf(codes);
  if (integer.getIntOrFloatBitWidth() < needed)
    return emitOpError("needs at least ")
           << needed << " bits for the codes of '" << format.getName()
           << "', but got " << integer << " (constraint D3)";
  return success();
}

OpFoldResult BitcastOp::fold(FoldAdaptor) {
  // The other direction does not cancel: it makes NaN codes canonical.
  auto encode = getInput().getDefiningOp<BitcastOp>();
  if (encode && getFormatOf(getType()) &&
      encode.getInput().getType() == getType())
    return encode.getInput();
  return {};
}

LogicalResult EdgeOp::verify() {
  Type input = getInput().getType();
  if ((getFormatOf(input) || getFormatOf(getType())) &&
      (input != getType() || getStored()))
    return emitOpError("cannot convert a !fmt.float; use fmt.quantize or "
                       "fmt.dequantize (constraint D5)");
  return success();
}

LogicalResult RoundOp::verify() {
  Type carrier = getFormat().getCarrierType();
  if (getElementTypeOrSelf(getType()) != carrier)
    return emitOpError("expected a result of the format's carrier type ")
           << carrier << ", but got " << getType() << " (constraint D4)";
  FloatSpec spec = getFormat().getSpec();
  if (getVaries() && (getWords().empty() || !fmt::getLayout(spec)))
    return emitOpError("varies, so it needs a layout, and a format that has "
                       "one (constraint D6)");
  if (getWords().size() - getVaries() != spec.isStochastic())
    return emitOpError("expected 'random' bits if, and only if, the format is "
                       "stochastic (constraint D4)");
  return success();
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getCalleeAttr());
  if (!callee || !callee.getBody().hasOneBlock())
    return emitOpError("expected a func.func with one block, but there is none "
                       "named ")
           << getCalleeAttr();
  if (callee.getFunctionType() !=
      FunctionType::get(getContext(), getOperandTypes(), getType()))
    return emitOpError("does not fit the type of its callee, ")
           << callee.getFunctionType();
  return success();
}
