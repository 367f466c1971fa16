//===- Marks.cpp - Verifying the dialect's marks --------------------------===//

#include "fmt-mlir/Dialect/Marks.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Where a mark may stand. Upstream's conversions copy marks to the ops that
/// they create, so one that outlasts fmt-lower must be allowed on any op.
enum class Place : uint8_t { Module, Port, Op, FmtOp, FmtOpOrPort, Read };

struct MarkRule {
  StringLiteral name;
  Place place;
  /// Completes "expected ...".
  StringLiteral expected;
  bool (*accepts)(Attribute value, Operation *op);
};
} // namespace

template <typename Element>
static bool isArrayOf(ArrayAttr array, Operation *) {
  return llvm::all_of(array, llvm::IsaPred<Element>);
}

static bool namesAddedArguments(ArrayAttr names, Operation *op) {
  return isArrayOf<StringAttr>(names, op) &&
         llvm::all_of(names.getAsValueRange<StringAttr>(), [](StringRef name) {
           return llvm::is_contained(
               {kSeedArgument, kCallNumberArgument, kBiasShiftArgument}, name);
         });
}

static bool namesOperandRole(StringAttr name, Operation *) {
  return llvm::is_contained({"weight", "activation", "gradient"},
                            name.getValue());
}

static bool isFloatType(TypeAttr type, Operation *) {
  return isSupportedFloat(type.getValue());
}

static bool hasFlagForEachOperand(DenseBoolArrayAttr flags, Operation *op) {
  return flags.size() == op->getNumOperands();
}

static bool hasFormatForEachOperand(ArrayAttr formats, Operation *op) {
  return formats.size() == op->getNumOperands() &&
         llvm::all_of(formats, llvm::IsaPred<FormatAttr, UnitAttr>);
}

static bool isAny(Attribute, Operation *) { return true; }

/// A value has the type that ODS declares, and passes `Test`.
template <typename M, auto Test = isAny>
static constexpr MarkRule makeRule(Place place,
                                   StringLiteral expected = "no value") {
  return {M::kName, place, expected, [](Attribute value, Operation *op) {
            auto typed = dyn_cast<typename M::ValueType>(value);
            return typed && Test(typed, op);
          }};
}

