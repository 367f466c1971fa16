//===- Executable.cpp - Running what fmt-to-gpu compiled ------------------===//

#include "fmt-mlir/Cuda/Executable.h"

#include "Call.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "llvm/ADT/ScopeExit.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

Executable::Executable(std::shared_ptr<const FmtModel> model, std::string ptx,
                       std::vector<std::string> failures)
    : model(std::move(model)), ptx(std::move(ptx)),
      failures(std::move(failures)) {}

Executable::~Executable() = default;

Expected<LoadedCode &> Executable::load(const Stream &stream) {
  std::scoped_lock lock(mutex);
  std::unique_ptr<LoadedCode> &code = loaded[&stream.getDevice()];
  int64_t slots = kCountersSlot + model->numCounters + model->numHistogramBins;
  if (!code)
    if (Error error =
            LoadedCode::load(stream.getOwn(), ptx, slots * 8).moveInto(code))
      return error;
  return *code;
}

Error Executable::checkFailure(uint64_t number) const {
  if (number == 0)
    return Error::success();
  return createStringError("the model failed: " + failures.at(number - 1));
}

Expected<Run> Executable::start(const FmtCall &call, const Stream &stream,
                                ScratchAllocator provide) {
  Expected<LoadedCode &> code = load(stream);
  if (!code)
    return code.takeError();
  const Device &device = stream.getDevice();
  Run run;
  run.executable = shared_from_this();
  run.device = &device;
  if (Error error = code->takeMailbox().moveInto(run.mailbox))
    return error;

  Mailbox &mailbox = *run.mailbox;
  char *state = mailbox.state.get();
  Handle handle = stream.getHandle();
  // Also after a failure, the stream may have work that uses the mailbox.
  scope_exit recordEnd(
      [&] { device.tryCall(&Driver::recordEvent, mailbox.end, handle); });
  if (Error error = device.call("start a call", &Driver::recordEvent,
                                mailbox.start, handle))
    return error;
  if (Error error = device.call("start a call", &Driver::fill, state, 0,
                                code->stateBytes, handle))
    return error;
  if (Error error = Call(*this, *code, call, stream, provide, state).run())
    return error;
  if (Error error = device.call("copy the counts", &Driver::download,
                                mailbox.copy, state, code->stateBytes, handle))
    return error;
  return run;
}

bool Run::isDone() const {
  return device->tryCall(&Driver::queryEvent, mailbox->end) != Status::NotReady;
}

Expected<Run::Outcome> Run::finish() const {
  if (Error error = device->waitFor(&Driver::queryEvent, mailbox->end))
    return error;
  if (Error error = executable->checkFailure(mailbox->copy[kFailureSlot]))
    return error;
  float milliseconds = 0;
  if (Error error = device->call("time a call", &Driver::getMilliseconds,
                                 &milliseconds, mailbox->start, mailbox->end))
    return error;
  const FmtModel &model = executable->getModel();
  ArrayRef counters(mailbox->copy + kCountersSlot, model.numCounters);
  return Outcome{counters, ArrayRef(counters.end(), model.numHistogramBins),
                 milliseconds / 1e3};
}
