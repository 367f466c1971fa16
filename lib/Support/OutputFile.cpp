//===- OutputFile.cpp - Writing a file whole or not at all ----------------===//
//
// llvm::writeToOutput is not enough: after a failed write, it renames the
// partial file into place and then aborts.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Support/OutputFile.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ToolOutputFile.h"
#include <filesystem>

using namespace llvm;

using Writer = function_ref<Error(raw_ostream &)>;

static Error writeAndFlush(raw_fd_ostream &os, Writer write) {
  Error error = write(os);
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return joinErrors(std::move(error), errorCodeToError(code));
}

static bool isWrittenInPlace(StringRef path) {
  return path == "-" ||
         (sys::fs::exists(path) && !sys::fs::is_regular_file(path));
}

static Error replaceFile(StringRef path, Writer write) {
  if (isWrittenInPlace(path)) {
    std::error_code code;
    raw_fd_ostream os(path, code);
    return code ? errorCodeToError(code) : writeAndFlush(os, write);
  }

  // A link keeps pointing at the new contents.
  SmallString<128> target;
  if (sys::fs::real_path(path, target))
    target = path;
  SmallString<16> suffix;
  sys::fs::createUniquePath(".%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  std::string temporaryPath = (target + suffix).str();

  std::error_code code;
  ToolOutputFile temporary(temporaryPath, code, sys::fs::OF_None);
  if (code)
    return errorCodeToError(code);
  // Some file systems have no permissions to keep.
  if (ErrorOr<sys::fs::perms> permissions = sys::fs::getPermissions(target))
    std::ignore = sys::fs::setPermissions(temporaryPath, *permissions);
  if (Error error = writeAndFlush(temporary.os(), write))
    return error;
  return errorCodeToError(sys::fs::rename(temporaryPath, target));
}

Error mlir::fmt::writeFile(StringRef path, Writer write) {
  if (Error error = replaceFile(path, write))
    return createStringError("cannot write '" + path +
                             "': " + toString(std::move(error)));
  return Error::success();
}

static constexpr StringLiteral kIsInput =
    "this command reads that file; choose another name";

static std::vector<std::string> &getReservedOutputs() {
  static std::vector<std::string> outputs;
  return outputs;
}

void mlir::fmt::reserveOutputs(ArrayRef<std::string> outputs) {
  getReservedOutputs() = outputs.vec();
}

Error mlir::fmt::checkInput(StringRef path) {
  for (const std::string &output : getReservedOutputs())
    if (!isWrittenInPlace(output) && sys::fs::equivalent(path, output))
      return createStringError("cannot write '" + output + "': " + kIsInput);
  return Error::success();
}

/// Whether `input`, which may end in a format's overrides, names `file`.
static bool names(StringRef input, StringRef file) {
  auto [start, last] = input.rsplit(':');
  return sys::fs::equivalent(input, file) ||
         (last.contains('=') && names(start, file));
}

Error mlir::fmt::checkOutputs(ArrayRef<std::string> outputs,
                              ArrayRef<std::string> inputs) {
  if (count_if(outputs, isStandardOutput) > 1)
    return createStringError(
        "two outputs go to standard output; write one to a file");
  auto resolve = [](const std::string &path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(
        std::filesystem::absolute(path, ignored), ignored);
  };
  for (auto [index, output] : enumerate(outputs)) {
    if (output.empty() || isWrittenInPlace(output))
      continue;
    auto fail = [&](const Twine &reason) {
      return createStringError("cannot write '" + output + "': " + reason);
    };
    StringRef folder = sys::path::parent_path(output);
    if (!folder.empty() && !sys::fs::is_directory(folder))
      return fail("there is no folder '" + folder + "'");
    if (any_of(inputs, [&](StringRef input) { return names(input, output); }))
      return fail(kIsInput);
    for (const std::string &earlier : outputs.take_front(index))
      if (!earlier.empty() && resolve(earlier) == resolve(output))
        return fail("two outputs have that name; give each its own");
  }
  return Error::success();
}
