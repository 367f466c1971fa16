//===- Resources.cpp - What a process may use -----------------------------===//

#include "fmt-mlir/Runtime/Resources.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <future>
#include <sched.h>
#include <unistd.h>
#include <vector>

using namespace mlir::fmt;
using std::filesystem::path;

/// The folders of the process's group and of all around it, in the hierarchy of
/// version 2 and in that of version 1 which has `controller`.
static std::vector<path> findGroups(const path &mount, const path &membership,
                                    const std::string &controller) {
  std::vector<path> groups{mount, mount / controller};
  std::ifstream lines(membership);
  for (std::string number, controllers, group;
       getline(lines, number, ':') && getline(lines, controllers, ':') &&
       getline(lines, group);) {
    if (!controllers.empty() &&
        ("," + controllers + ",").find("," + controller + ",") ==
            std::string::npos)
      continue;
    path folder = controllers.empty() ? mount : mount / controller;
    for (const path &name : path(group).relative_path())
      groups.push_back(folder /= name);
  }
  return groups;
}

/// The next number in `file`, or 0 for `max`, -1 and a missing file.
static uint64_t readLimit(std::istream &&file) {
  int64_t limit = 0;
  file >> limit;
  return std::max<int64_t>(limit, 0);
}

Resources Resources::read(const path &mount, const path &membership) {
  uint64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
  uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const path &group : findGroups(mount, membership, "memory"))
    for (const char *name : {"memory.max", "memory.limit_in_bytes"})
      if (uint64_t limit = readLimit(std::ifstream(group / name)))
        bytes = std::min(bytes, limit);

  auto allow = [&](uint64_t quota, uint64_t period) {
    if (quota && period)
      cores = std::min(cores, (quota + period - 1) / period);
  };
  for (const path &group : findGroups(mount, membership, "cpu")) {
    if (uint64_t quota, period;
        std::ifstream(group / "cpu.max") >> quota >> period)
      allow(quota, period);
    allow(readLimit(std::ifstream(group / "cpu.cfs_quota_us")),
          readLimit(std::ifstream(group / "cpu.cfs_period_us")));
  }
  return {static_cast<unsigned>(cores), bytes};
}

Resources Resources::get() {
  // Each thread has its own, as a lock could be held when the process forks.
  thread_local std::chrono::steady_clock::time_point expiry;
  thread_local Resources resources;
  if (auto now = std::chrono::steady_clock::now(); now >= expiry) {
    resources = read();
    expiry = now + std::chrono::seconds(1);
  }
  return resources;
}

unsigned mlir::fmt::getNumThreads(int64_t requested) {
  int64_t cores = Resources::get().cores;
  if (cpu_set_t allowed; !sched_getaffinity(0, sizeof(allowed), &allowed))
    cores = std::min<int64_t>(cores, CPU_COUNT(&allowed));
  // The first number of a list is that of the outermost level.
  if (const char *list = std::getenv("OMP_NUM_THREADS"); list && requested <= 0)
    requested = std::strtoll(list, nullptr, 10);
  return requested > 0 ? std::min(requested, cores) : cores;
}

bool mlir::fmt::forEachInParallel(size_t count, unsigned threads,
                                  const std::function<void(size_t)> &work) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> isStopped = false;
  auto serve = [&] {
    SharedInterrupt shared(isStopped);
    for (size_t index = next++; index < count && !isInterrupted();
         index = next++)
      work(index);
  };
  // A task that cannot have a thread runs when it is waited for.
  std::vector<std::future<void>> helpers;
  for (size_t left = std::min<size_t>(count, getNumThreads(threads)); left > 1;
       --left)
    helpers.push_back(
        std::async(std::launch::async | std::launch::deferred, serve));
  serve();
  for (std::future<void> &helper : helpers) {
    while (helper.wait_for(std::chrono::milliseconds(50)) ==
           std::future_status::timeout)
      if (isInterrupted())
        isStopped = true;
    helper.get();
  }
  return !isStopped;
}
