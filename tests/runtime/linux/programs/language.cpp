// Regions in what only C++ has.

#include "twice.hpp"

namespace {

struct Global {
  Global() {
    warm_up();
    HARNESS_REGION("constructor");
    fault(8);
  }
  ~Global() {
    HARNESS_REGION("destructor");
    fault(9);
  }
} global;

__attribute__((noinline)) void fail() { throw 1; }

void catch_one(bool in_regions) {
  try {
    if (!in_regions) fail();
    HARNESS_REGION("thrown through");
    fault(2);
    HARNESS_REGION("thrown from");
    fault(5);
    fail();
  } catch (int) {
    fault(100);
  }
}

}  // namespace

int main() {
  {
    HARNESS_REGION("two units");
    in_template<1>();
    in_template<2>();
    in_inline();
  }
  other_unit();
  const auto lambda = [](auto pages) {
    HARNESS_REGION_ITEMS("lambda", pages);
    fault(pages);
  };
  lambda(3U);
  lambda(4UL);
  // The first two exceptions warm up the unwinder, which resumes only where there are regions.
  catch_one(false);
  catch_one(true);
  catch_one(true);
}
