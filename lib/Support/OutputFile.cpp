//===- OutputFile.cpp - Writing a file whole or not at all ----------------===//
//
// llvm::writeToOutput is not enough: after a failed write, it renames the
// partial file into place and then aborts.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Support/OutputFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include <filesystem>
#include <unistd.h>

using namespace llvm;

using Writer = function_ref<Error(raw_ostream &)>;

/// A stream aborts if an error first shows when it is destroyed, and on a
/// network a full disk may show only when the file is closed.
static Error writeAndFinish(raw_fd_ostream &os, Writer write,
                            void (raw_fd_ostream::*finish)()) {
  Error error = write(os);
  (os.*finish)();
  std::error_code code = os.error();
  os.clear_error();
  return joinErrors(std::move(error), errorCodeToError(code));
}

/// The descriptor that `name` stands for, as /dev/stdout stands for 1. To open
/// its file again would lose what is in it, and where the descriptor is.
static std::optional<int> findDescriptor(StringRef name) {
  constexpr int kMaxLinks = 40;
  if (name == "-")
    return STDOUT_FILENO;
  std::filesystem::path path = name.str();
  std::error_code code;
  for (int links = 0; links < kMaxLinks && !code; ++links) {
    int descriptor = 0;
    if (to_integer(path.filename().native(), descriptor, 10) &&
        sys::fs::equivalent(path.parent_path().native(), "/proc/self/fd"))
      return descriptor;
    path = path.parent_path() / read_symlink(path, code);
  }
  return std::nullopt;
}

bool mlir::fmt::isStandardOutput(StringRef path) {
  return findDescriptor(path) == STDOUT_FILENO;
}

static bool isWrittenInPlace(StringRef path) {
  return findDescriptor(path) ||
         (sys::fs::exists(path) && !sys::fs::is_regular_file(path));
}

static bool handlesSignals = false;

void mlir::fmt::removeUnfinishedOutputsOnSignals() { handlesSignals = true; }

/// Calls `use` with a new file beside `path`, its name, and the name of the
/// file that it may replace. Removes the new file afterwards.
static Error
withTemporary(StringRef path,
              function_ref<Error(raw_fd_ostream &, StringRef, StringRef)> use) {
  // A link keeps pointing at the new contents.
  SmallString<128> target;
  if (sys::fs::real_path(path, target))
    target = path;
  SmallString<16> suffix;
  sys::fs::createUniquePath(".%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  std::string name = (target + suffix).str();

  if (handlesSignals)
    sys::RemoveFileOnSignal(name);
  scope_exit remove([&] {
    std::ignore = sys::fs::remove(name);
    if (handlesSignals)
      sys::DontRemoveFileOnSignal(name);
  });
  std::error_code code;
  raw_fd_ostream os(name, code);
  return code ? errorCodeToError(code) : use(os, name, target);
}

static Error replaceFile(StringRef path, Writer write) {
  if (std::optional<int> descriptor = findDescriptor(path)) {
    outs().flush();
    raw_fd_ostream os(*descriptor, /*shouldClose=*/false);
    return writeAndFinish(os, write, &raw_fd_ostream::flush);
  }
  if (isWrittenInPlace(path)) {
    std::error_code code;
    raw_fd_ostream os(path, code);
    return code ? errorCodeToError(code)
                : writeAndFinish(os, write, &raw_fd_ostream::close);
  }
  return withTemporary(path, [&](raw_fd_ostream &os, StringRef name,
                                 StringRef target) {
    // Some file systems have no permissions to keep.
    if (ErrorOr<sys::fs::perms> permissions = sys::fs::getPermissions(target))
      std::ignore = sys::fs::setPermissions(name, *permissions);
    if (Error error = writeAndFinish(os, write, &raw_fd_ostream::close))
      return error;
    return errorCodeToError(sys::fs::rename(name, target));
  });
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
    auto fail = [&](const Twine &reason) {
      return createStringError("cannot write '" + output + "': " + reason);
    };
    if (sys::fs::is_directory(output))
      return fail("that is a folder; name a file in it");
    if (output.empty() || isWrittenInPlace(output))
      continue;
    StringRef folder = sys::path::parent_path(output);
    if (!folder.empty() && !sys::fs::is_directory(folder))
      return fail("there is no folder '" + folder + "'");
    if (any_of(inputs, [&](StringRef input) { return names(input, output); }))
      return fail(kIsInput);
    for (const std::string &earlier : outputs.take_front(index))
      if (!earlier.empty() && resolve(earlier) == resolve(output))
        return fail("two outputs have that name; give each its own");
    if (Error error = withTemporary(
            output, [](auto &&...) -> Error { return Error::success(); }))
      return fail("its folder takes no new file: " +
                  toString(std::move(error)));
  }
  return Error::success();
}
