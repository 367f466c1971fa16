//===- StandIns.c - What the archives refer to, and the wheel lacks -------===//

#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

/// See cmake/StaticLLVM.cmake.
void leaveTargetOut(void) {}

// glibc has these two only since 2.36. They name temporary files.

void arc4random_buf(void *buffer, size_t size) {
  if (getrandom(buffer, size, 0) != (ssize_t)size)
    abort();
}

uint32_t arc4random(void) {
  uint32_t bits = 0;
  arc4random_buf(&bits, sizeof(bits));
  return bits;
}
