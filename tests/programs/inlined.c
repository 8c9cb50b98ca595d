/* Functions that are inlined into their callers. Usage: inlined [TURNS] */

#include <stdlib.h>

#include "known_loop.h"
#include "spin.h"

#define INLINED static inline __attribute__((always_inline))

/* 201 instructions and 100 branches, with no symbol. */
INLINED void only_inlined(void) { KNOWN_LOOP(100); }

INLINED void partly_inlined(unsigned long turns) {
  spin(turns);
  spin(turns);
}
static void (*volatile through_pointer)(unsigned long) = partly_inlined;

/* Its last call is a jump. */
__attribute__((noipa)) static void ends_with_a_copy(unsigned long turns) { partly_inlined(turns); }

int main(int count, char** words) {
  extern void spin(unsigned long turns); /* which DWARF has as a function inside this one */
  const unsigned long turns = count > 1 ? strtoul(words[1], NULL, 10) : 1;
  only_inlined();
  spin(turns);
  for (volatile int lap = 0; lap < 5; ++lap) only_inlined();
  through_pointer(turns);
  partly_inlined(turns);
  spin(turns);
  ends_with_a_copy(turns);
  spin(turns);
  return 0;
}
