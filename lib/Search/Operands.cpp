//===- Operands.cpp - The operands that tuning gives formats --------------===//

#include "Operands.h"
#include "Groups.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace mlir::fmt;
using namespace llvm;

Operands::Operands(ArrayRef<ChoicePoint> points) {
  std::map<std::tuple<StringRef, StringRef, unsigned>, size_t> indices;
  std::vector<size_t> opOf;
  for (const ChoicePoint &point : points) {
    const OpInfo &info = point.op;
    auto [found, isNew] = indices.try_emplace(
        {info.names.front(), sys::path::filename(info.file), info.line},
        ops.size());
    if (isNew)
      ops.emplace_back(&info).inputs.resize(point.numInputs);
    // No list of formats fits ops with different numbers of inputs.
    Op &op = ops[opOf.emplace_back(found->second)];
    if (op.inputs.size() != point.numInputs)
      op.inputs.resize(1);
  }

  for (auto [index, point] : enumerate(points)) {
    Op &op = ops[opOf[index]];
    std::optional<size_t> &input = op.inputs[point.input % op.inputs.size()];
    if (!input) {
      input = operands.size();
      operands.emplace_back().bits.resize(point.bits.size());
    }
    Operand &operand = operands[*input];
    operand.points.push_back(index);
    operand.elements += point.elements.value();
    for (auto [sum, bits] : zip_equal(operand.bits, point.bits))
      sum += bits;
  }
}

std::vector<Rule> Operands::getRules(ArrayRef<uint8_t> choices,
                                     ArrayRef<AnyFormat> formats,
                                     const Match &selection) const {
  using Inputs = SmallVector<uint8_t, 2>;
  auto getInputs = [&](const Op &op) {
    return map_to_vector<2>(op.inputs, [&](std::optional<size_t> operand) {
      return operand ? choices[*operand] : uint8_t{kNoRounding};
    });
  };
  auto makeRule = [&](const Inputs &inputs) {
    Rule rule;
    rule.match = selection;
    for (uint8_t choice : inputs) {
      rule.inputSlots.emplace_back();
      if (choice == kNoRounding)
        continue;
      rule.inputSlots.back() = rule.inputs.size();
      rule.inputs.push_back(formats[choice - 1]);
    }
    if (rule.inputs.size() == inputs.size())
      rule.inputSlots.clear();
    return rule;
  };
  std::map<StringRef, std::set<Inputs>> byName;
  for (const Op &op : ops)
    byName[op.info->names.front()].insert(getInputs(op));
  if (all_equal(map_range(ops, getInputs)))
    return {makeRule(getInputs(ops.front()))};

  // Ops share a rule if their names are enough, and else if they share a name.
  // An op with less to be matched by must come after those with more.
  std::map<std::tuple<int, StringRef, Inputs>, Rule> rules;
  for (const Op &op : ops) {
    StringRef name = op.info->names.front();
    bool needsLine = op.info->line && (name.empty() || byName[name].size() > 1);
    auto [found, isNew] = rules.try_emplace(
        {2 * name.empty() + !needsLine, needsLine ? name : "", getInputs(op)},
        makeRule(getInputs(op)));
    Match &match = found->second.match;
    if (isNew && !name.empty()) {
      match.name.clear();
      match.otherNames.clear();
    }
    if (isNew && needsLine)
      match.lines.clear();
    if (!name.empty())
      addName(match, name);
    if (needsLine)
      match.lines.push_back(
          {escapeGlob(sys::path::filename(op.info->file)), op.info->line});
  }
  auto ordered = make_second_range(rules);
  return {ordered.begin(), ordered.end()};
}
