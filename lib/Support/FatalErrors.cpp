//===- FatalErrors.cpp - Surviving LLVM's errors --------------------------===//
//
// LLVM's handlers must not return, so they throw. CrashRecoveryContext would
// need signal handlers, which belong to the program that loads this library.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Support/FatalErrors.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/SaveAndRestore.h"
#include <stdexcept>

using namespace llvm;

static thread_local bool isCatching = false;

/// If this returns, LLVM ends the process.
static void handleFatalError(void *, const char *reason, bool) {
  if (isCatching)
    throw std::runtime_error(reason);
  errs() << "LLVM ERROR: " << reason << "\n";
}

static void handleBadAlloc(void *, const char *, bool) {
  throw std::bad_alloc();
}

Error mlir::fmt::catchFatalErrors(function_ref<Error()> body) {
  [[maybe_unused]] static const bool isInstalled = [] {
    install_fatal_error_handler(handleFatalError);
    install_bad_alloc_error_handler(handleBadAlloc);
    return true;
  }();
  SaveAndRestore catching(isCatching, true);
  try {
    return body();
  } catch (const std::bad_alloc &) {
    return createStringError("out of memory");
  } catch (const std::exception &error) {
    return createStringError(Twine("fmt-mlir failed: ") + error.what());
  }
}
