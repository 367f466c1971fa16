//===- Interrupt.h - Stopping long work -------------------------*- C++ -*-===//

#ifndef FMT_MLIR_RUNTIME_INTERRUPT_H
#define FMT_MLIR_RUNTIME_INTERRUPT_H

#include <atomic>

namespace mlir::fmt {

inline constexpr char kInterrupted[] = "interrupted";

/// Whether the check that fmtSetStopCheck gave this thread wants it to stop.
/// This is cheap, as it seldom asks.
bool isInterrupted();

/// While this lives, the thread is interrupted if `flag` is set, and sets it if
/// it finds itself interrupted.
class SharedInterrupt {
public:
  explicit SharedInterrupt(std::atomic<bool> &flag);
  ~SharedInterrupt();
  SharedInterrupt(const SharedInterrupt &) = delete;
  SharedInterrupt &operator=(const SharedInterrupt &) = delete;

private:
  std::atomic<bool> *outer;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_RUNTIME_INTERRUPT_H
