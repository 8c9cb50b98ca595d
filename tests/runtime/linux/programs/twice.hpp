// Regions in functions of which the linker sees two copies and keeps one.
#pragma once

#include <harness/harness.hpp>

#include "faults.h"

template <size_t Pages>
__attribute__((noinline)) void in_template() {
  HARNESS_REGION("template");
  fault(Pages);
}

__attribute__((noinline)) inline void in_inline() {
  HARNESS_BEGIN("inline");
  fault(4);
  HARNESS_END("inline");
}

void other_unit();
