/* Regions that are named at run time, around known loops. The argument names the scenario. */
#include <harness/harness.h>
#include <string.h>

#include "tests/programs/known_loop.h"

#define SCENARIO static __attribute__((noinline)) void

static char text[HARNESS_MAX_NAME + 2];
volatile uint64_t items[] = {0, 1, 1000, 5000000000};

/* Every name comes from the same buffer. */
SCENARIO sized(unsigned size) {
  strcpy(text, "size/0");
  text[5] = (char)('0' + size);
  HARNESS_BEGIN_NAMED_ITEMS(text, items[size]);
  KNOWN_LOOP(10);
  HARNESS_END_NAMED();
}

SCENARIO scoped(const char* name) {
  HARNESS_REGION_NAMED(name);
  KNOWN_LOOP(7);
}

SCENARIO known(void) {
  for (unsigned size = 0; size < 8; ++size) sized(size % 4);
  for (unsigned size = 0; size < 4; ++size) {
    HARNESS_BEGIN_ITEMS("literal", items[size]);
    KNOWN_LOOP(10);
    HARNESS_END("literal");
  }
  HARNESS_BEGIN_NAMED_ITEMS("literal", 100000);
  KNOWN_LOOP(10);
  HARNESS_END_NAMED();
  scoped("scope");
}

/* Each end belongs to the innermost begin, also where that is a recursive call. */
SCENARIO nested(void) {
  HARNESS_BEGIN_NAMED("a");
  KNOWN_LOOP(100);
  HARNESS_BEGIN_NAMED("b");
  HARNESS_BEGIN_NAMED("a");
  HARNESS_BEGIN_NAMED("a");
  KNOWN_LOOP(100);
  HARNESS_END_NAMED();
  HARNESS_END_NAMED();
  KNOWN_LOOP(100);
  HARNESS_END_NAMED();
  KNOWN_LOOP(100);
  HARNESS_END_NAMED();
}

SCENARIO odd(void) {
  static const char* const names[] = {"", 0, "\"%s\\ @*+=\n\033", "\xc3\xa9", "\xfe", "\xff"};
  for (unsigned place = 0; place < 6; ++place) scoped(names[place]);
}

SCENARIO long_names(void) {
  memset(text, 'x', HARNESS_MAX_NAME + 1);
  HARNESS_BEGIN_NAMED("around");
  scoped(text);
  text[HARNESS_MAX_NAME] = 0;
  scoped(text);
  KNOWN_LOOP(100);
  HARNESS_END_NAMED();
}

SCENARIO many(void) {
  for (unsigned number = 0; number < 4100; ++number) {
    for (unsigned digit = 0; digit < 4; ++digit)
      text[digit] = (char)('a' + (number >> 4 * digit & 15));
    scoped(text);
  }
  scoped("aaaa");
}

SCENARIO stray(void) {
  scoped("scope");
  HARNESS_END_NAMED();
}

int main(int count, char** arguments) {
  const char* const scenario = arguments[count - 1];
#if !HARNESS_ON_LINUX
  harness_start("instructions");
#endif
  if (strcmp(scenario, "known") == 0) known();
  if (strcmp(scenario, "nested") == 0) nested();
  if (strcmp(scenario, "odd") == 0) odd();
  if (strcmp(scenario, "long") == 0) long_names();
  if (strcmp(scenario, "many") == 0) many();
  if (strcmp(scenario, "stray") == 0) stray();
  return 0;
}
