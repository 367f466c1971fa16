//===- MemoryTest.cpp - Tests of a container's limits ---------------------===//

#include "fmt-mlir/Support/Memory.h"
#include "fmt-mlir/Runtime/Resources.h"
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

TEST(MemoryTest, TheLowestLimitOfNestedGroupsCounts) {
  fs::path root =
      fs::path(testing::TempDir()) / ("nested" + std::to_string(getpid()));
  fs::path membership = root / "membership";
  for (const char *folder : {"pod/job", "other", "cpu/old", "memory/old"})
    fs::create_directories(root / folder);
  auto read = [&] { return Resources::read(root, membership); };
  Resources installed = read();

  std::ofstream(membership) << "0::/pod/job\n";
  std::ofstream(root / "other/memory.max") << "1\n";
  std::ofstream(root / "pod/job/memory.max") << "max\n";
  std::ofstream(root / "pod/job/cpu.max") << "max 100000\n";
  EXPECT_EQ(read().bytes, installed.bytes);
  EXPECT_EQ(read().cores, installed.cores);
  std::ofstream(root / "pod/memory.max") << "4096\n";
  std::ofstream(root / "pod/cpu.max") << "50000 100000\n";
  EXPECT_EQ(read().bytes, 4096U);
  EXPECT_EQ(read().cores, 1U);

  std::ofstream(membership) << "5:cpu,cpuacct:/old\n4:memory:/old\n";
  std::ofstream(root / "cpu/old/cpu.cfs_period_us") << "100000\n";
  std::ofstream(root / "cpu/old/cpu.cfs_quota_us") << "-1\n";
  EXPECT_EQ(read().cores, installed.cores);
  std::ofstream(root / "cpu/old/cpu.cfs_quota_us") << "100000\n";
  std::ofstream(root / "memory/old/memory.limit_in_bytes") << "8192\n";
  EXPECT_EQ(read().cores, 1U);
  EXPECT_EQ(read().bytes, 8192U);
  fs::remove_all(root);
}
