//===- Linker.cpp - From names to registers and addresses -----------------===//

#include "Machine.h"
#include <algorithm>
#include <cctype>

using namespace stand_in;
using Flow = Instruction::Flow;

namespace {
struct Variable {
  std::string name;
  size_t bytes = 0, alignment = 0;
};

/// A function that has its place in the kernel.
struct Linked {
  unsigned start = 0, returnAddress = 0;
  /// The addresses of its results, and then of its parameters.
  std::vector<uint64_t> slots;
};

class Linker {
public:
  explicit Linker(const Module &module) : module(module) {
    kernel.registers.resize(NumReserved);
  }

  Linked link(const std::string &name);

  Kernel kernel;

private:
  /// What the names in one function stand for.
  struct Scope {
    std::map<std::string, unsigned> registers{{"%tid.x", ThreadId},
                                              {"%ctaid.x", BlockId},
                                              {"%ntid.x", NumThreads},
                                              {"%nctaid.x", NumBlocks}};
    std::map<std::string, uint64_t> addresses;
    std::map<std::string, unsigned> labels;
    std::map<std::string, Statement> tables;
  };

  uint64_t place(const Variable &variable, Space space);
  unsigned addRegister();
  unsigned getConstant(uint64_t value);
  unsigned getOperand(const std::string &word, Scope &scope);
  void bindCall(const Statement &call, Scope &scope);
  Instruction translate(Statement words, Scope &scope, const Linked &self,
                        bool isKernel);

  const Module &module;
  std::map<std::string, Linked> linked;
  std::map<uint64_t, unsigned> constants;
  std::map<std::string, uint64_t> sharedVariables;
};
} // namespace

/// Reads such as `.shared .align 16 .b8 name [ 64 ]`.
static Variable readVariable(const Statement &words) {
  Variable variable;
  for (size_t index = 1; index < words.size(); ++index) {
    const std::string &word = words[index];
    if (word == ".align")
      variable.alignment = std::stoul(words.at(++index));
    else if (word == "[")
      variable.bytes *= std::stoul(words.at(++index));
    else if (word[0] == '.' && std::isdigit(word.back()))
      variable.bytes = std::stoul(word.substr(2)) / 8;
    else if (word[0] != '.' && word != "]")
      variable.name = word;
  }
  // After `.ptr`, the alignment is that of what it points to.
  if (!variable.alignment || std::ranges::count(words, ".ptr"))
    variable.alignment = variable.bytes;
  return variable;
}

uint64_t Linker::place(const Variable &variable, Space space) {
  size_t &end = space == Space::Shared  ? kernel.sharedBytes
                : space == Space::Local ? kernel.localBytes
                                        : kernel.parameterBytes;
  size_t start =
      (end + variable.alignment - 1) / variable.alignment * variable.alignment;
  end = start + variable.bytes;
  if (space == Space::Parameter)
    kernel.parameters.push_back({start, variable.bytes});
  return makeAddress(space, start);
}

unsigned Linker::addRegister() {
  kernel.registers.push_back(0xa5a5a5a5a5a5a5a5);
  return kernel.registers.size() - 1;
}

unsigned Linker::getConstant(uint64_t value) {
  if (!constants.contains(value))
    kernel.registers[constants[value] = addRegister()] = value;
  return constants[value];
}

unsigned Linker::getOperand(const std::string &word, Scope &scope) {
  if (word.starts_with("0f") || word.starts_with("0d"))
    return getConstant(std::stoull(word.substr(2), nullptr, 16));
  if (std::isdigit(word[0]) || word[0] == '-')
    return getConstant(std::stoull(word, nullptr, 0));
  if (scope.addresses.contains(word))
    return getConstant(scope.addresses[word]);
  for (const Statement &declaration : module.variables) {
    if (Variable variable = readVariable(declaration); variable.name == word) {
      if (!sharedVariables.contains(word))
        sharedVariables[word] = place(variable, Space::Shared);
      return getConstant(sharedVariables[word]);
    }
  }
  if (!scope.registers.contains(word)) {
    if (word.find('.') != std::string::npos)
      throw Fault("the stand-in has no rule for the register " + word);
    scope.registers[word] = addRegister();
  }
  return scope.registers[word];
}

static bool isCall(const Statement &words) {
  return words[0].starts_with("call");
}

/// Of `call ( result ) callee ( parameters )`.
static const std::string &getCallee(const Statement &call) {
  return call.at(call.at(1) == "(" ? 4 : 1);
}

