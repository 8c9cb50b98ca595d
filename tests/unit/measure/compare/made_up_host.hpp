#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "harness/measure/compare/entry.hpp"
#include "harness/measure/compare/host.hpp"
#include "harness/result/json/target_file.hpp"

namespace harness::measure {

/// A machine whose backends have the capabilities of the real ones under other names, so that code
/// which asks for a backend by its name fails these tests.
class MadeUpHost : public testing::Test {
 protected:
  void take_away(const std::string& name) {
    for (Backend& backend : backends) {
      if (backend.name != name) continue;
      backend.obstacle = [name](const Target&) { return Error(name + " is missing", ""); };
    }
  }

  /// An entry that has been planned and built.
  [[nodiscard]] Entry entry_for(const Target& target) const {
    Entry entry{.label = "new", .target = &target, .request = compare.common};
    entry.request.clean_environment = true;
    entry.program = "/build/1/program";
    return entry;
  }

  std::vector<Backend> backends = {
      {.name = "pmu", .rank = 1, .can = {.programs = true, .memory = true}},
      {.name = "jit",
       .rank = 2,
       .can = {.programs = true, .exact = true, .models = true, .calls = true},
       .cpu_models = {"jit-v2"}},
      {.name = "sim",
       .rank = 3,
       .can = {.programs = true,
               .firmware = true,
               .emulates = true,
               .exact = true,
               .models = true,
               .calls = true,
               .memory = true},
       .widest_cpu = "all"},
      {.name = "self", .can = {.programs = true, .firmware = true, .own_probe = true}}};
  Host host{backends, [] { return false; }};
  CompareRequest compare;
  const Target& here = *host_target();
  const Target& elsewhere = target_named(here.name == "aarch64" ? "riscv64" : "aarch64");
};

inline Words names_of(const std::vector<Event>& events) {
  Words names;
  for (const Event& event : events) names.push_back(event.name);
  return names;
}

/// Matches a function that throws an Error with these words in it.
inline auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace harness::measure
