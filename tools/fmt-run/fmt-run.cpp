//===- fmt-run.cpp - Runs a model in emulated float formats ---------------===//

#include "fmt-mlir/Artifact/CHeader.h"
#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Flags/ModelFlags.h"
#include "fmt-mlir/Report/Html.h"
#include "fmt-mlir/Report/Progress.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "fmt-mlir/Support/Tool.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Timer.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

static constexpr StringLiteral kTool = "fmt-run";

namespace {
struct Flags {
  cl::OptionCategory category{"fmt-run options"};
  cl::opt<std::string> path{cl::Positional, cl::Required, cl::cat(category),
                            cl::desc("<model.mlir>")};
  ModelFlags model{category};
  cl::opt<std::string> output{
      "output", cl::value_desc("file"), cl::cat(category),
      cl::desc("Write the results, by name, as .safetensors or .npz")};
  cl::opt<std::string> report{"report", cl::value_desc("file"),
                              cl::cat(category),
                              cl::desc("Write the report as JSON")};
  cl::opt<std::string> html{
      "html", cl::value_desc("file"), cl::cat(category),
      cl::desc("Write the report as one page, with histograms")};
  cl::opt<bool> compare{
      "compare", cl::cat(category),
      cl::desc("Also run unemulated in f64, and report each result's error")};
  cl::list<std::string> failOn{
      "fail-on", cl::value_desc("count=n"), cl::CommaSeparated,
      cl::cat(category),
      cl::desc("Exit with status 2 if a count is above n, as in underflow=0; "
               "repeatable")};
  cl::opt<unsigned> repeat{
      "repeat", cl::value_desc("n"), cl::init(1), cl::cat(category),
      cl::desc("Run n times for timing; results and counts are the first "
               "run's")};
  cl::opt<unsigned> top{
      "top", cl::value_desc("n"), cl::init(10), cl::cat(category),
      cl::desc("List the n worst lines, sites and results (default: 10)")};
  cl::opt<bool> explain{
      "explain", cl::cat(category),
      cl::desc("List the rule that each op gets, without running")};
  cl::opt<std::string> emitObject{
      "emit-object", cl::value_desc("file.o"), cl::cat(category),
      cl::desc("Write an object file and, beside it, a C header, without "
               "running")};
  cl::opt<std::string> emitPtx{
      "emit-ptx", cl::value_desc("file"), cl::cat(category),
      cl::desc("Write the kernels of --device cuda, without running")};
  cl::opt<std::string> symbol{
      "symbol", cl::value_desc("name"), cl::cat(category),
      cl::desc("Start the names in those files with this (default: the object "
               "file's stem)")};
};

/// One --fail-on.
struct Limit {
  Count count;
  uint64_t most;
};
} // namespace

static Expected<std::vector<Limit>> parseLimits(const Flags &flags) {
  if (!flags.failOn.empty() && flags.model.noCounters)
    return createStringError("--fail-on and --no-counters exclude each other");
  std::vector<Limit> limits;
  for (StringRef text : flags.failOn) {
    auto [name, number] = text.split('=');
    Expected<Count> count = parseKeyword<Count>("count", name.trim());
    if (!count)
      return createStringError("--fail-on " + text + ": " +
                               toString(count.takeError()));
    uint64_t most = 0;
    if (number.trim().getAsInteger(10, most))
      return createStringError("--fail-on " + text +
                               ": expected a whole number, as in " + name +
                               "=0");
    limits.push_back({*count, most});
  }
  return limits;
}

static ExitStatus checkLimits(ArrayRef<Limit> limits, const Report &report) {
  ExitStatus status = kSuccess;
  for (const Limit &limit : limits) {
    uint64_t actual = sumCounts(report.counts.value())[limit.count];
    if (actual <= limit.most)
      continue;
    errs() << kTool << ": check failed: " << toKeyword(limit.count) << " is "
           << spellCount(actual) << ", above the limit of "
           << spellCount(limit.most) << "\n";
    status = kCheckFailed;
  }
  return status;
}

/// Calls `step`, and adds the time that it takes to `seconds`.
template <typename Step>
static auto timed(double &seconds, Step step) {
  double start = TimeRecord::getCurrentTime().getWallTime();
  auto result = step();
  seconds += TimeRecord::getCurrentTime().getWallTime() - start;
  return result;
}

static Expected<RunAccuracy> compareWithF64(const Flags &flags,
                                            const Model &model,
                                            ArrayRef<Tensor> inputs,
                                            ArrayRef<NamedTensor> results) {
  Expected<std::vector<NamedTensor>> reference =
      runInF64(model, inputs, flags.model.getCompileOptions(),
               flags.model.getRunOptions());
  if (!reference)
    return reference.takeError();
  return compareResults(results, *reference, flags.model.seed);
}

