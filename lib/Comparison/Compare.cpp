//===- Compare.cpp - Results beside those of an f64 run -------------------===//

#include "fmt-mlir/Comparison/Compare.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

Error mlir::fmt::checkComparable(const Policy &policy) {
  for (const Proxy &proxy : policy.proxies)
    if (proxy.boundary == Boundary::Bits)
      return createStringError(
          "the proxy " + proxy.type +
          " passes codes, which cannot be compared with an f64 run; leave out "
          "boundary=bits");
  return Error::success();
}

Expected<std::vector<NamedTensor>>
mlir::fmt::runInF64(const Model &model, ArrayRef<Tensor> arguments,
                    const CompileOptions &compileOptions,
                    const RunOptions &runOptions) {
  Expected<Model> wide = model.widen();
  if (!wide)
    return wide.takeError();
  Expected<Program> program = Program::compile(*wide, compileOptions);
  if (!program)
    return program.takeError();
  Expected<RunResult> run = program->run(arguments, runOptions);
  if (!run)
    return run.takeError();
  return std::move(run->results);
}

Expected<std::vector<double>>
mlir::fmt::concatenate(ArrayRef<NamedTensor> tensors) {
  size_t size = 0;
  for (const NamedTensor &named : tensors)
    size += named.tensor.getNumElements();
  std::vector<double> values;
  values.reserve(size);
  for (const NamedTensor &named : tensors) {
    Expected<Tensor> wide =
        named.tensor.convert(DType::F64, /*allowRounding=*/true);
    if (!wide)
      return wide.takeError();
    append_range(values, wide->getValues<double>());
  }
  return values;
}

template <typename T>
static uint64_t countNonFiniteValues(const Tensor &tensor) {
  return count_if(tensor.getValues<T>(), [](T x) { return !std::isfinite(x); });
}

Expected<uint64_t> mlir::fmt::countNonFinite(ArrayRef<NamedTensor> tensors) {
  uint64_t count = 0;
  for (const auto &[name, tensor] : tensors) {
    if (tensor.getDType() == DType::F64) {
      count += countNonFiniteValues<double>(tensor);
    } else if (getInfo(tensor.getDType()).semantics) {
      Expected<Tensor> wide =
          tensor.convert(DType::F32, /*allowRounding=*/false);
      if (!wide)
        return wide.takeError();
      count += countNonFiniteValues<float>(*wide);
    }
  }
  return count;
}

Error mlir::fmt::checkSameShapes(ArrayRef<NamedTensor> actual,
                                 ArrayRef<NamedTensor> reference) {
  for (auto [got, want] : zip_equal(actual, reference))
    if (got.tensor.getShape() != want.tensor.getShape())
      return createStringError("cannot compare the result '" + got.name +
                               "': it is " + got.tensor.spellType() +
                               " in one run and " + want.tensor.spellType() +
                               " in the other");
  return Error::success();
}

static Expected<Accuracy> measure(StringRef name, ArrayRef<NamedTensor> actual,
                                  ArrayRef<NamedTensor> reference,
                                  uint64_t seed) {
  Expected<std::vector<double>> got = concatenate(actual);
  if (!got)
    return got.takeError();
  Expected<std::vector<double>> want = concatenate(reference);
  if (!want)
    return want.takeError();
  return Accuracy::measure(name, *got, *want, seed);
}

Expected<Accuracy> mlir::fmt::measureOverall(ArrayRef<NamedTensor> actual,
                                             ArrayRef<NamedTensor> reference,
                                             uint64_t seed) {
  if (Error error = checkSameShapes(actual, reference))
    return error;
  std::vector<NamedTensor> actualFloats, referenceFloats;
  for (auto [got, want] : zip_equal(actual, reference)) {
    if (!getInfo(got.tensor.getDType()).semantics)
      continue;
    actualFloats.push_back(got);
    referenceFloats.push_back(want);
  }
  if (actualFloats.empty())
    return measure(kAllResults, actual, reference, seed);
  return measure(kAllResults, actualFloats, referenceFloats, seed);
}

Expected<RunAccuracy> mlir::fmt::compareResults(ArrayRef<NamedTensor> actual,
                                                ArrayRef<NamedTensor> reference,
                                                uint64_t seed) {
  RunAccuracy accuracy;
  if (Error error =
          measureOverall(actual, reference, seed).moveInto(accuracy.overall))
    return error;
  for (auto [got, want] : zip_equal(actual, reference))
    if (Error error = measure(got.name, got, want, seed)
                          .moveInto(accuracy.results.emplace_back()))
      return error;
  return accuracy;
}
