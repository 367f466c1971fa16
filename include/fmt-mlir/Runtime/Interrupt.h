//===- Interrupt.h - Stopping long work -------------------------*- C++ -*-===//

#ifndef FMT_MLIR_RUNTIME_INTERRUPT_H
#define FMT_MLIR_RUNTIME_INTERRUPT_H

namespace mlir::fmt {

inline constexpr char kInterrupted[] = "interrupted";

/// Whether the check that fmtSetStopCheck gave this thread wants it to stop.
/// This is cheap, as it seldom asks.
bool isInterrupted();

} // namespace mlir::fmt

#endif // FMT_MLIR_RUNTIME_INTERRUPT_H
