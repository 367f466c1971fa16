//===- UnitValidation.cpp - A matrix unit beside a device's recordings ----===//

#include "FindingWriter.h"
#include "fmt-mlir/Tensor/TensorFile.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/Support/Path.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

/// Computes d = c + a . b for each row.
static constexpr StringLiteral kDotProducts = R"mlir(
#factor = affine_map<(row, k) -> (row, k)>
#sum = affine_map<(row, k) -> (row)>
func.func @main(%a: tensor<?x?xf32> loc("a"), %b: tensor<?x?xf32> loc("b"),
                %c: tensor<?xf32> loc("c")) -> tensor<?xf32> {
  %d = linalg.contract indexing_maps = [#factor, #factor, #sum]
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %d : tensor<?xf32>
}
)mlir";

/// The tensors a, b, c and d, in f32.
static Expected<std::vector<Tensor>> readDotProducts(StringRef path) {
  Expected<std::vector<NamedTensor>> all = readTensors(path);
  if (!all)
    return all.takeError();
  std::vector<Tensor> tensors;
  for (StringRef name : {"a", "b", "c", "d"}) {
    auto found = find_if(
        *all, [&](const NamedTensor &tensor) { return tensor.name == name; });
    if (found == all->end())
      break;
    Expected<Tensor> converted = found->tensor.convert(DType::F32);
    if (!converted)
      return createFileError(path, converted.takeError());
    tensors.push_back(std::move(*converted));
  }
  auto shape = [&](size_t index) { return tensors[index].getShape(); };
  if (tensors.size() != 4 || shape(0).size() != 2 || shape(1) != shape(0) ||
      shape(2) != shape(0).take_front() || shape(3) != shape(2))
    return createStringError("'" + path +
                             "' must hold N dot products d = c + a . b, as the "
                             "tensors a and b of NxK, and c and d of N");
  return tensors;
}

Expected<Finding> lab::validateUnit(const Format &inputs, StringRef accumulate,
                                    StringRef recording,
                                    const KernelOptions &options) {
  Expected<Policy> policy = parsePolicy(
      ("rules: [{accumulate:\n" + accumulate + "}]").str(), "--accumulate");
  if (!policy)
    return policy.takeError();
  policy->rules.front().match.ops = {OpClass::Contraction};
  policy->rules.front().inputs = {inputs};
  Expected<std::vector<Tensor>> tensors = readDotProducts(recording);
  if (!tensors)
    return tensors.takeError();

  Expected<Model> model = Model::parse(kDotProducts, "dot products");
  if (model)
    model = model->emulate(*policy);
  if (!model)
    return model.takeError();
  Expected<Program> program = Program::compile(*model, options.compile);
  if (!program)
    return program.takeError();
  Expected<RunResult> run =
      program->run(ArrayRef(*tensors).drop_back(), options.run);
  if (!run)
    return run.takeError();

  // A row's number stands for its inputs.
  Comparison comparison;
  for (auto [row, expected, actual] :
       enumerate(tensors->back().getValues<float>(),
                 run->results.front().tensor.getValues<float>()))
    comparison.add(static_cast<double>(row), expected, actual);
  Grade grade = getGrade(inputs, comparison).grade;

  FindingWriter finding({});
  for (const SiteInfo &site : program->getInfo().sites) {
    if (site.accumulator.empty())
      continue;
    finding.json["accumulator"] = toJSON(ArrayRef(site.accumulator));
    printAccumulator(finding.os, site.accumulator);
    finding.os << "\n";
  }
  finding.failed = comparison.mismatched != 0;
  finding.json["grade"] = toKeyword(grade);
  finding.json["compared"] = comparison.compared;
  finding.json["mismatched"] = comparison.mismatched;
  finding.json["first"] = nullptr;
  finding.os << "Grade " << toKeyword(grade) << ": "
             << spellCount(comparison.mismatched) << " of "
             << spellCount(comparison.compared, "dot product") << " in "
             << makePrintable(sys::path::filename(recording)) << " differ\n";
  if (comparison.first) {
    auto [position, expected, actual] = *comparison.first;
    auto row = static_cast<uint64_t>(position);
    finding.json["first"] = json::Object{{"row", row},
                                         {"expected", toJSONNumber(expected)},
                                         {"actual", toJSONNumber(actual)}};
    finding.os << "The first is row " << row << ", which gives "
               << spellExactly(actual) << ", not " << spellExactly(expected)
               << "\n";
  }
  return finding.take();
}
