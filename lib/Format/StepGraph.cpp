//===- StepGraph.cpp - A block format's formulas --------------------------===//

#include "fmt-mlir/Format/StepGraph.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>
#include <limits>

using namespace llvm;
using namespace mlir::fmt;

using Op = StepGraph::Op;
using Level = StepGraph::Level;

namespace {
struct Word {
  StringLiteral name;
  Op op;
  /// That of an input, or the highest that a rounding can have.
  Level level = Level::Constant;
};
} // namespace

static constexpr Word kInputs[] = {
    {"x", Op::X, Level::Element},
    {"sub_amax", Op::SubAmax, Level::Element},
    {"amax", Op::Amax, Level::Block},
    {"finite_amax", Op::FiniteAmax, Level::Block},
    {"low", Op::Low, Level::Block},
    {"high", Op::High, Level::Block},
    {"peak", Op::Peak, Level::Block},
    {"size", Op::Size, Level::Block},
    {"tensor_amax", Op::TensorAmax, Level::Tensor},
    {"past_amax", Op::PastAmax, Level::Tensor}};

static constexpr Word kRoundings[] = {
    {"element", Op::Element, Level::Element},
    {"scale", Op::Scale, Level::Block},
    {"offset", Op::Offset, Level::Block},
    {"tensor_scale", Op::TensorScale, Level::Tensor}};

static constexpr Word kFunctions[] = {{"min", Op::Min},
                                      {"max", Op::Max},
                                      {"abs", Op::Abs},
                                      {"floor", Op::Floor},
                                      {"trunc", Op::Trunc},
                                      {"rint", Op::Rint},
                                      {"log2", Op::Log2},
                                      {"exp2", Op::Exp2},
                                      {"pow2_floor", Op::Pow2Floor},
                                      {"pow2_ceil", Op::Pow2Ceil}};

static const Word *findWord(ArrayRef<Word> words, StringRef name) {
  const Word *found =
      find_if(words, [&](const Word &word) { return word.name == name; });
  return found == words.end() ? nullptr : found;
}

static bool isNameChar(char c) { return isAlnum(c) || c == '_'; }

namespace {
/// Each function gives the position of a node. After the first error there is
/// no more text, so they all return, and what they give means nothing.
class Parser {
public:
  explicit Parser(const BlockFormat &format);

  unsigned readStep(StringRef name, StringRef formula);
  /// Reports an error in the step that is being read.
  unsigned fail(const Twine &message);
  bool isReserved(StringRef name) const {
    return findWord(kInputs, name) || constants.contains(name);
  }

  StepGraph graph;
  std::string error;

private:
  unsigned add(StepGraph::Node node);
  unsigned add(Op op, ArrayRef<unsigned> operands);
  bool accept(StringRef token);
  void expect(StringRef token);

  unsigned readFormula();
  unsigned readCondition();
  unsigned readComparison();
  unsigned readSum();
  unsigned readProduct();
  unsigned readOperand();
  unsigned readNumber();
  unsigned readCall(StringRef name);
  unsigned readName(StringRef name);

  const BlockFormat &format;
  StringMap<float> constants;
  /// Holds nothing for a step that is still being read.
  StringMap<std::optional<unsigned>> known;
  StringRef step, text;
  unsigned depth = 0;
};
} // namespace

Parser::Parser(const BlockFormat &format)
    : format(format),
      constants{
          {"inf", HUGE_VALF},
          {"f32_max", std::numeric_limits<float>::max()},
          {"element_max", static_cast<float>(format.element.spec.getMax())}} {}

unsigned Parser::fail(const Twine &message) {
  if (error.empty())
    error = ("in the step '" + step + "': " + message).str();
  text = "";
  return add({Op::Number, Level::Constant});
}

unsigned Parser::add(StepGraph::Node node) {
  auto found = find(graph.nodes, node);
  if (found != graph.nodes.end())
    return found - graph.nodes.begin();
  graph.nodes.push_back(std::move(node));
  return graph.nodes.size() - 1;
}

