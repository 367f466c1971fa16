//===- fmt-lab.cpp - Inspects, grades and identifies formats --------------===//

#include "SearchFlags.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "fmt-mlir/Support/Tool.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;
using lab::Finding;

namespace {
struct Flags {
  cl::SubCommand show{"show", "A format's layout, limits and provenance"};
  cl::SubCommand round{"round", "What numbers become in several formats"};
  cl::SubCommand values{"values", "The labelled values that break a format"};
  cl::SubCommand validate{"validate",
                          "Compare with independent implementations"};
  cl::SubCommand sweep{"sweep", "Losses and errors as parameters vary"};
  cl::SubCommand equiv{"equiv", "Check that a higher bias equals a loss scale"};
  cl::SubCommand sensitivity{"sensitivity", "Which guesses change the results"};
  cl::SubCommand probe{"probe", "Write the values to round on a device"};
  cl::SubCommand infer{"infer", "Identify a format from what a device does"};
  cl::SubCommand blame{"blame", "Which lines cause a model's error"};
  cl::SubCommand tune{"tune", "Choose a format for each operand"};
  cl::SubCommand recipe{"recipe", "Print a vendor's recipe as a policy file"};

  using Commands = std::vector<cl::SubCommand *>;
  Commands all{&show,        &round, &values, &validate, &sweep, &equiv,
               &sensitivity, &probe, &infer,  &blame,    &tune,  &recipe};
  Commands withFormat{&show, &values, &validate, &sweep, &equiv, &sensitivity};
  Commands withData{&sweep, &equiv, &sensitivity};
  Commands withModel{&sweep, &equiv, &sensitivity, &blame, &tune};
  Commands withPage{&sweep, &blame, &tune};
  Commands withOutput{&values, &probe, &infer, &blame, &tune};
  Commands withEvidence{&validate, &infer};

  cl::OptionCategory category{"fmt-lab options"};
  Placement in(ArrayRef<cl::SubCommand *> commands) {
    return {category, commands};
  }

  cl::opt<std::string> format{cl::Positional, cl::Required, in(withFormat),
                              cl::desc("<format>")};
  cl::opt<bool> json{"json", in(all),
                     cl::desc("Print JSON instead of a table")};
  cl::opt<std::string> output{"output", cl::value_desc("file"), in(withOutput),
                              cl::desc("The file to write")};
  cl::alias shortOutput{"o", cl::aliasopt(output), cl::NotHidden,
                        cl::desc("The same as --output")};

  ModelFlags run{category, withModel, all};
  SearchFlags search{category, blame, tune};
  cl::opt<std::string> valuesFile{
      "values", cl::value_desc("file"), in(withData),
      cl::desc("Round the tensors of a .npy, .npz or .safetensors file")};
  cl::opt<std::string> model{"model", cl::value_desc("file"), in(withData),
                             cl::desc("Run a model, as fmt-run does")};

  cl::opt<std::string> recipeName{cl::Positional, in(&recipe),
                                  cl::desc("[<name>]")};

  cl::list<std::string> decode{"decode", cl::value_desc("code"),
                               cl::CommaSeparated, in(&show),
                               cl::desc("Decode codes, such as 0x3f80")};
  cl::opt<bool> list{"list", in(&show),
                     cl::desc("Decode every code, up to 16 bits")};

  cl::list<std::string> numbers{cl::Positional, in(&round),
                                cl::desc("<number>...")};
  /// A negative number looks like an unknown flag.
  cl::list<std::string> negativeNumbers{cl::Sink, in(&round)};
  cl::list<std::string> into{"into", cl::value_desc("format,..."),
                             cl::CommaSeparated, in(&round),
                             cl::desc("The formats to round to")};

  cl::opt<unsigned> numRandom{
      "random", cl::value_desc("n"), cl::init(4), in(&values),
      cl::desc("How many seeded values of each kind to add (default: 4)")};

