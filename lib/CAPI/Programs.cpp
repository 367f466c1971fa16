//===- Programs.cpp - The C interface of compiled programs ----------------===//

#include "Support.h"
#include "fmt-mlir/Driver/Rounder.h"
#include "fmt-mlir/Lab/Sharing.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

struct FmtRounder {
  Rounder rounder;
  bool givesCodes;
};

RunOptions capi::unwrap(const FmtRunOptions *options) {
  return {.seed = options->seed,
          .callNumber = options->callNumber,
          .threads = options->threads};
}

bool fmtCpuDescribe(const char *cpu, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) {
    Expected<Cpu> found = Cpu::get(cpu);
    if (found)
      os << found->name << ": " << join(found->features, ",");
    return found.takeError();
  });
}

Expected<Model> capi::emulateText(StringRef text, StringRef name,
                                  StringRef entry, const Policy &policy) {
  Expected<Model> model = Model::parse(text, name, entry);
  return model ? model->emulate(policy) : model.takeError();
}

namespace {
/// What fmtCompile is asked for.
struct Request {
  CompileOptions options;
  /// The one pass to keep.
  std::optional<Direction> pass = {};
  std::optional<Offer> offer = {};
  bool passesHistories = false;
};
} // namespace

/// Reads the options that come as keys of a resolved policy.
static Error readRequest(StringRef resolvedPolicy, Request &request) {
  Expected<json::Value> value = json::parse(resolvedPolicy);
  if (!value)
    return value.takeError();
  const json::Object *object = value->getAsObject();
  if (!object)
    return Error::success();
  request.options.varyLayout =
      object->getBoolean("vary_layout").value_or(false);
  request.options.absorption = object->getBoolean("absorption").value_or(false);
  request.options.frozen = object->getBoolean("frozen").value_or(false);
  request.passesHistories = object->getBoolean("histories").value_or(false);
  if (const json::Array *formats = object->getArray("offer"))
    if (Error error =
            readFormats(*formats).moveInto(request.offer.emplace().formats))
      return error;
  if (Error error =
          cuda::parseDevice(object->getString("device").value_or("cpu"))
              .moveInto(request.options.gpu))
    return error;
  if (std::optional<StringRef> pass = object->getString("pass"))
    if (Error error =
            parseKeyword<Direction>("pass", *pass).moveInto(request.pass))
      return error;
  return parseKeyword<Watch>("watch",
                             object->getString("watch").value_or("none"))
      .moveInto(request.options.watch);
}

bool fmtCompile(const char *text, size_t size, const char *name,
                const char *entry, const char *resolvedPolicy,
                const FmtCompileOptions *options, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Request request{.options = {.cpu = options->cpu,
                                .counters = options->counters,
                                .histogram = options->histogram}};
    if (Error error = readRequest(resolvedPolicy, request))
      return error;
    Expected<Policy> policy = readResolvedPolicy(resolvedPolicy);
    if (!policy)
      return policy.takeError();
    policy->passesHistories = request.passesHistories && !request.pass;
    Expected<Model> model = Model::parse({text, size}, name, entry);
    if (model)
      model = request.offer ? model->emulate(*policy, *request.offer)
                            : model->emulate(*policy);
    if (model && request.pass)
      model = model->splitGradient(*request.pass);
    if (!model)
      return model.takeError();
    Expected<CompiledProgram> compiled = model->compile(request.options);
    if (compiled)
      compiled->serialize(os);
    return compiled.takeError();
  });
}

bool fmtExplain(const char *text, size_t size, const char *name,
                const char *entry, const char *resolvedPolicy,
                FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<Policy> policy = readResolvedPolicy(resolvedPolicy);
    if (!policy)
      return policy.takeError();
    Expected<Model> model = Model::parse({text, size}, name, entry);
    return model ? model->explain(os, *policy) : model.takeError();
  });
}

static json::Value describe(const Port &port) {
  return json::Object{{"name", toJSONText(port.name)},
                      {"dtype", getInfo(port.dtype).name},
                      {"shape", json::Array(port.shape)}};
}

