//===- BackEnds.cpp - Runs cases through both back ends -------------------===//

#include "BackEnds.h"

#include "Support/Testing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include <sstream>

using namespace llvm;

namespace mlir::fmt::test {

static std::string printType(const FloatSpec &spec) {
  std::string text = "!fmt.float<#fmt.format<\"" + getShortForm(spec) + "\"";
  for (Parameter parameter : getParameters(spec))
    text += formatv(", {0} = {1}",
                    parameter == Parameter::Signed ? "is_signed"
                                                   : toKeyword(parameter),
                    getParameter(spec, parameter));
  return text + ">>";
}

/// A `@main` that takes each operand's codes as i64, and returns each case's
/// values as f64 and their codes as i64.
static std::string printFunction(ArrayRef<Case> cases) {
  std::string body;
  SmallVector<std::string> arguments, results, resultTypes;
  for (auto [site, test] : enumerate(cases)) {
    auto tensor = [&](StringRef element) {
      return formatv("tensor<{0}x{1}>", test.size(), element).str();
    };
    // Each value is a name and an element type.
    using Value = std::pair<std::string, std::string>;
    auto convert = [&](StringRef op, const Value &from, std::string to) {
      std::string name = "%v" + utostr(body.size());
      body += formatv("  {0} = {1} {2} : {3} to {4}\n", name, op, from.first,
                      tensor(from.second), tensor(to));
      return Value(name, std::move(to));
    };
    SmallVector<std::string> names, types;
    for (const Operand &operand : test.operands) {
      Value value("%a" + utostr(arguments.size()), "i64");
      arguments.push_back(value.first + ": " + tensor("i64"));
      if (operand.kind == Operand::Format)
        value = convert("fmt.bitcast", value, printType(operand.spec));
      else if (operand.kind == Operand::F64)
        value = convert("arith.bitcast", value, "f64");
      else if (operand.kind == Operand::F32)
        value = convert("arith.bitcast", convert("arith.trunci", value, "i32"),
                        "f32");
      names.push_back((operand.kind == Operand::Unsigned ? "unsigned " : "") +
                      value.first);
      types.push_back(tensor(value.second));
    }
    Value rounded("%r" + utostr(site), printType(test.target));
    body += formatv("  {0} = fmt.{1} {2} site {3} : {4} to {5}\n",
                    rounded.first, getMnemonic(test.op), join(names, ", "),
                    site, join(types, ", "), tensor(rounded.second));
    results.push_back(convert("fmt.dequantize", rounded, "f64").first);
    results.push_back(convert("fmt.bitcast", rounded, "i64").first);
    resultTypes.append({tensor("f64"), tensor("i64")});
  }
  return formatv("func.func @main({0}) -> ({1}) {{\n{2}  return {3} : {1}\n}\n",
                 join(arguments, ", "), join(resultTypes, ", "), body,
                 join(results, ", "));
}

/// A function that calls the lowered `@main`, and writes its results' bytes.
static std::string printCaller(ArrayRef<Case> cases) {
  std::string text = "func.func private @write(i32, index, index) -> index\n"
                     "func.func @caller() {\n"
                     "%stdout = arith.constant 1 : i32\n";
  SmallVector<std::string> arguments, types;
  auto pass = [&](const Twine &value, const std::string &type) {
    arguments.push_back("%a" + utostr(arguments.size()));
    types.push_back(type);
    text += formatv("{0} = arith.constant {1} : {2}\n", arguments.back(),
                    value.str(), type);
  };
  SmallVector<std::pair<std::string, size_t>> results;
  for (const Case &test : cases) {
    std::string size = utostr(test.size());
    for (const Operand &operand : test.operands)
      pass("dense<\"0x" +
               toHex(StringRef(
                   reinterpret_cast<const char *>(operand.codes.data()),
                   8 * test.size())) +
               "\">",
           "tensor<" + size + "xi64>");
    results.append(
        {{size + "xf64", test.size()}, {size + "xi64", test.size()}});
  }
  results.emplace_back(utostr(cases.size()) + "x6xi64", cases.size() * 6);
  if (any_of(cases, [](const Case &c) { return c.target.isStochastic(); }))
    for (uint64_t word : {kSeed, kCallNumber})
      pass(Twine(word), "i64");

  text += formatv("%r:{0} = call @main({1}) : ({2}) -> (tensor<{3}>)\n",
                  results.size(), join(arguments, ", "), join(types, ", "),
                  join(make_first_range(results), ">, tensor<"));
  for (auto [index, result] : enumerate(results))
    text += formatv(R"(
      %m{0} = bufferization.to_buffer %r#{0} read_only : tensor<{1}> to memref<{1}>
      %p{0} = memref.extract_aligned_pointer_as_index %m{0} : memref<{1}> -> index
      %n{0} = arith.constant {2} : index
      call @write(%stdout, %p{0}, %n{0}) : (i32, index, index) -> index
    )",
                    index, result.first, 8 * result.second);
  return text + "return\n}\n";
}