  cl::opt<std::string> against{
      "against", cl::value_desc("type"), in(&validate),
      cl::desc("Compare with the implementations of this builtin type")};
  cl::opt<bool> exhaustive{"exhaustive", in(&validate),
                           cl::desc("Also compare all 2^32 f32 inputs")};
  cl::opt<std::string> accumulate{
      "accumulate", cl::value_desc("yaml"), in(&validate),
      cl::desc("Grade this unit instead, as in '{unit: h100, format: f32}'")};
  cl::opt<std::string> dotProducts{
      "dot-products", cl::value_desc("file"), in(&validate),
      cl::desc("The unit's evidence: tensors with d = c + a . b")};
  cl::opt<std::string> probeFile{
      "probe", cl::value_desc("file"), in(withEvidence),
      cl::desc("The values that a device was given")};
  cl::opt<std::string> observed{"observed", cl::value_desc("file"),
                                in(withEvidence),
                                cl::desc("What the device rounded them to")};

  cl::list<std::string> vary{
      "vary", cl::value_desc("parameter=values"), in(&sweep),
      cl::desc("As in bias=24..40 or rounding=up,down; repeatable")};
  cl::opt<std::string> html{"html", cl::value_desc("file"), in(withPage),
                            cl::desc("Write the result as one page")};

  cl::opt<int> shift{
      "shift", cl::value_desc("n"), cl::Required, in(&equiv),
      cl::desc("Compare a bias higher by n with a scale of 2^n")};
  cl::opt<std::string> scaleArgument{
      "scale-argument", cl::value_desc("name"), cl::init("loss_scale"),
      in(&equiv),
      cl::desc("The model's argument for the scale (default: loss_scale)")};
  cl::list<std::string> unscaled{
      "unscaled", cl::value_desc("glob"), in(&equiv),
      cl::desc("Results that the model returns without the scale; repeatable")};

  cl::opt<std::string> known{"known", cl::value_desc("widths"), in(&infer),
                             cl::desc("What is known already, as in e6m9")};
  cl::list<std::string> pairs{
      "pair", cl::value_desc("value=code"), cl::CommaSeparated, in(&infer),
      cl::desc("A published value and its code, as in 6.0=0x5900; repeatable")};
  cl::opt<std::string> source{
      "source", cl::value_desc("text"), in(&infer),
      cl::desc("Where --known and the pairs were published")};

  lab::KernelOptions getKernelOptions() const {
    return {run.getCompileOptions(), run.getRunOptions()};
  }

  std::optional<Evidence> getEvidence() const {
    if (probeFile.empty())
      return std::nullopt;
    return Evidence{probeFile, observed};
  }
};
} // namespace

/// cl::list has an operator& of its own.
template <typename... Options>
static std::vector<const cl::Option *> getAddresses(const Options &...options) {
  return {std::addressof(options)...};
}

static Expected<std::unique_ptr<lab::Workload>>
readWorkload(const Flags &flags, const AnyFormat &format) {
  const ModelFlags &run = flags.run;
  if (flags.valuesFile.empty() == flags.model.empty())
    return createStringError("give the data as either --values FILE or "
                             "--model FILE");
  if (Error error = joinErrors(checkGivenOnce(flags.valuesFile),
                               checkGivenOnce(flags.model)))
    return error;
  if (run.noCounters)
    return createStringError("fmt-lab needs the counts; leave out "
                             "--no-counters");
  if (run.histogram && !flags.sweep)
    return createStringError("only `sweep` uses --histogram");

  if (!flags.valuesFile.empty()) {
    for (const cl::Option *option : getAddresses(
             run.inputs, run.roundInputs, run.entry, run.format, run.everyStep,
             run.proxies, run.policy, run.recipe, run.granularity,
             run.absorption, flags.scaleArgument, flags.unscaled))
      if (option->getNumOccurrences())
        return createStringError("--" + option->ArgStr +
                                 " goes with --model, not with --values");
    Expected<std::vector<NamedTensor>> tensors = readTensors(flags.valuesFile);
    if (!tensors)
      return tensors.takeError();
    return lab::Workload::ofValues(flags.valuesFile, *tensors,
                                   flags.getKernelOptions());
  }

  Expected<Policy> policy = run.getPolicy(flags.format);
  if (!policy)
    return policy.takeError();
  Expected<Model> model = Model::readFile(flags.model, run.entry);
  if (!model)
    return model.takeError();
  return lab::Workload::ofModel(
      std::move(*model),
      {std::move(*policy), format,
       [&run](const Signature &signature) { return run.readInputs(signature); },
       flags.scaleArgument, ArrayRef<std::string>(flags.unscaled)},
      flags.getKernelOptions());
}

