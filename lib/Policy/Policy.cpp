//===- Policy.cpp - Which op of a model gets which format -----------------===//

#include "fmt-mlir/Policy/Policy.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include <functional>

using namespace llvm;

namespace mlir::fmt {

ArrayRef<StringLiteral> getKeywords(OpClass) {
  static constexpr StringLiteral keywords[] = {
      "argument",    "constant", "contraction", "reduction",
      "elementwise", "return",   "linear"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Boundary) {
  static constexpr StringLiteral keywords[] = {"values", "bits"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(OperandRole) {
  static constexpr StringLiteral keywords[] = {"weight", "activation",
                                               "gradient"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(LinearProduct) {
  static constexpr StringLiteral keywords[] = {"forward", "input_gradient",
                                               "weight_gradient"};
  return keywords;
}

ArrayRef<StringLiteral> getKeywords(Granularity) {
  static constexpr StringLiteral keywords[] = {"op", "primitive"};
  return keywords;
}

OpInfo OpInfo::get(OpClass opClass, StringRef name, StringRef file) {
  bool isPort = opClass == OpClass::Argument || opClass == OpClass::Return;
  Scope scope = isPort ? Scope::ofTensor(name) : Scope::ofOp(name);
  OpInfo info;
  info.opClass = opClass;
  info.names = {name.str()};
  info.file = file;
  info.modules = {std::move(scope.module)};
  info.pass = scope.pass;
  return info;
}

static constexpr StringLiteral kWildcards = "*?[\\";

std::string escapeGlob(StringRef text) {
  std::string glob;
  for (char c : text) {
    if (kWildcards.contains(c))
      glob += '\\';
    glob += c;
  }
  return glob;
}

/// A malformed glob matches nothing; a policy file cannot hold one.
static bool matchesGlob(StringRef glob, StringRef text) {
  if (glob.empty())
    return true;
  if (glob.find_first_of(kWildcards) == StringRef::npos)
    return glob == text;
  std::optional<GlobPattern> pattern =
      expectedToOptional(GlobPattern::create(glob));
  return pattern && pattern->match(text);
}

static bool matchesFile(StringRef glob, StringRef path) {
  return matchesGlob(glob, path) ||
         matchesGlob(glob, sys::path::filename(path));
}

/// Whether `glob` matches `path` or a module around it. A dot and a slash are
/// alike, so one policy serves both frameworks.
static bool matchesModule(std::string glob, std::string path) {
  replace(glob, '/', '.');
  replace(path, '/', '.');
  for (StringRef outer = path; !outer.empty();
       outer = outer.contains('.') ? outer.rsplit('.').first : "")
    if (matchesGlob(glob, outer))
      return true;
  return false;
}

bool Match::matches(const OpInfo &op) const {
  auto matchesAny = [](ArrayRef<std::string> globs, ArrayRef<std::string> texts,
                       auto test) {
    return globs.empty() || any_of(globs, [&](const std::string &glob) {
             return any_of(texts, std::bind_front(test, glob));
           });
  };
  auto isAtLine = [&](const SourceLine &wanted) {
    return wanted.line == op.line && (matchesFile(wanted.file, op.file) ||
                                      matchesGlob("*/" + wanted.file, op.file));
  };
  return (ops.empty() || is_contained(ops, op.opClass) ||
          (op.product && is_contained(ops, OpClass::Linear))) &&
         (products.empty() || is_contained(products, op.product)) &&
         pass.value_or(op.pass) == op.pass &&
         (matchesAny(name, op.names, matchesGlob) ||
          (!otherNames.empty() &&
           matchesAny(otherNames, op.names, matchesGlob))) &&
         matchesFile(file, op.file) &&
         matchesAny(modules, op.modules, matchesModule) &&
         matchesAny(classes, op.classes, matchesGlob) &&
         (lines.empty() || any_of(lines, isAtLine));
}

static const AnyFormat *getSlot(const Rule &rule, size_t slot) {
  std::optional<unsigned> position =
      slot < rule.inputSlots.size() ? rule.inputSlots[slot] : std::nullopt;
  return position ? &rule.inputs[*position] : nullptr;
}

const AnyFormat *Rule::getInput(size_t index) const {
  if (!inputSlots.empty() && !inputsByRole)
    return getSlot(*this, index);
  if (inputs.size() == 1)
    return &inputs.front();
  return index < inputs.size() ? &inputs[index] : nullptr;
}

const AnyFormat *Rule::getInput(size_t index, OperandRole role) const {
  return inputsByRole ? getSlot(*this, to_underlying(role)) : getInput(index);
}

size_t Rule::getNumListedInputs() const {
  size_t listed = std::max(inputs.size(), inputSlots.size());
  return inputsByRole || listed == 1 ? 0 : listed;
}

bool Rule::reachesInside(OpClass opClass) const {
  bool isSum = opClass == OpClass::Contraction || opClass == OpClass::Reduction;
  bool isLinear = opClass == OpClass::Contraction || opClass == OpClass::Linear;
  return compute || (isLinear && match.asksForLinear()) ||
         ((isSum || opClass == OpClass::Constant) &&
          is_contained(match.ops, opClass));
}

Expected<Proxy> Proxy::get(StringRef type, Format format, Boundary boundary) {
  const fltSemantics *semantics = getBuiltinSemantics(type);
  std::optional<Format> builtin =
      semantics ? getBuiltinFormat(*semantics) : std::nullopt;
  if (!builtin)
    return makeUnknownError("proxy type", type, getBuiltinTypeNames());
  return Proxy{builtin->name, std::move(format), boundary};
}

Policy Policy::getStorageLevel(const AnyFormat &format) {
  Policy policy;
  Rule &rule = policy.rules.emplace_back();
  rule.inputs = {format};
  if (std::holds_alternative<BlockFormat>(format))
    rule.match.ops = {OpClass::Contraction};
  else
    rule.result = format;
  return policy;
}

Policy Policy::getEveryStep(const AnyFormat &format) {
  Policy policy = getStorageLevel(format);
  if (const auto *plain = std::get_if<Format>(&format)) {
    Rule &rule = policy.rules.front();
    rule.compute = *plain;
    rule.accumulate = Accumulator();
    rule.accumulate->format = *plain;
  }
  return policy;
}

const Rule *Policy::lookup(const OpInfo &op) const {
  auto found =
      find_if(rules, [&](const Rule &rule) { return rule.match.matches(op); });
  return found == rules.end() ? nullptr : &*found;
}

void Policy::addFormat(const AnyFormat &format, bool everyStep) {
  append_range(
      rules,
      (everyStep ? getEveryStep(format) : getStorageLevel(format)).rules);
}

bool Policy::usesEdges() const {
  auto isPlain = [](const AnyFormat &format) {
    return std::holds_alternative<Format>(format);
  };
  auto stopsAtEdges = [&](const Rule &rule) {
    if (none_of(rule.inputs, isPlain) &&
        !(rule.result && isPlain(*rule.result)))
      return false;
    if (rule.match.ops.empty())
      return !rule.compute && !rule.match.asksForLinear();
    return !all_of(rule.match.ops,
                   [&](OpClass each) { return rule.reachesInside(each); });
  };
  return granularity == Granularity::Op && any_of(rules, stopsAtEdges);
}

} // namespace mlir::fmt
