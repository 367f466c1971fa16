//===- Interrupt.cpp - Stopping long work ---------------------------------===//

#include "fmt-mlir/Runtime/Interrupt.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Runtime/Runtime.h"
#include <ctime>
#include <utility>

using namespace mlir::fmt;

namespace {
struct Poller {
  FmtStopCheck check = nullptr;
  bool answer = false;
  /// When to ask again, in milliseconds.
  int64_t due = 0;
};
} // namespace

static thread_local Poller poller;
static thread_local std::atomic<bool> *sharedFlag;
static constexpr int64_t kMillisecondsBetweenChecks = 50;

static int64_t getMilliseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

FmtStopCheck fmtSetStopCheck(FmtStopCheck check) {
  return std::exchange(poller, {check, false,
                                getMilliseconds() + kMillisecondsBetweenChecks})
      .check;
}

bool mlir::fmt::isInterrupted() {
  if (poller.check && getMilliseconds() >= poller.due) {
    DefaultFloatEnvironment environment;
    poller.answer = poller.check();
    poller.due = getMilliseconds() + kMillisecondsBetweenChecks;
  }
  if (sharedFlag && poller.answer)
    *sharedFlag = true;
  return sharedFlag ? sharedFlag->load() : poller.answer;
}

SharedInterrupt::SharedInterrupt(std::atomic<bool> &flag)
    : outer(std::exchange(sharedFlag, &flag)) {}

SharedInterrupt::~SharedInterrupt() { sharedFlag = outer; }