static Expected<Finding> runRound(const Flags &flags) {
  std::map<unsigned, std::string> byPosition;
  for (const cl::list<std::string> *list :
       {std::addressof(flags.numbers), std::addressof(flags.negativeNumbers)})
    for (auto [index, number] : enumerate(*list))
      byPosition[list->getPosition(index)] = number;
  std::vector<Format> formats;
  for (const std::string &text : rejoinLists(flags.into))
    if (Error error = parseFormat(text).moveInto(formats.emplace_back()))
      return error;
  return lab::round(to_vector(make_second_range(byPosition)), formats,
                    flags.getKernelOptions());
}

static Expected<Finding> runWithPlainFormat(const Flags &flags) {
  Expected<Format> format = parseFormat(flags.format);
  if (!format)
    return format.takeError();
  if (flags.values)
    return lab::values(*format, flags.numRandom, flags.output,
                       flags.getKernelOptions());
  if (!flags.accumulate.empty())
    return lab::validateUnit(*format, flags.accumulate, flags.dotProducts,
                             flags.getKernelOptions());
  if (flags.validate) {
    std::optional<Format> against;
    if (flags.against.getNumOccurrences())
      if (Error error = parseFormat(flags.against).moveInto(against))
        return error;
    if (std::optional<Evidence> evidence = flags.getEvidence())
      format->evidence = std::move(evidence);
    return lab::validate(*format, against, flags.exhaustive,
                         flags.getKernelOptions());
  }
  auto workload = readWorkload(flags, *format);
  if (!workload)
    return workload.takeError();
  return flags.equiv ? lab::equiv(*format, flags.shift, **workload)
                     : lab::sensitivity(*format, **workload);
}

static Expected<Finding> runCommand(const Flags &flags) {
  if (none_of(flags.all, [](cl::SubCommand *command) { return !!*command; }))
    return createStringError("give a subcommand; `fmt-lab --help` lists them");
  if (flags.probeFile.empty() != flags.observed.empty())
    return createStringError("--probe and --observed need each other");
  if (flags.accumulate.empty() != flags.dotProducts.empty())
    return createStringError("--accumulate and --dot-products need each other");
  if (!flags.accumulate.empty() &&
      (!flags.against.empty() || flags.exhaustive || flags.getEvidence()))
    return createStringError("--against, --exhaustive and --probe grade a "
                             "format; leave them out with --accumulate");
  std::vector<std::string> read = flags.run.getPaths();
  read.insert(read.end(), {flags.format, flags.valuesFile, flags.model,
                           flags.probeFile, flags.observed});
  append_range(read, flags.search.getPaths());
  const std::string outputs[] = {flags.output, flags.html};
  reserveOutputs(outputs);
  if (Error error = checkOutputs(outputs, read))
    return error;
  if (flags.blame || flags.tune)
    return flags.search.run(flags.run, flags.output, flags.html);
  if (flags.recipe)
    return lab::recipe(flags.recipeName);
  if (flags.round)
    return runRound(flags);
  if (flags.probe && flags.output.empty())
    return createStringError("name the file to write, as in -o probe.npy");
  if (flags.probe)
    return lab::probe(flags.output);
  if (flags.infer)
    return lab::infer({flags.getEvidence(), ArrayRef<std::string>(flags.pairs),
                       flags.known, flags.source, flags.output},
                      flags.getKernelOptions());
  if (!flags.show && !flags.sweep)
    return runWithPlainFormat(flags);

  Expected<AnyFormat> format = parseAnyFormat(flags.format);
  if (!format)
    return format.takeError();
  if (flags.show)
    return lab::show(*format, flags.decode, flags.list,
                     flags.getKernelOptions());
  auto workload = readWorkload(flags, *format);
  if (!workload)
    return workload.takeError();
  return lab::sweep(
      *format, **workload,
      {ArrayRef<std::string>(flags.vary), flags.run.histogram, flags.html});
}

static Expected<ExitStatus> run(const Flags &flags) {
  Expected<Finding> finding = runCommand(flags);
  if (!finding)
    return finding.takeError();
  if (flags.json)
    outs() << formatv("{0:2}\n", json::Value(std::move(finding->json)));
  else
    outs() << finding->text;
  return finding->failed ? kCheckFailed : kSuccess;
}

int main(int argc, char **argv) {
  return runTool("fmt-lab",
                 "Inspects, grades, sweeps, identifies and chooses formats\n",
                 argc, argv, run);
}
