//===- Marks.h - Typed access to the dialect's marks ------------*- C++ -*-===//
//
// FmtDialect.td declares the marks, and says what each one means.
//
//   if (!mark::Emulated::isOn(op))
//     mark::Target::set(op, format);
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_MARKS_H
#define FMT_MLIR_DIALECT_MARKS_H

#include "fmt-mlir/Dialect/FmtTypes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fmt {

/// One mark. `Helper` is what ODS generates from its declaration.
template <typename Helper>
struct Mark {
  using ValueType = decltype(std::declval<Helper>().getAttr(nullptr));
  static constexpr StringLiteral kName = Helper::getNameStr();

  /// Each getter gives null where the mark is absent.
  static ValueType get(Operation *op) {
    return dyn_cast_if_present<ValueType>(op->getDiscardableAttr(kName));
  }
  static ValueType get(DictionaryAttr attributes) {
    return attributes ? attributes.getAs<ValueType>(kName) : nullptr;
  }
  static ValueType getOnArgument(func::FuncOp function, unsigned index) {
    return get(function.getArgAttrDict(index));
  }
  static ValueType getOnResult(func::FuncOp function, unsigned index) {
    return get(function.getResultAttrDict(index));
  }
  static bool isOn(Operation *op) { return get(op) != nullptr; }

  static void set(Operation *op, ValueType value) {
    op->setDiscardableAttr(kName, value);
  }
  static void set(Operation *op)
    requires std::same_as<ValueType, UnitAttr>
  {
    set(op, UnitAttr::get(op->getContext()));
  }
  static void setOnArgument(func::FuncOp function, unsigned index,
                            ValueType value) {
    function.setArgAttr(index, kName, value);
  }
  static void setOnResult(func::FuncOp function, unsigned index,
                          ValueType value) {
    function.setResultAttr(index, kName, value);
  }
  static void remove(Operation *op) { op->removeDiscardableAttr(kName); }
};

namespace mark {
using Accumulator = Mark<FmtDialect::AccumulatorAttrHelper>;
using AddedArguments = Mark<FmtDialect::AddedArgumentsAttrHelper>;
using AddedResults = Mark<FmtDialect::AddedResultsAttrHelper>;
using Alias = Mark<FmtDialect::AliasAttrHelper>;
using AnyNaN = Mark<FmtDialect::AnyNanAttrHelper>;
using ArenaBytes = Mark<FmtDialect::ArenaBytesAttrHelper>;
using Arrives = Mark<FmtDialect::ArrivesAttrHelper>;
using Bits = Mark<FmtDialect::BitsAttrHelper>;
using Bypassed = Mark<FmtDialect::BypassedAttrHelper>;
using Choice = Mark<FmtDialect::ChoiceAttrHelper>;
using Choices = Mark<FmtDialect::ChoicesAttrHelper>;
using Codes = Mark<FmtDialect::CodesAttrHelper>;
using Cpu = Mark<FmtDialect::CpuAttrHelper>;
using Emulated = Mark<FmtDialect::EmulatedAttrHelper>;
using Entry = Mark<FmtDialect::EntryAttrHelper>;
using Exact = Mark<FmtDialect::ExactAttrHelper>;
using Failures = Mark<FmtDialect::FailuresAttrHelper>;
using Formats = Mark<FmtDialect::FormatsAttrHelper>;
using Frozen = Mark<FmtDialect::FrozenAttrHelper>;
using Function = Mark<FmtDialect::FunctionAttrHelper>;
using Histories = Mark<FmtDialect::HistoriesAttrHelper>;
using InBounds = Mark<FmtDialect::InBoundsAttrHelper>;
using InTile = Mark<FmtDialect::InTileAttrHelper>;
using Move = Mark<FmtDialect::MoveAttrHelper>;
using Name = Mark<FmtDialect::NameAttrHelper>;
using Narrow = Mark<FmtDialect::NarrowAttrHelper>;
using Once = Mark<FmtDialect::OnceAttrHelper>;
using OperandFormats = Mark<FmtDialect::OperandFormatsAttrHelper>;
using OperandRole = Mark<FmtDialect::OperandRoleAttrHelper>;
using Prepared = Mark<FmtDialect::PreparedAttrHelper>;
using Promise = Mark<FmtDialect::PromiseAttrHelper>;
using Proxy = Mark<FmtDialect::ProxyAttrHelper>;
using Reduction = Mark<FmtDialect::ReductionAttrHelper>;
using Role = Mark<FmtDialect::RoleAttrHelper>;
using Saturates = Mark<FmtDialect::SaturatesAttrHelper>;
using Scan = Mark<FmtDialect::ScanAttrHelper>;
using Schedule = Mark<FmtDialect::ScheduleAttrHelper>;
using Sites = Mark<FmtDialect::SitesAttrHelper>;
using Target = Mark<FmtDialect::TargetAttrHelper>;
using Uncounted = Mark<FmtDialect::UncountedAttrHelper>;
using Unsigned = Mark<FmtDialect::UnsignedAttrHelper>;
using UnsignedOperands = Mark<FmtDialect::UnsignedOperandsAttrHelper>;
using Watches = Mark<FmtDialect::WatchesAttrHelper>;
using WideLiterals = Mark<FmtDialect::WideLiteralsAttrHelper>;
} // namespace mark

/// What `fmt.added_arguments` can name.
inline constexpr StringLiteral kSeedArgument = "seed",
                               kCallNumberArgument = "call_number",
                               kBiasShiftArgument = "bias_shift";

// The names that release 0.1 gave to programs.
inline constexpr auto kAccumulatorAttrName = mark::Accumulator::kName;
inline constexpr auto kAddedArgumentsAttrName = mark::AddedArguments::kName;
inline constexpr auto kAddedResultsAttrName = mark::AddedResults::kName;
inline constexpr auto kEntryAttrName = mark::Entry::kName;
inline constexpr auto kExactAttrName = mark::Exact::kName;
inline constexpr auto kFormatsAttrName = mark::Formats::kName;
inline constexpr auto kFunctionAttrName = mark::Function::kName;
inline constexpr auto kInBoundsAttrName = mark::InBounds::kName;
inline constexpr auto kMoveAttrName = mark::Move::kName;
inline constexpr auto kOperandFormatsAttrName = mark::OperandFormats::kName;
inline constexpr auto kProxyAttrName = mark::Proxy::kName;
inline constexpr auto kReductionAttrName = mark::Reduction::kName;
inline constexpr auto kSaturatesAttrName = mark::Saturates::kName;
inline constexpr auto kSitesAttrName = mark::Sites::kName;
inline constexpr auto kUnsignedAttrName = mark::Unsigned::kName;

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_MARKS_H
