/* With WITHOUT_MACROS, the same function as it was before it had regions. */
#include <harness/harness.h>

int item_count(void);
const char* name(void);

int sum(const int* values, int count) {
  int total = 0;
#ifndef WITHOUT_MACROS
  HARNESS_REGION("scope");
  HARNESS_REGION_ITEMS("scope with items", item_count());
  HARNESS_BEGIN("pair");
  HARNESS_BEGIN_ITEMS("pair with items", item_count());
  HARNESS_REGION_NAMED(name());
  HARNESS_REGION_NAMED_ITEMS(name(), item_count());
  HARNESS_BEGIN_NAMED(name());
  HARNESS_BEGIN_NAMED_ITEMS(name(), item_count());
#endif
  for (int index = 0; index < count; ++index) total += values[index];
#ifndef WITHOUT_MACROS
  HARNESS_END_NAMED();
  HARNESS_END_NAMED();
  HARNESS_END("pair with items");
  HARNESS_END("pair");
#endif
  return total;
}