/// Runs the model once more, with a counter at each op.
static Error findOrigins(const Flags &flags, const Model &model,
                         ArrayRef<Tensor> inputs, Report &report) {
  CompileOptions options = flags.model.getCompileOptions();
  options.histogram = false;
  options.watch = Watch::Origins;
  Expected<Program> program = Program::compile(model, options);
  if (!program)
    return program.takeError();
  Expected<RunResult> run = program->run(inputs, flags.model.getRunOptions());
  if (run)
    report.origins = std::move(run->origins);
  return run.takeError();
}

/// Runs the model, and writes its results.
static Expected<Report> runModel(const Flags &flags, const Policy &policy) {
  Progress progress;
  progress.show("Reading the model");
  Timing timing;
  Expected<Model> written = timed(timing.compileSeconds, [&] {
    return Model::readFile(flags.path, flags.model.entry);
  });
  if (!written)
    return written.takeError();
  Expected<Model> model =
      timed(timing.compileSeconds, [&] { return written->emulate(policy); });
  if (!model)
    return model.takeError();

  if (!flags.failOn.empty() && model->getInfo().sites.empty())
    return createStringError("--fail-on cannot fail, as nothing is rounded; "
                             "--explain shows which ops take a format");

  // Mistakes in the files show before the slow part of compiling.
  const Signature &signature = model->getInfo().signature;
  if (!flags.output.empty())
    if (Error error =
            checkTensorFileName(flags.output, signature.results.size()))
      return error;
  Expected<std::vector<Tensor>> inputs = flags.model.readInputs(signature);
  if (!inputs)
    return inputs.takeError();

  progress.show("Compiling");
  CompileOptions options = flags.model.getCompileOptions();
  options.histogram |= options.counters && !flags.html.empty();
  options.watch = Watch::Alarm;
  Expected<Program> program = timed(
      timing.compileSeconds, [&] { return Program::compile(*model, options); });
  if (!program)
    return program.takeError();
  progress.show("");
  for (const std::string &warning : program->getInfo().warnings)
    errs() << warning << "\n";
  Expected<Report> report = startReport(program->getInfo(), options.cpu);
  if (!report)
    return report;

  std::vector<NamedTensor> results;
  for (unsigned run = 0; run < flags.repeat; ++run) {
    progress.show("Run", run, flags.repeat);
    Expected<RunResult> result =
        program->run(*inputs, flags.model.getRunOptions());
    if (!result)
      return result.takeError();
    timing.runSeconds.push_back(result->seconds);
    if (run == 0) {
      report->counts = std::move(result->counts);
      report->origins = std::move(result->origins);
      results = std::move(result->results);
    }
  }
  if (options.gpu)
    timing.device = cantFail(cuda::Stream::get(*options.gpu)).getDeviceName();
  report->timing = std::move(timing);
  if (!flags.output.empty())
    if (Error error = writeTensors(flags.output, results))
      return error;

  if (report->counts && !report->origins) {
    progress.show("Looking for the origins of infinities and NaNs");
    if (Error error = findOrigins(flags, *model, *inputs, *report))
      errs() << report->warnings.emplace_back(
                    "warning: only overflows are listed as origins, because " +
                    toString(std::move(error)))
             << "\n";
  }
  // An infinity that no op made is a mask.
  if (!report->counts || !report->getOrigins().empty() ||
      sumCounts(*report->counts)[Count::NaN])
    if (Error error =
            countNonFinite(results).moveInto(report->nonFiniteResults))
      return error;
  if (flags.compare) {
    progress.show("Running in f64");
    if (Error error = compareWithF64(flags, *written, *inputs, results)
                          .moveInto(report->accuracy))
      return error;
    // A mask that is infinite in f64 too does no harm.
    if (std::isfinite(report->getError().value_or(0)))
      report->nonFiniteResults = 0;
  }
  return report;
}

static Error writeReports(const Flags &flags, const Report &report) {
  if (sys::path::extension(flags.report) == ".html")
    errs() << "warning: --report writes JSON; for a page, use --html\n";
  if (!flags.report.empty())
    if (Error error = writeText(flags.report, [&](raw_ostream &os) {
          os << formatv("{0:2}\n", toJSON(report));
        }))
      return error;
  if (flags.html.empty())
    return Error::success();
  return writeText(flags.html, [&](raw_ostream &os) { writeHtml(os, report); });
}