static std::string readFile(StringRef path) {
  auto buffer = MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

/// Runs a tool on `input`, and gives what it wrote.
static std::string filter(ArrayRef<StringRef> command, StringRef input) {
  TempFolder folder;
  std::string in = folder.write("in", input), out = folder.write("out", "");
  EXPECT_EQ(sys::ExecuteAndWait(command[0], command, std::nullopt,
                                {StringRef(in), StringRef(out), std::nullopt}),
            0)
      << command[0].str();
  return readFile(out);
}

std::vector<Outcome> runLowered(ArrayRef<Case> cases) {
  std::string ir = filter({FMT_OPT, "--fmt-instrument", "--fmt-lower"},
                          printFunction(cases));
  if (ir.empty())
    return {};
  ir.insert(ir.rfind('}'), printCaller(cases));
  std::string flags = readFile(UPSTREAM_FLAGS);
  SmallVector<StringRef> toLLVM{LLVM_TOOLS "/mlir-opt"};
  SplitString(flags, toLLVM, "\n");
  std::string bytes = filter(
      {LLVM_TOOLS "/mlir-runner", "-e=caller", "--entry-point-result=void"},
      filter(toLLVM, ir));

  std::istringstream stream(bytes);
  auto read = [&](auto &values) {
    stream.read(reinterpret_cast<char *>(values.data()), 8 * values.size());
  };
  std::vector<Outcome> outcomes;
  for (const Case &test : cases) {
    Outcome &outcome = outcomes.emplace_back();
    outcome.values.resize(test.size());
    outcome.codes.resize(test.size());
    read(outcome.values);
    read(outcome.codes);
  }
  for (Outcome &outcome : outcomes)
    read(outcome.counts);
  return stream ? outcomes : std::vector<Outcome>();
}

Expected<RunResult> runModel(StringRef ir, const Policy &policy,
                             ArrayRef<Tensor> arguments, const std::string &cpu,
                             unsigned threads) {
  Expected<Model> model = Model::parse(ir, "test.mlir");
  if (model)
    model = model->emulate(policy);
  if (!model)
    return model.takeError();
  Expected<Program> program = Program::compile(*model, {.cpu = cpu});
  if (!program)
    return program.takeError();
  return program->run(arguments, {kSeed, kCallNumber, threads});
}

std::vector<Outcome> runKernels(ArrayRef<Case> cases, const std::string &cpu,
                                unsigned threads) {
  std::vector<Tensor> arguments;
  for (const Case &test : cases)
    for (const Operand &operand : test.operands)
      arguments.push_back(Tensor::view(DType::I64, ArrayRef(operand.codes)));
  RunResult got =
      take(runModel(printFunction(cases), {}, arguments, cpu, threads));
  std::vector<Outcome> outcomes;
  outcomes.reserve(cases.size());
  for (size_t site = 0; site < got.results.size() / 2; ++site)
    outcomes.push_back({got.results[2 * site].tensor.getValues<double>(),
                        got.results[2 * site + 1].tensor.getValues<uint64_t>(),
                        got.counts->at(site).counts});
  return outcomes;
}

} // namespace mlir::fmt::test