bool fmtImport(const char *text, size_t size, const char *name,
               FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<Model> model = Model::parse({text, size}, name);
    if (!model)
      return model.takeError();
    std::string printed;
    raw_string_ostream stream(printed);
    model->print(stream);
    const Signature &signature = model->getInfo().signature;
    os << json::Value(json::Object{
        {"module", std::move(printed)},
        {"warnings", model->getInfo().warnings},
        {"diagnostics", model->getInfo().diagnostics},
        {"arguments", json::Array(map_range(signature.arguments, describe))}});
    return Error::success();
  });
}

static json::Value describeProgram(const ProgramInfo &info,
                                   const Program &code) {
  return json::Object{
      {"arena_bytes", code.getArenaBytes()},
      {"arguments", json::Array(map_range(info.signature.arguments, describe))},
      {"results", json::Array(map_range(info.signature.results, describe))},
      {"formats", info.formats},
      {"sites", info.sites},
      {"choices", info.choices},
      {"histories", info.histories},
      {"frozen", info.frozen},
      {"diagnostics", info.diagnostics},
      {"warnings", json::Array(map_range(info.warnings, toJSONText))}};
}

bool fmtProgramLoad(const char *code, size_t size, FmtProgram **program,
                    FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<CompiledProgram> compiled =
        CompiledProgram::deserialize({code, size});
    if (!compiled)
      return compiled.takeError();
    Expected<Program> loaded = Program::load(std::move(*compiled));
    if (!loaded)
      return loaded.takeError();
    os << describeProgram(loaded->getInfo(), *loaded);
    *program = new FmtProgram{std::move(*loaded)};
    return Error::success();
  });
}

bool fmtProgramShare(const FmtProgram *shared, const char *text, size_t size,
                     const char *name, const char *entry,
                     const char *resolvedPolicy, FmtProgram **program,
                     FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<Policy> policy = readResolvedPolicy(resolvedPolicy);
    if (!policy)
      return policy.takeError();
    Expected<Model> model = emulateText({text, size}, name, entry, *policy);
    if (!model)
      return model.takeError();
    const ProgramInfo &from = shared->program.getInfo(), &to = model->getInfo();
    std::optional<int32_t> layout;
    if (from.variesLayout && from.formats.size() == 1 && to.formats.size() == 1)
      layout = lab::getLayoutFor(from.formats.front(), to.formats.front());
    if (!layout)
      return createStringError("the program cannot run under this policy");
    ProgramInfo info = lab::describeShared(from, to.formats.front());
    info.warnings = to.warnings;
    info.diagnostics = to.diagnostics;
    os << describeProgram(info, shared->program);
    *program = new FmtProgram{shared->program, layout};
    return Error::success();
  });
}

void fmtProgramDestroy(FmtProgram *program) { delete program; }

bool fmtProgramRun(const FmtProgram *program, const FmtTensor *arguments,
                   size_t numArguments, const FmtRunOptions *options,
                   FmtTensor *results, FmtBytes *answer) {
  return fmtProgramRunWatched(program, arguments, numArguments, options,
                              results, nullptr, answer);
}

Expected<std::vector<Tensor>> capi::borrowAll(ArrayRef<FmtTensor> given) {
  std::vector<Tensor> tensors;
  for (const FmtTensor &each : given) {
    Expected<Tensor> tensor = borrow(each);
    if (!tensor)
      return tensor.takeError();
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

void capi::writeOutcome(const RunResult &run, FmtBytes *origins,
                        raw_ostream &os) {
  if (run.counts)
    writeCounts(os, *run.counts);
  if (origins)
    respond(origins, [&](raw_ostream &list) {
      list << json::Value(run.origins);
      return Error::success();
    });
}

/// Adds the argument that the caller does not see, if there is one.
static Expected<std::vector<Tensor>>
borrowArguments(const FmtProgram &program, ArrayRef<FmtTensor> arguments) {
  Expected<std::vector<Tensor>> tensors = borrowAll(arguments);
  if (tensors && program.layout)
    tensors->push_back(
        Tensor::view<int32_t>(DType::I32, *program.layout).reshape({}));
  return tensors;
}

bool fmtProgramFreeze(const FmtProgram *program, const FmtTensor *arguments,
                      size_t numArguments, const FmtRunOptions *options,
                      FmtProgram **frozen, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<std::vector<Tensor>> tensors =
        borrowArguments(*program, {arguments, numArguments});
    if (!tensors)
      return tensors.takeError();
    Expected<Program> made = program->program.freeze(*tensors, unwrap(options));
    if (made)
      *frozen = new FmtProgram{std::move(*made), program->layout};
    return made.takeError();
  });
}