static constexpr MarkRule kRules[] = {
    makeRule<mark::Entry>(Place::Module, "a string"),
    makeRule<mark::WideLiterals>(Place::Module),
    makeRule<mark::Sites, isArrayOf<DictionaryAttr>>(
        Place::Module, "an array of dictionaries"),
    makeRule<mark::Formats>(Place::Module, "a dictionary"),
    makeRule<mark::Watches, isArrayOf<DictionaryAttr>>(
        Place::Module, "an array of dictionaries"),
    makeRule<mark::Choices, isArrayOf<StringAttr>>(Place::Module,
                                                   "an array of strings"),
    makeRule<mark::Histories, isArrayOf<StringAttr>>(Place::Module,
                                                     "an array of strings"),
    makeRule<mark::AddedArguments, namesAddedArguments>(
        Place::Module, "an array of 'seed', 'call_number' and 'bias_shift'"),
    makeRule<mark::AddedResults, isArrayOf<StringAttr>>(Place::Module,
                                                        "an array of strings"),
    makeRule<mark::Cpu>(Place::Module, "a #fmt.cpu_target"),
    makeRule<mark::ArenaBytes>(Place::Module, "an integer"),
    makeRule<mark::Failures, isArrayOf<StringAttr>>(Place::Module,
                                                    "an array of strings"),
    makeRule<mark::Unsigned>(Place::Port),
    makeRule<mark::Frozen>(Place::Port),
    makeRule<mark::Name>(Place::Port, "a string"),
    makeRule<mark::Alias>(Place::Port, "a string"),
    makeRule<mark::OperandRole, namesOperandRole>(
        Place::Port, "'weight', 'activation' or 'gradient'"),
    makeRule<mark::Proxy, isFloatType>(Place::Port,
                                       "a float type of at most 64 bits"),
    makeRule<mark::Arrives, isFloatType>(Place::Port,
                                         "a float type of at most 64 bits"),
    makeRule<mark::UnsignedOperands, hasFlagForEachOperand>(
        Place::Op, "an array<i1> with a flag for each operand"),
    makeRule<mark::Reduction>(Place::Op),
    makeRule<mark::Move>(Place::Op),
    makeRule<mark::Scan>(Place::Op, "an integer"),
    makeRule<mark::Function>(Place::Op),
    makeRule<mark::Saturates>(Place::Op),
    makeRule<mark::Emulated>(Place::Op),
    makeRule<mark::Exact>(Place::FmtOp),
    makeRule<mark::Uncounted>(Place::FmtOpOrPort),
    makeRule<mark::OperandFormats, hasFormatForEachOperand>(
        Place::FmtOp, "a format or unit for each operand"),
    makeRule<mark::Accumulator, isArrayOf<ArrayAttr>>(Place::Op,
                                                      "an array of arrays"),
    makeRule<mark::Narrow>(Place::Op),
    makeRule<mark::InBounds>(Place::Op),
    makeRule<mark::AnyNaN>(Place::Op),
    makeRule<mark::Bits>(Place::Port),
    makeRule<mark::Promise>(Place::Op, "a #fmt.format"),
    makeRule<mark::Target>(Place::Op, "a #fmt.format"),
    makeRule<mark::Role>(Place::Op, "a string"),
    makeRule<mark::Codes>(Place::Op, "a #fmt.format"),
    makeRule<mark::Bypassed>(Place::Op),
    makeRule<mark::Choice>(Place::Op, "an integer"),
    makeRule<mark::Prepared>(Place::FmtOp),
    makeRule<mark::Once>(Place::Read),
    makeRule<mark::InTile>(Place::Op),
    makeRule<mark::Schedule>(Place::Op, "a string"),
};

/// Says where the marks of `place` belong, unless that is here.
static StringRef findMisplacement(Place place, Operation *op, bool isOnPort) {
  auto unless = [](bool fits, StringRef where) { return fits ? "" : where; };
  switch (place) {
  case Place::Module:
    return unless(isa<ModuleOp>(op), "a module");
  case Place::Port:
    return unless(isOnPort, "a function's argument or result");
  case Place::Op:
    return unless(!isOnPort && !isa<ModuleOp>(op), "an op inside the module");
  case Place::FmtOp:
    return unless(isa_and_present<FmtDialect>(op->getDialect()),
                  "an op of the fmt dialect");
  case Place::FmtOpOrPort:
    return isOnPort ? "" : findMisplacement(Place::FmtOp, op, isOnPort);
  case Place::Read:
    return unless(isa<tensor::ExtractOp>(op), "a tensor.extract");
  }
  llvm_unreachable("unknown place");
}

static LogicalResult verifyMark(Operation *op, NamedAttribute attribute,
                                bool isOnPort) {
  StringRef name = attribute.getName();
  auto error = [&] { return emitError(op->getLoc()) << "'" << name << "' "; };
  const MarkRule *rule = llvm::find_if(
      kRules, [&](const MarkRule &each) { return each.name == name; });
  if (rule == std::end(kRules))
    return error() << "is no mark of the fmt dialect; correct or remove it";
  if (StringRef place = findMisplacement(rule->place, op, isOnPort);
      !place.empty())
    return error() << "belongs on " << place;
  if (!rule->accepts(attribute.getValue(), op))
    return error() << "takes " << rule->expected << ", but got "
                   << attribute.getValue();
  return success();
}

LogicalResult FmtDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  return verifyMark(op, attribute, /*isOnPort=*/false);
}

LogicalResult FmtDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                   unsigned,
                                                   NamedAttribute attribute) {
  return verifyMark(op, attribute, /*isOnPort=*/true);
}

LogicalResult
FmtDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned,
                                        NamedAttribute attribute) {
  return verifyMark(op, attribute, /*isOnPort=*/true);
}
