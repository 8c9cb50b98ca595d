// What both interfaces of PAPI need.
#pragma once

#include <papi.h>
#include <stdio.h>

#include "bench/pairs/contender.h"

static inline void require(int status, const char* what) {
  if (status != PAPI_OK) fail("%s: %s", what, PAPI_strerror(status));
}

/// Fails with PAPI's own reason if it has turned perf_event off. Else prints whether it is ready to
/// read counters in user space.
static inline void check_component(void) {
  const int index = PAPI_get_component_index("perf_event");
  const PAPI_component_info_t* const component = PAPI_get_component_info(index);
  if (component == NULL) fail("PAPI has no perf_event component");
  if (component->disabled) fail("PAPI disabled perf_event: %s", component->disabled_reason);
  printf("fast_counter_read=%d\n", (int)component->fast_counter_read);
}
