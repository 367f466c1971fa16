//===- MemoryTest.cpp - Tests of the memory limit -------------------------===//

#include "fmt-mlir/Support/Memory.h"
#include "gtest/gtest.h"
#include <filesystem>
#include <fstream>
#include <unistd.h>

using namespace mlir::fmt;
namespace fs = std::filesystem;

TEST(MemoryTest, AContainersLimitCountsIfItIsLower) {
  fs::path root =
      fs::path(testing::TempDir()) / ("cgroups" + std::to_string(getpid()));
  fs::create_directories(root / "memory");
  uint64_t installed = getMemoryLimit(root.string());
  EXPECT_GT(installed, 1U << 28);

  std::ofstream(root / "memory.max") << "max\n";
  std::ofstream(root / "memory/memory.limit_in_bytes")
      << "9223372036854771712\n";
  EXPECT_EQ(getMemoryLimit(root.string()), installed);

  std::ofstream(root / "memory/memory.limit_in_bytes") << "2097152\n";
  EXPECT_EQ(getMemoryLimit(root.string()), 2097152U);
  std::ofstream(root / "memory.max") << "1048576\n";
  EXPECT_EQ(getMemoryLimit(root.string()), 1048576U);
  fs::remove_all(root);
}
