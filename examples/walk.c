// Reads one byte of each cache line in a buffer, again and again. The argument is the buffer's
// size in bytes.
//
//   harness compare walk.c --target x86_64,aarch64 -P SIZE=8K..4M -- {SIZE}
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/harness.h"

enum { Line = 64, Loads = 1 << 18 };

int main(int argc, char** argv) {
  const size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 65536;
  unsigned char* const buffer = malloc(size);
  if (size == 0 || buffer == NULL) abort();
  memset(buffer, 1, size);

  // Each address depends on the byte before it, so that the loads cannot overlap.
  size_t at = 0;
  HARNESS_BEGIN_ITEMS("walk", Loads);
  for (int load = 0; load < Loads; ++load) {
    at += (size_t)((volatile unsigned char*)buffer)[at] * Line;
    if (at >= size) at = 0;
  }
  HARNESS_END("walk");

  printf("%zu\n", at);
  free(buffer);
  return 0;
}