unsigned Parser::add(Op op, ArrayRef<unsigned> operands) {
  constexpr size_t kMaxNodes = 512;
  if (graph.nodes.size() >= kMaxNodes)
    return fail("the steps have more than " + Twine(kMaxNodes) + " operations");
  StepGraph::Node node{op, Level::Constant, {operands.begin(), operands.end()}};
  for (unsigned operand : operands)
    node.level = std::max(node.level, graph.nodes[operand].level);
  return add(node);
}

bool Parser::accept(StringRef token) {
  text = text.ltrim();
  if (isAlpha(token.front()) && text.take_while(isNameChar) != token)
    return false;
  return error.empty() && text.consume_front(token);
}

void Parser::expect(StringRef token) {
  if (!accept(token))
    fail("expected '" + token + "' at " +
         (text.empty() ? "the end" : "'" + text + "'"));
}

unsigned Parser::readFormula() {
  unsigned value = readSum();
  if (!accept("if"))
    return value;
  unsigned condition = readCondition();
  expect("else");
  return add(Op::Select, {value, condition, readFormula()});
}

unsigned Parser::readCondition() {
  std::optional<unsigned> any;
  do {
    unsigned all = readComparison();
    while (accept("and"))
      all = add(Op::And, {all, readComparison()});
    any = any ? add(Op::Or, {*any, all}) : all;
  } while (accept("or"));
  return *any;
}

unsigned Parser::readComparison() {
  unsigned lhs = readSum();
  if (accept("=="))
    return add(Op::Equal, {lhs, readSum()});
  if (accept("!="))
    return add(Op::Not, add(Op::Equal, {lhs, readSum()}));
  if (accept("<="))
    return add(Op::LessOrEqual, {lhs, readSum()});
  if (accept(">="))
    return add(Op::LessOrEqual, {readSum(), lhs});
  if (accept(">"))
    return add(Op::Less, {readSum(), lhs});
  if (accept("<"))
    return add(Op::Less, {lhs, readSum()});
  return fail("expected a comparison after 'if'");
}

unsigned Parser::readSum() {
  unsigned sum = readProduct();
  for (bool adds; (adds = accept("+")) || accept("-");)
    sum = add(adds ? Op::Add : Op::Subtract, {sum, readProduct()});
  return sum;
}

unsigned Parser::readProduct() {
  unsigned product = readOperand();
  for (bool multiplies; (multiplies = accept("*")) || accept("/");)
    product =
        add(multiplies ? Op::Multiply : Op::Divide, {product, readOperand()});
  return product;
}

unsigned Parser::readOperand() {
  constexpr unsigned kMaxDepth = 64;
  SaveAndRestore deeper(depth, depth + 1);
  if (depth > kMaxDepth)
    return fail("the formulas nest too deeply");
  if (accept("-"))
    return add(Op::Negate, readOperand());
  if (accept("(")) {
    unsigned inner = readFormula();
    expect(")");
    return inner;
  }
  StringRef name = text.take_while(isNameChar);
  if (name.empty() || isDigit(name.front()))
    return readNumber();
  text = text.drop_front(name.size());
  return accept("(") ? readCall(name) : readName(name);
}

unsigned Parser::readNumber() {
  char exponent = text.starts_with_insensitive("0x") ? 'p' : 'e';
  size_t end = 0;
  while (end < text.size() && (isAlnum(text[end]) || text[end] == '.' ||
                               (end && toLower(text[end - 1]) == exponent &&
                                is_contained("+-", text[end]))))
    ++end;
  APFloat number(APFloat::IEEEsingle());
  if (errorToBool(number
                      .convertFromString(text.take_front(end),
                                         APFloat::rmNearestTiesToEven)
                      .takeError()))
    return fail("expected a number or a name at " +
                (text.empty() ? "the end" : "'" + text + "'"));
  text = text.drop_front(end);
  return add({Op::Number, Level::Constant, {}, number.convertToFloat()});
}

