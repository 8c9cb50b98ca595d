// Prints what harness::Counters reads for the events in the argument, step by step.

#include <cstdio>
#include <harness/harness.hpp>

#include "faults.h"

namespace {

void print(const char* step, const harness::Reading& reading) {
  std::printf("%s|%s|%s|%s|%llu|%s\n", step, reading.name, reading.source, reading.unit,
              static_cast<unsigned long long>(reading.value), reading.reason);
}

void count(harness::Counters& counters, size_t pages) {
  counters.start();
  fault(pages);
  counters.stop();
}

}  // namespace

int main(int /*count*/, char** arguments) {
  warm_up();
  harness::Counters counters(arguments[1]);
  print("before", counters["page-faults"]);
  count(counters, 10);
  fault(100);
  counters.stop();
  count(counters, 7);
  for (size_t index = 0; index < counters.size(); ++index) print("sum", counters.at(index));
  print("absent", counters["branches"]);
  print("beyond", counters.at(counters.size()));
  counters.reset();
  count(counters, 3);
  print("reset", counters["page-faults"]);
}
