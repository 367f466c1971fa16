//===- Parser.cpp - The statements of a PTX module ------------------------===//

#include "Parser.h"

#include <cstring>
#include <utility>

using namespace stand_in;

namespace {
class Parser {
public:
  explicit Parser(const std::string &text) : text(text) { take(); }

  Module parseModule();

private:
  std::string take();
  bool takeIf(const char *word) { return next == word && !take().empty(); }
  std::vector<Statement> parseParameters();
  Statement parseStatement();
  void parseFunction(Module &module, bool isKernel);

  const std::string &text;
  size_t position = 0;
  std::string next;
};
} // namespace

std::string Parser::take() {
  if (position > text.size())
    throw Fault("the PTX ends too early");
  position =
      std::min(text.find_first_not_of(" \t\r\n,", position), text.size());
  if (text.compare(position, 2, "//") == 0) {
    position = std::min(text.find('\n', position), text.size());
    return take();
  }
  size_t end =
      std::min(text.find_first_of(" \t\r\n,;:(){}[]", position), text.size());
  size_t start = std::exchange(position, std::max(end, position + 1));
  return std::exchange(next, text.substr(start, position - start));
}

std::vector<Statement> Parser::parseParameters() {
  std::vector<Statement> parameters;
  if (!takeIf("("))
    return parameters;
  while (!takeIf(")")) {
    if (next == ".param" || parameters.empty())
      parameters.emplace_back();
    parameters.back().push_back(take());
  }
  return parameters;
}

Statement Parser::parseStatement() {
  Statement words{take()};
  if (words[0] == "{" || words[0] == "}")
    return words;
  while (!takeIf(";")) {
    words.push_back(take());
    if (words.back() == ":")
      break;
  }
  return words;
}

void Parser::parseFunction(Module &module, bool isKernel) {
  Function function;
  function.isKernel = isKernel;
  function.results = parseParameters();
  std::string name = take();
  function.parameters = parseParameters();
  while (!takeIf("{")) {
    std::string word = take();
    if (word == ";")
      return;
    if (word == ".maxntid")
      function.maxThreads = std::stoi(next);
  }
  for (int depth = 0; depth > 0 || !takeIf("}");) {
    depth += (next == "{") - (next == "}");
    function.body.push_back(parseStatement());
  }
  module.functions[name] = std::move(function);
}

Module Parser::parseModule() {
  Module module;
  while (!next.empty()) {
    if (next == ".shared") {
      module.variables.push_back(parseStatement());
      continue;
    }
    std::string word = take();
    if (word == ".entry" || word == ".func")
      parseFunction(module, word == ".entry");
    else if (word == ".version" || word == ".target" || word == ".address_size")
      take();
    else if (word != ".visible")
      throw Fault("the stand-in has no rule for '" + word + " " + next + "'");
  }
  return module;
}

Module stand_in::parse(const std::string &ptx) {
  return Parser(ptx).parseModule();
}
