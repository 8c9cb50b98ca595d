/* A whole image with eight regions and every function of firmware.h, in C99 and C++14. */
#include <harness/harness.h>

#define REGION(name)   \
  HARNESS_BEGIN(name); \
  HARNESS_END(name)

#ifdef __cplusplus
#include <harness/harness.hpp>
extern "C" {
#endif

#ifndef NO_SINK
void harness_write(const char* bytes, size_t size) {
  HARNESS_KEEP(bytes);
  HARNESS_KEEP(size);
}
#endif

static void kernel(void* argument) {
  HARNESS_REGION_ITEMS("1", (uintptr_t)argument);
  REGION("2");
  REGION("3");
  REGION("4");
  REGION("5");
  REGION("6");
  REGION("7");
  REGION("8");
  harness_tick();
  harness_task_switch(HARNESS_MAIN_TASK);
}

void reset(void) {
#ifdef MACROS_ONLY
  kernel(NULL);
#else
  harness_start(NULL);
  harness_passes(NULL, kernel, NULL);
  harness_report();
#endif
#ifdef __cplusplus
  const harness::Counters counters;
  harness::keep(counters.size());
#endif
}

#ifdef __cplusplus
}
#endif
