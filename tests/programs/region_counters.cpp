// Prints what harness::Counters reads of two known loops, and throws through a region.
#include <cstdio>
#include <harness/harness.hpp>
#include <initializer_list>

#include "known_loop.h"

namespace {

template <int Number>
__attribute__((noinline)) void fail() {
  HARNESS_REGION("throws");
  throw int{Number};
}

}  // namespace

int main() {
  harness::Counters counters("instructions,branches,cycles");
  counters.start();
  KNOWN_LOOP(100);
  counters.stop();
  KNOWN_LOOP(77);
  counters.start();
  KNOWN_LOOP(50);
  counters.stop();
  for (size_t index = 0; index < counters.size(); ++index) {
    const harness::Reading reading = counters.at(index);
    std::printf("%s %s %d\n", reading.name, reading.source, static_cast<int>(reading.value));
  }
  for (void (*function)() : {fail<1>, fail<2>}) {
    try {
      function();
    } catch (int) {
      continue;
    }
  }
}