/// Gives the results of a run, and writes its counts to `os`.
static Expected<std::vector<NamedTensor>>
runProgram(const FmtProgram &program, ArrayRef<FmtTensor> arguments,
           const RunOptions &options, FmtBytes *origins, raw_ostream &os) {
  Expected<std::vector<Tensor>> tensors = borrowArguments(program, arguments);
  if (!tensors)
    return tensors.takeError();
  Expected<RunResult> run = program.program.run(*tensors, options);
  if (!run)
    return run.takeError();
  writeOutcome(*run, origins, os);
  return std::move(run->results);
}

bool fmtProgramRunWatched(const FmtProgram *program, const FmtTensor *arguments,
                          size_t numArguments, const FmtRunOptions *options,
                          FmtTensor *results, FmtBytes *origins,
                          FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<std::vector<NamedTensor>> made = runProgram(
        *program, {arguments, numArguments}, unwrap(options), origins, os);
    if (!made)
      return made.takeError();
    for (auto [index, result] : enumerate(*made))
      results[index] = handOver(std::move(result.tensor));
    return Error::success();
  });
}

bool fmtProgramRunInto(const FmtProgram *program, const FmtTensor *arguments,
                       size_t numArguments, const FmtRunOptions *options,
                       const FmtTensor *results, FmtBytes *origins,
                       FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<std::vector<Tensor>> destinations =
        borrowAll({results, program->program.getSignature().results.size()});
    if (!destinations)
      return destinations.takeError();
    RunOptions runOptions = unwrap(options);
    runOptions.destinations = *destinations;
    return runProgram(*program, {arguments, numArguments}, runOptions, origins,
                      os)
        .takeError();
  });
}

bool fmtRounderCreate(const char *format, const char *dtype, bool codes,
                      FmtRounder **rounder, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<Format> parsed = readFloatFormat(format);
    if (!parsed)
      return parsed.takeError();
    Expected<DType> input = readDType(dtype);
    if (!input)
      return input.takeError();
    RounderOptions options;
    options.counters = false;
    options.codes = codes;
    Expected<Rounder> compiled = Rounder::compile(*parsed, *input, options);
    if (compiled)
      *rounder = new FmtRounder{std::move(*compiled), codes};
    return compiled.takeError();
  });
}

void fmtRounderDestroy(FmtRounder *rounder) { delete rounder; }

bool fmtRounderRun(const FmtRounder *rounder, const FmtTensor *values,
                   const FmtRunOptions *options, FmtTensor *result,
                   FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<Tensor> tensor = borrow(*values);
    if (!tensor)
      return tensor.takeError();
    Expected<RoundedValues> rounded =
        rounder->rounder.round(*tensor, unwrap(options));
    if (rounded)
      *result = handOver(rounded->codes.value_or(rounded->values));
    return rounded.takeError();
  });
}

bool fmtRounderRunInto(const FmtRounder *rounder, const FmtTensor *values,
                       const FmtRunOptions *options, const FmtTensor *result,
                       FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    if (rounder->givesCodes)
      return createStringError("only fmtRounderRun gives codes");
    Expected<std::vector<Tensor>> tensors = borrowAll({*values, *result});
    if (!tensors)
      return tensors.takeError();
    Tensor destination = tensors->back().flatten();
    RunOptions runOptions = unwrap(options);
    runOptions.destinations = destination;
    return rounder->rounder.round(tensors->front(), runOptions).takeError();
  });
}