static StringRef getName(const Word &word) { return word.name; }

unsigned Parser::readCall(StringRef name) {
  const Word *function = findWord(kFunctions, name);
  if (!function)
    return fail(toString(makeUnknownError(
        "function", name, map_to_vector(kFunctions, ::getName))));
  SmallVector<unsigned> operands{readFormula()};
  if (function->op == Op::Min || function->op == Op::Max) {
    expect(",");
    operands.push_back(readFormula());
  }
  expect(")");
  return add(function->op, operands);
}

unsigned Parser::readName(StringRef name) {
  if (const Word *input = findWord(kInputs, name))
    return add({input->op, input->level});
  if (constants.contains(name))
    return add({Op::Number, Level::Constant, {}, constants[name]});
  if (auto found = format.steps.find(name.str()); found != format.steps.end())
    return readStep(found->first, found->second.formula);
  auto names = to_vector_of<StringRef>(make_first_range(format.steps));
  append_range(names, map_range(kInputs, ::getName));
  return fail(toString(makeUnknownError("name", name, names)));
}

unsigned Parser::readStep(StringRef name, StringRef formula) {
  if (auto [place, isNew] = known.try_emplace(name); !isNew)
    return place->second ? *place->second
                         : fail("'" + name + "' depends on itself");
  SaveAndRestore outerStep(step, name);
  SaveAndRestore outerText(text, formula);
  if (isReserved(name))
    fail("that name is taken; choose another");
  unsigned value = readFormula();
  if (!text.trim().empty())
    fail("expected the end at '" + text.trim() + "'");
  if (const Word *rounding = findWord(kRoundings, name)) {
    if (graph.nodes[value].level > rounding->level)
      fail("it must be the same for the whole " +
           Twine(rounding->level == Level::Block ? "block" : "tensor"));
    value = add({rounding->op, rounding->level, {value}});
  }
  known[name] = value;
  return value;
}

std::optional<unsigned> StepGraph::find(Op op) const {
  auto found = find_if(nodes, [&](const Node &node) { return node.op == op; });
  return found == nodes.end() ? std::nullopt
                              : std::optional<unsigned>(found - nodes.begin());
}

static Error violates(const Twine &message) {
  return createStringError(message + " (constraint B7)");
}

Expected<StepGraph> StepGraph::get(const BlockFormat &format) {
  constexpr size_t kMaxLength = 1024;
  auto has = [&](const char *name) { return format.steps.contains(name); };
  if (!has("scale") || !has("element"))
    return violates("the steps must include 'scale' and 'element'");
  if (has("tensor_scale") != format.tensorScale.has_value())
    return violates("the step 'tensor_scale' and the format 'tensor_scale' "
                    "need each other");
  if (has("offset") && !has("value"))
    return violates("the step 'offset' needs a step 'value' that uses it");
  for (const auto &[name, step] : format.steps)
    if (step.formula.size() > kMaxLength)
      return violates("the step '" + name + "' is longer than " +
                      Twine(kMaxLength) + " characters");

  Parser parser(format);
  parser.graph.value = parser.readStep(
      "value", has("value") ? StringRef(format.steps.at("value").formula)
               : has("tensor_scale") ? "element * scale * tensor_scale"
                                     : "element * scale");
  StepGraph graph = parser.graph;
  // The others may be unused, but not wrong.
  for (const auto &[name, step] : format.steps)
    parser.readStep(name, step.formula);
  if (!parser.error.empty())
    return violates(parser.error);
  if (parser.graph.find(Op::SubAmax).has_value() != (format.subBlock != 0))
    return violates("'sub_amax' and 'sub_block' need each other");
  if (parser.graph.find(Op::PastAmax).has_value() != (format.history != 0))
    return violates("'past_amax' and 'history' need each other");
  return graph;
}
