//===- Testing.h - Errors and files in tests --------------------*- C++ -*-===//

#ifndef FMT_MLIR_UNITTESTS_SUPPORT_TESTING_H
#define FMT_MLIR_UNITTESTS_SUPPORT_TESTING_H

#include "fmt-mlir/Format/Format.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "gmock/gmock.h"
#include <fstream>
#include <stdexcept>

namespace mlir::fmt::test {

/// An error ends the test, which fails with its message. llvm::cantFail is no
/// substitute: a release build compiles its check away.
inline void take(llvm::Error error) {
  if (error)
    throw std::runtime_error(llvm::toString(std::move(error)));
}

template <typename T>
T take(llvm::Expected<T> result) {
  take(result.takeError());
  return std::move(*result);
}

/// The message of an error that the test expects.
template <typename T>
std::string errorOf(llvm::Expected<T> result) {
  return result ? "no error" : llvm::toString(result.takeError());
}

inline FloatSpec specOf(llvm::StringRef text) {
  return take(parseFormat(text)).spec;
}

/// A folder that lasts as long as the object.
class TempFolder {
public:
  TempFolder() {
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("fmt-test", folder));
  }
  ~TempFolder() { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }

  std::string getPath(llvm::StringRef name) const {
    return (folder + "/" + name).str();
  }

  /// Gives the file's path.
  std::string write(llvm::StringRef name, llvm::StringRef contents) const {
    std::string path = getPath(name);
    EXPECT_FALSE(
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)));
    std::ofstream(path, std::ios::binary) << contents.str();
    return path;
  }

private:
  llvm::SmallString<128> folder;
};

} // namespace mlir::fmt::test

#endif // FMT_MLIR_UNITTESTS_SUPPORT_TESTING_H
