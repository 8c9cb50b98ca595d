// Prints what harness::Counters gives for a loop. Usage: counters EVENTS TURNS
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <harness/harness.hpp>

int main(int count, char** arguments) {
  if (count != 3) return 2;
  harness::Counters counters(arguments[1]);
  uint64_t turns = std::strtoull(arguments[2], nullptr, 10);
  counters.start();
#ifdef __aarch64__
  __asm__ __volatile__("1: subs %0, %0, 1\nb.ne 1b" : "+r"(turns) : : "cc");
#else
  __asm__ __volatile__("1: dec %0\njnz 1b" : "+r"(turns) : : "cc");
#endif
  counters.stop();
  for (size_t index = 0; index < counters.size(); ++index) {
    const harness::Reading reading = counters.at(index);
    std::printf("reading name=%s source=%s value=%" PRIu64 "\n", reading.name, reading.source,
                reading.value);
  }
}