/// Refuses the flags that --emit-object and --emit-ptx would ignore, and the
/// other way round.
static Error checkEmitFlags(const Flags &flags) {
  bool isForGpu = flags.model.getCompileOptions().gpu.has_value();
  if (flags.emitObject.empty() && !flags.symbol.empty())
    return createStringError("--symbol needs --emit-object");
  if (!flags.emitPtx.empty() && !isForGpu)
    return createStringError("--emit-ptx needs --device cuda");
  if (!flags.emitObject.empty() && isForGpu)
    return createStringError("--emit-object writes code for the CPU; for "
                             "--device cuda, use --emit-ptx");
  const cl::opt<std::string> &emit =
      isForGpu ? flags.emitPtx : flags.emitObject;
  if (emit.empty())
    return Error::success();
  std::reference_wrapper<const cl::Option> forRuns[] = {
      flags.model.inputs, flags.model.roundInputs,
      flags.model.seed,   flags.output,
      flags.report,       flags.html,
      flags.compare,      flags.failOn,
      flags.repeat,       flags.top,
      flags.explain};
  // The command that ran a model can give its kernels by one more flag.
  for (const cl::Option &option :
       ArrayRef(forRuns).drop_front(isForGpu ? 3 : 0))
    if (option.getNumOccurrences())
      return createStringError("--" + emit.ArgStr + " and --" + option.ArgStr +
                               " exclude each other");
  if (!isForGpu && sys::path::extension(flags.emitObject) != ".o")
    return createStringError("--emit-object " + flags.emitObject +
                             ": expected a name that ends in .o");
  return Error::success();
}

/// Compiles without running, and prints the warnings.
static Expected<CompiledProgram> compileOnly(const Flags &flags,
                                             const Policy &policy,
                                             const CompileOptions &options) {
  Progress progress;
  progress.show("Compiling");
  Expected<Model> written = Model::readFile(flags.path, flags.model.entry);
  if (!written)
    return written.takeError();
  Expected<Model> model = written->emulate(policy);
  if (!model)
    return model.takeError();
  Expected<CompiledProgram> program = model->compile(options);
  if (!program)
    return program;
  progress.show("");
  for (const std::string &warning : program->info.warnings)
    errs() << warning << "\n";
  return program;
}

static Error emitPtx(const Flags &flags, const Policy &policy) {
  CompileOptions options = flags.model.getCompileOptions();
  options.watch = Watch::Alarm;
  Expected<CompiledProgram> program = compileOnly(flags, policy, options);
  if (!program)
    return program.takeError();
  return writeText(flags.emitPtx,
                   [&](raw_ostream &os) { os << program->device->ptx; });
}

static Error emitObject(const Flags &flags, const Policy &policy) {
  StringRef prefix = flags.symbol.empty() ? sys::path::stem(flags.emitObject)
                                          : StringRef(flags.symbol);
  SmallString<128> header(flags.emitObject);
  sys::path::replace_extension(header, "h");
  if (Error error = joinErrors(checkCPrefix(prefix), checkIsGenerated(header)))
    return error;
  CompileOptions options = flags.model.getCompileOptions();
  options.symbol = getModelSymbol(prefix);
  Expected<CompiledProgram> program = compileOnly(flags, policy, options);
  if (!program)
    return program.takeError();
  // Grading runs kernels, and this machine may not run those for --cpu.
  Expected<Report> report = startReport(program->info);
  if (!report)
    return report.takeError();

  // Nested, so that a failure to write the header keeps the old object too.
  return writeFile(flags.emitObject, [&](raw_ostream &object) {
    object << program->code.objects.front();
    return writeText(header, [&](raw_ostream &os) {
      writeCHeader(os, prefix, *program, *report);
    });
  });
}

static Expected<ExitStatus> run(const Flags &flags) {
  const std::string outputs[] = {flags.output, flags.report, flags.html,
                                 flags.emitObject, flags.emitPtx};
  reserveOutputs(outputs);
  Expected<Policy> policy = flags.model.getPolicy();
  if (!policy)
    return policy.takeError();
  if (Error error = checkEmitFlags(flags))
    return error;
  std::vector<std::string> read = flags.model.getPaths();
  read.push_back(flags.path);
  if (Error error = checkOutputs(outputs, read))
    return error;
  if (!flags.emitObject.empty() || !flags.emitPtx.empty()) {
    if (Error error =
            (flags.emitPtx.empty() ? emitObject : emitPtx)(flags, *policy))
      return error;
    return kSuccess;
  }

  Expected<std::vector<Limit>> limits = parseLimits(flags);
  if (!limits)
    return limits.takeError();
  if (flags.repeat == 0)
    return createStringError("--repeat must be at least 1");
  if (flags.compare)
    if (Error error = checkComparable(*policy))
      return error;

  if (flags.explain) {
    Expected<Model> model = Model::readFile(flags.path, flags.model.entry);
    if (!model)
      return model.takeError();
    if (Error error = model->explain(outs(), *policy))
      return error;
    return kSuccess;
  }

  Expected<Report> report = runModel(flags, *policy);
  if (!report)
    return report.takeError();
  // The files come first, in case a reader of the summary closes its pipe.
  Error error = writeReports(flags, *report);
  bool isPiped = isStandardOutput(flags.report) || isStandardOutput(flags.html);
  printSummary(isPiped ? errs() : outs(), *report, flags.top);
  outs().flush();
  if (error)
    return error;
  return checkLimits(*limits, *report);
}

int main(int argc, char **argv) {
  return runTool(
      kTool,
      "Runs an MLIR model in any float format, and counts what is lost\n", argc,
      argv, run);
}
