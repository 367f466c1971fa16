//===- Devices.cpp - The C interface of calls on a GPU --------------------===//

#include "Support.h"
#include "fmt-mlir/Driver/Rounder.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

struct FmtStartedRun {
  Program program;
  cuda::Run run;
};

static bool respondOn(const FmtStream &given, FmtBytes *answer,
                      function_ref<Error(const cuda::Stream &)> body) {
  return respond(answer, [&](raw_ostream &) {
    Expected<cuda::Stream> stream =
        cuda::Stream::borrow(given.device, given.handle);
    return stream ? body(*stream) : stream.takeError();
  });
}

bool fmtDeviceDescribe(const char *device, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<std::optional<unsigned>> gpu = cuda::parseDevice(device);
    if (!gpu)
      return gpu.takeError();
    if (!*gpu) {
      os << json::Value(nullptr);
      return Error::success();
    }
    Expected<cuda::Stream> stream = cuda::Stream::get(**gpu);
    if (stream)
      os << json::Value(json::Object{
          {"number", **gpu}, {"name", toJSONText(stream->getDeviceName())}});
    return stream.takeError();
  });
}

bool fmtDeviceAllocate(const FmtStream *stream, size_t bytes, FmtTensor *memory,
                       FmtBytes *answer) {
  return respondOn(*stream, answer, [&](const cuda::Stream &on) {
    Expected<std::shared_ptr<char>> block = on.allocate(bytes);
    if (block)
      *memory = handOver(Tensor::adopt(DType::UI8, bytes, std::move(*block)));
    return block.takeError();
  });
}

bool fmtDeviceUpload(const FmtStream *stream, void *to, const void *from,
                     size_t bytes, FmtBytes *answer) {
  return respondOn(*stream, answer, [&](const cuda::Stream &on) {
    return on.upload(to, from, bytes);
  });
}

bool fmtDeviceDownload(const FmtStream *stream, void *to, const void *from,
                       size_t bytes, FmtBytes *answer) {
  return respondOn(*stream, answer, [&](const cuda::Stream &on) {
    return on.download(to, from, bytes);
  });
}

bool fmtRounderCreateOnDevice(const char *format, const char *dtype,
                              bool givesCarrier, FmtProgram **program,
                              FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<Format> parsed = readFloatFormat(format);
    if (!parsed)
      return parsed.takeError();
    Expected<DType> input = readDType(dtype);
    if (!input)
      return input.takeError();
    RounderOptions options;
    options.counters = false;
    options.gpu = 0;
    options.givesCarrier = givesCarrier;
    Expected<Rounder> compiled = Rounder::compile(*parsed, *input, options);
    if (compiled)
      *program = new FmtProgram{compiled->getProgram()};
    return compiled.takeError();
  });
}

bool fmtProgramStart(const FmtProgram *program, const FmtTensor *arguments,
                     size_t numArguments, const FmtRunOptions *options,
                     const FmtDeviceOptions *device, FmtStartedRun **run,
                     FmtBytes *answer) {
  return respondOn(
      device->stream, answer, [&](const cuda::Stream &stream) -> Error {
        Expected<std::vector<Tensor>> tensors =
            borrowAll({arguments, numArguments});
        if (!tensors)
          return tensors.takeError();
        auto allocateResult = [&](size_t index, ArrayRef<int64_t> shape,
                                  int64_t bytes) {
          return device->allocate(device->user, index, shape.data(),
                                  shape.size(), bytes);
        };
        auto allocateScratch = [&](int64_t bytes) {
          return device->allocate(device->user, -1, &bytes, 1, bytes);
        };
        RunOptions runOptions = unwrap(options);
        Expected<StartedRun> started = program->program.start(
            *tensors, runOptions,
            device->allocate
                ? DeviceOptions{stream, allocateResult, allocateScratch}
                : DeviceOptions{stream});
        if (started)
          *run = new FmtStartedRun{program->program, std::move(started->run)};
        return started.takeError();
      });
}

bool fmtStartedRunIsDone(const FmtStartedRun *run) { return run->run.isDone(); }

bool fmtStartedRunFinish(const FmtStartedRun *run, double *seconds,
                         FmtBytes *origins, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<RunResult> outcome = run->program.finish(run->run);
    if (!outcome)
      return outcome.takeError();
    *seconds = outcome->seconds;
    writeOutcome(*outcome, origins, os);
    return Error::success();
  });
}

void fmtStartedRunDestroy(FmtStartedRun *run) { delete run; }
