// What the benchmark programs share: their arguments and a seeded random generator.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/// The argument at `index`, which must be a positive number; exits otherwise.
static inline long positive_argument(int argc, char** argv, int index) {
  char* end = NULL;
  const long value = index < argc ? strtol(argv[index], &end, 10) : 0;
  if (value <= 0 || *end != '\0') {
    fprintf(stderr, "%s: argument %d must be a positive number\n", argv[0], index);
    exit(2);
  }
  return value;
}

/// Marsaglia's xorshift64. The state must not be 0.
static inline uint64_t next_random(uint64_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return *state;
}
