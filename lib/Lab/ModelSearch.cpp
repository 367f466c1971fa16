//===- ModelSearch.cpp - Blame and tune on a model's file -----------------===//

#include "fmt-mlir/Lab/ModelSearch.h"
#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "fmt-mlir/Report/Progress.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "fmt-mlir/Validation/Validate.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

namespace {
/// The arguments of a call, and its results in f64.
struct Case {
  std::vector<Tensor> arguments, reference;
};

class Runner {
public:
  explicit Runner(const SearchSetup &setup) : setup(setup) {}

  using Create =
      function_ref<Expected<std::unique_ptr<Search>>(std::vector<ChoicePoint>)>;
  Expected<Finding> run(const Policy &policy, const Offer &offer,
                        Create create);

private:
  Expected<Model> emulate(const Policy &policy, const Offer *offer) const;
  Expected<Program> compile(Expected<Model> model) const;
  Error readCases(Signature signature);
  /// A `trial` is the program's last argument.
  Expected<double> measure(const Program &program, ArrayRef<Case> calls,
                           const Search::Trial *trial = nullptr) const;
  /// Returns whether the search has ended.
  Expected<bool> runTrials(const Program &program, Search &search);
  Error measureAlone(const Policy &policy, SearchContext &context);
  Error writeOutputs(const Search &search, const SearchResult &result) const;

  const SearchSetup &setup;
  std::vector<Case> cases, heldOut;
  uint64_t nonFiniteReference = 0;
  Progress progress;
};
} // namespace

static std::vector<Tensor> dropNames(ArrayRef<NamedTensor> named) {
  auto tensors = map_range(named, std::mem_fn(&NamedTensor::tensor));
  return {tensors.begin(), tensors.end()};
}

Expected<Model> Runner::emulate(const Policy &policy,
                                const Offer *offer) const {
  Expected<Policy> whole = setup.complete(policy);
  if (!whole)
    return whole.takeError();
  if (Error error = checkComparable(*whole))
    return error;
  return offer ? setup.model.emulate(*whole, *offer)
               : setup.model.emulate(*whole);
}

Expected<Program> Runner::compile(Expected<Model> model) const {
  if (!model)
    return model.takeError();
  CompileOptions options = setup.options.compile;
  options.counters = false;
  return Program::compile(*model, options);
}

Error Runner::readCases(Signature signature) {
  signature.arguments.pop_back();
  for (const auto &batch :
       concat<const SearchSetup::Batch>(setup.batches, setup.heldOut))
    if (Error error = batch(signature).moveInto(
            (cases.size() < setup.batches.size() ? cases : heldOut)
                .emplace_back()
                .arguments))
      return error;
  progress.show("Running in f64");
  Expected<Program> wide = compile(setup.model.widen());
  if (!wide)
    return wide.takeError();
  for (Case &call : concat<Case>(cases, heldOut)) {
    Expected<RunResult> run = wide->run(call.arguments, setup.options.run);
    if (!run)
      return run.takeError();
    call.reference = dropNames(run->results);
    Expected<uint64_t> count = countNonFinite(run->results);
    if (!count)
      return count.takeError();
    nonFiniteReference += *count;
  }
  return Error::success();
}

Expected<double> Runner::measure(const Program &program, ArrayRef<Case> calls,
                                 const Search::Trial *trial) const {
  ErrorSum sum(setup.metric);
  for (auto [number, call] : enumerate(calls)) {
    std::vector<Tensor> arguments = call.arguments;
    if (trial)
      arguments.push_back(Tensor::view(DType::I32, ArrayRef(*trial)));
    RunOptions options = setup.options.run;
    options.callNumber = number;
    Expected<RunResult> run = program.run(arguments, options);
    if (!run)
      return run.takeError();
    if (Error error = sum.addCall(dropNames(run->results), call.reference))
      return error;
  }
  return sum.get();
}

Expected<bool> Runner::runTrials(const Program &program, Search &search) {
  size_t count = 0;
  for (auto trials = search.ask(); !trials.empty(); trials = search.ask()) {
    std::vector<double> errors;
    for (const Search::Trial &trial : trials) {
      if (setup.isInterrupted() && search.hasResult()) {
        search.tell(errors);
        return false;
      }
      progress.show("Trial " + Twine(++count));
      if (Error error =
              measure(program, cases, &trial).moveInto(errors.emplace_back()))
        return error;
    }
    search.tell(errors);
  }
  return true;
}

Error Runner::measureAlone(const Policy &policy, SearchContext &context) {
  progress.show("Measuring the policy");
  Expected<Program> program = compile(emulate(policy, nullptr));
  if (!program)
    return program.takeError();
  if (Error error = measure(*program, cases).moveInto(context.error))
    return error;
  return heldOut.empty()
             ? Error::success()
             : measure(*program, heldOut).moveInto(context.heldOutError);
}

Error Runner::writeOutputs(const Search &search,
                           const SearchResult &result) const {
  if (std::optional<Policy> policy = search.getPolicy();
      policy && !setup.output.empty())
    if (Error error = writeText(setup.output, [&](raw_ostream &os) {
          printPolicyFile(os, *policy, setup.output);
        }))
      return error;
  if (setup.html.empty())
    return Error::success();
  return writeText(setup.html, [&](raw_ostream &os) { os << result.html; });
}

Expected<Finding> Runner::run(const Policy &policy, const Offer &offer,
                              Create create) {
  Expected<Model> model = emulate(policy, &offer);
  if (!model)
    return model.takeError();
  const ProgramInfo &info = model->getInfo();
  for (const std::string &warning : info.warnings)
    errs() << warning << "\n";
  Expected<std::unique_ptr<Search>> created = create(info.choices.value());
  if (!created)
    return created.takeError();
  Search &search = **created;
  if (Error error = readCases(info.signature))
    return error;
  progress.show("Compiling");
  Expected<Report> graded = startReport(info, setup.options.compile.cpu);
  if (!graded)
    return graded.takeError();
  Expected<Program> program = compile(*model);
  if (!program)
    return program.takeError();

  Expected<bool> hasEnded = runTrials(*program, search);
  if (!hasEnded)
    return hasEnded.takeError();
  SearchContext context{info.name, toKeyword(setup.metric).str(),
                        graded->formats};
  context.nonFiniteReference = nonFiniteReference;
  if (std::optional<Policy> found = search.getPolicy(); found && *hasEnded)
    if (Error error = measureAlone(*found, context))
      return error;
  SearchResult result = search.describe(context);
  if (Error error = writeOutputs(search, result))
    return error;
  return Finding{std::move(result.json), std::move(result.text),
                 !result.meetsBudget || !*hasEnded};
}

Expected<Finding> lab::blame(const SearchSetup &setup,
                             const BlameOptions &options) {
  return Runner(setup).run(
      options.policy, {}, [&](std::vector<ChoicePoint> points) {
        return createBlameSearch(std::move(points), options);
      });
}

Expected<Finding> lab::tune(const SearchSetup &setup,
                            const TuneOptions &options) {
  if (Error error = options.verify())
    return error;
  return Runner(setup).run(
      options.policy, {options.formats}, [&](std::vector<ChoicePoint> points) {
        return createTuneSearch(std::move(points), options);
      });
}
