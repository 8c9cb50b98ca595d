// A region of PAPI's high-level interface. PAPI_EVENTS chooses its events; its report names them.

#include "bench/pairs/papi_setup.h"

void start_counting(bool hardware) {
  (void)hardware;
  const int status = PAPI_hl_region_begin("first");
  check_component();
  require(status, "PAPI_hl_region_begin");
  require(PAPI_hl_region_end("first"), "PAPI_hl_region_end");
}

void run_pairs(int count) {
  for (int pair = 0; pair < count; ++pair) {
    require(PAPI_hl_region_begin("pair"), "PAPI_hl_region_begin");
    require(PAPI_hl_region_end("pair"), "PAPI_hl_region_end");
  }
}

void finish_counting(void) { require(PAPI_hl_stop(), "PAPI_hl_stop"); }
