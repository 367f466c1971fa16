//===- LoadedCode.cpp - A program's kernels on one GPU --------------------===//

#include "LoadedCode.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

Expected<std::unique_ptr<LoadedCode>> LoadedCode::load(const Stream &own,
                                                       const std::string &ptx,
                                                       int64_t stateBytes) {
  constexpr int kErrorLog = 5, kErrorLogBytes = 6;
  std::unique_ptr<LoadedCode> code(new LoadedCode(own, stateBytes));
  char log[1024] = {};
  int options[] = {kErrorLog, kErrorLogBytes};
  void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
  if (Error error = code->device.call("load the kernels", &Driver::loadModule,
                                      &code->module, ptx.c_str(),
                                      std::size(options), options, values))
    return createStringError(
        StringRef(toString(std::move(error)) + "\n" + log).rtrim());
  return code;
}

LoadedCode::~LoadedCode() {
  for (Mailbox &mailbox : mailboxes) {
    if (mailbox.end)
      device.tryCall(&Driver::waitForEvent, mailbox.end);
    for (Handle event : {mailbox.start, mailbox.end})
      if (event)
        device.tryCall(&Driver::destroyEvent, event);
    if (mailbox.copy)
      device.tryCall(&Driver::freePinned, mailbox.copy);
  }
  if (module)
    device.tryCall(&Driver::unloadModule, module);
}

Expected<Handle> LoadedCode::getFunction(const char *name) {
  std::scoped_lock lock(mutex);
  Handle &function = functions[name];
  if (!function)
    if (Error error =
            device.call(Twine("find the kernel ") + name, &Driver::getFunction,
                        &function, module, name))
      return error;
  return function;
}

Expected<void *> LoadedCode::getCopy(const void *constant, int64_t bytes) {
  std::scoped_lock lock(mutex);
  if (bytes == 0)
    return nullptr;
  if (auto found = copies.find(constant); found != copies.end())
    return found->second.get();
  Expected<std::shared_ptr<char>> copy = own.allocate(bytes);
  if (!copy)
    return copy.takeError();
  if (Error error = own.upload(copy->get(), constant, bytes))
    return error;
  // From now on, any stream may read it.
  if (Error error = own.wait())
    return error;
  return (copies[constant] = *copy).get();
}

Error LoadedCode::fill(Mailbox &mailbox) {
  if (Error error = own.allocate(stateBytes).moveInto(mailbox.state))
    return error;
  if (Error error =
          device.call("allocate pinned memory", &Driver::allocatePinned,
                      reinterpret_cast<void **>(&mailbox.copy), stateBytes))
    return error;
  for (Handle *event : {&mailbox.start, &mailbox.end})
    if (Error error =
            device.call("create an event", &Driver::createEvent, event, 0))
      return error;
  return own.wait();
}

Expected<std::shared_ptr<Mailbox>> LoadedCode::takeMailbox() {
  std::scoped_lock lock(mutex);
  auto found = find_if(mailboxes, [&](const Mailbox &each) {
    return !each.isTaken &&
           device.tryCall(&Driver::queryEvent, each.end) == Status::Success;
  });
  Mailbox &mailbox =
      found == mailboxes.end() ? mailboxes.emplace_back() : *found;
  mailbox.isTaken = true;
  if (!mailbox.state)
    if (Error error = fill(mailbox))
      return error;
  return std::shared_ptr<Mailbox>(&mailbox, [this](Mailbox *given) {
    std::scoped_lock lock(mutex);
    given->isTaken = false;
  });
}
