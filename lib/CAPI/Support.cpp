//===- Support.cpp - What the functions of the C interface share ----------===//

#include "Support.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Support/DiagnosticError.h"
#include "fmt-mlir/Support/FatalErrors.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "fmt-mlir/Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemAlloc.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

static thread_local std::vector<DiagnosticRecord> lastError;

bool capi::respond(FmtBytes *answer, function_ref<Error(raw_ostream &)> body) {
  DefaultFloatEnvironment environment;
  auto give = [&](StringRef text) {
    answer->data = static_cast<char *>(safe_calloc(text.size() + 1, 1));
    answer->size = text.size();
    llvm::copy(text, answer->data);
  };
  Error error = catchFatalErrors([&]() -> Error {
    std::string text;
    raw_string_ostream os(text);
    if (Error error = body(os))
      return error;
    give(text);
    return Error::success();
  });
  if (!error)
    return true;
  lastError.clear();
  SmallVector<std::string> messages;
  handleAllErrors(std::move(error), [&](const ErrorInfoBase &info) {
    append_range(lastError, getRecords(info));
    messages.push_back(info.message());
  });
  give(makeLinesPrintable(join(messages, "\n")));
  return false;
}

const char *fmtGetVersion() { return FMT_VERSION; }

bool fmtErrorDescribe(FmtBytes *answer) {
  return respond(answer, [](raw_ostream &os) {
    os << json::Value(lastError);
    return Error::success();
  });
}

void fmtBytesDestroy(FmtBytes *bytes) {
  std::free(bytes->data);
  *bytes = {};
}

struct FmtFloatEnvironment : DefaultFloatEnvironment {};

FmtFloatEnvironment *fmtFloatEnvironmentReset() {
  return new FmtFloatEnvironment;
}

void fmtFloatEnvironmentRestore(FmtFloatEnvironment *environment) {
  delete environment;
}

bool fmtFileWrite(const char *path, const char *contents, size_t size,
                  FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) {
    return writeText(path, [&](raw_ostream &os) { os.write(contents, size); });
  });
}

std::string capi::getMemberText(const json::Value &value, StringRef key) {
  const json::Object *object = value.getAsObject();
  const json::Value *member = object ? object->get(key) : nullptr;
  return formatv("{0}", member ? *member : nullptr);
}