/// The caller writes and reads the callee's own parameters and results.
void Linker::bindCall(const Statement &call, Scope &scope) {
  const Linked &callee = linked.at(getCallee(call));
  size_t slot = 0;
  for (const std::string &word : std::span(call).subspan(1))
    if (word != "(" && word != ")" && word != getCallee(call))
      scope.addresses[word] = callee.slots.at(slot++);
}

Instruction Linker::translate(Statement words, Scope &scope, const Linked &self,
                              bool isKernel) {
  Instruction instruction;
  for (const std::string &word : words)
    instruction.text += (instruction.text.empty() ? "" : " ") + word;
  if (words[0][0] == '@') {
    instruction.guardValue = words[0][1] != '!';
    instruction.guard =
        getOperand(words[0].substr(instruction.guardValue ? 1 : 2), scope);
    words.erase(words.begin());
  }
  const std::string &opcode = words[0];
  if (opcode == "bra" || opcode == "bra.uni" || opcode == "brx.idx") {
    instruction.flow = Flow::Branch;
    if (opcode == "brx.idx")
      instruction.operands = {getOperand(words.at(1), scope)};
    for (const std::string &label : opcode == "brx.idx"
                                        ? scope.tables.at(words.at(2))
                                        : Statement{words.at(1)})
      instruction.targets.push_back(scope.labels.at(label));
  } else if (isCall(words)) {
    const Linked &callee = linked.at(getCallee(words));
    instruction.flow = Flow::Call;
    instruction.operands = {callee.returnAddress};
    instruction.targets = {callee.start};
  } else if (opcode == "ret") {
    instruction.flow = isKernel ? Flow::Exit : Flow::Return;
    instruction.operands = {self.returnAddress};
  } else {
    size_t numResults = 1;
    for (size_t index = 1; index < words.size(); ++index) {
      const std::string &word = words[index];
      if (word == "}" && words[1] == "{")
        numResults = instruction.operands.size();
      if (word.size() == 1 && std::ispunct(word[0]) && word != "_")
        continue;
      size_t plus = word.find('+');
      if (plus != std::string::npos)
        instruction.offset = std::stoll(word.substr(plus + 1));
      instruction.operands.push_back(getOperand(word.substr(0, plus), scope));
    }
    select(instruction, opcode, numResults);
  }
  return instruction;
}

static bool isInstruction(const Statement &words) {
  return words[0][0] != '.' && words[0] != "{" && words[0] != "}" &&
         words.back() != ":";
}

Linked Linker::link(const std::string &name) {
  const Function &function = module.functions.at(name);
  const std::vector<Statement> &body = function.body;
  for (const Statement &words : body)
    if (isCall(words) && !linked.contains(getCallee(words)))
      link(getCallee(words));

  Scope scope;
  Linked &self = linked[name] = {
      static_cast<unsigned>(kernel.code.size()), addRegister(), {}};
  for (const std::vector<Statement> *list :
       {&function.results, &function.parameters})
    for (const Statement &declaration : *list) {
      Variable variable = readVariable(declaration);
      self.slots.push_back(
          scope.addresses[variable.name] = place(
              variable, function.isKernel ? Space::Parameter : Space::Local));
    }
  unsigned position = self.start;
  std::string label;
  for (const Statement &words : body) {
    position += isInstruction(words);
    if (words.back() == ":")
      scope.labels[label = words[0]] = position;
    else if (words[0] == ".branchtargets")
      scope.tables[label].assign(words.begin() + 1, words.end());
    else if (words[0] == ".shared" || words[0] == ".local")
      scope.addresses[readVariable(words).name] =
          place(readVariable(words),
                words[0] == ".shared" ? Space::Shared : Space::Local);
  }
  for (auto words = body.begin(); words != body.end(); ++words) {
    if (words->front() == ".param")
      bindCall(*std::find_if(words, body.end(), isCall), scope);
    if (isInstruction(*words))
      kernel.code.push_back(translate(*words, scope, self, function.isKernel));
  }
  return self;
}

Kernel stand_in::link(const Module &module, const std::string &name) {
  constexpr size_t kMaxSharedBytes = 48 << 10, kMaxParameterBytes = 4096;
  Linker linker(module);
  Kernel &kernel = linker.kernel;
  kernel.name = name;
  kernel.start = linker.link(name).start;
  kernel.maxThreads = module.functions.at(name).maxThreads;
  kernel.localBytes = (kernel.localBytes + 15) / 16 * 16;
  if (kernel.sharedBytes > kMaxSharedBytes ||
      kernel.parameterBytes > kMaxParameterBytes)
    throw Fault(name + " has too much shared memory, or too many parameters");
  return kernel;
}
