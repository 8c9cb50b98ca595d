#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backends/qemu/backend.hpp"
#include "backends/qemu/emulator.hpp"
#include "harness/base/error.hpp"

namespace harness::qemu {
namespace {

using State = Finding::State;

Finding diagnose_target(const Target& target) {
  const std::string topic = is_bare_metal(target) ? target.emulator : "qemu " + target.name;
  try {
    const Emulator emulator = examine_emulator(find_emulator(target, {}), target);
    if (!emulator.plugin_api && is_bare_metal(target)) {
      return {topic, State::Limited, emulator.plugin_problem + ": only --backend probe works",
              emulator.plugin_remedy};
    }
    if (!emulator.plugin_api) {
      return {topic, State::Limited,
              emulator.plugin_problem + ": counts come from its log, slowly and for one process",
              emulator.plugin_remedy};
    }
    const std::string detail = fmt::format("{} {} loads the plugin (API {})", emulator.path,
                                           emulator.version, *emulator.plugin_api);
    const std::string triplet(target.triplet);
    if (is_bare_metal(target) || &target == host_target() ||
        file_exists("/usr/" + triplet + "/lib/libc.so.6") ||
        file_exists("/lib/" + triplet + "/libc.so.6")) {
      return {topic, State::Works, detail};
    }
    return {topic, State::Limited, detail + ", but dynamic programs have no C library here",
            fmt::format("sudo apt-get install libc6-{}-cross", target.debian_arch)};
  } catch (const Error& error) {
    return {topic, State::Missing, error.cause(), error.remedy()};
  }
}

}  // namespace

std::optional<Error> obstacle(const Target& target) {
  try {
    find_emulator(target, {});
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

std::vector<Finding> diagnose() {
  std::vector<Finding> findings;
  std::set<std::string> emulators;
  for (const Target& target : built_in_targets()) {
    if (emulators.insert(target.emulator).second) findings.push_back(diagnose_target(target));
  }
  if (can_fix_addresses()) {
    findings.push_back({"address layout", State::Works, "can be fixed, so exact counts repeat"});
  } else {
    findings.push_back({"address layout", State::Limited,
                        "a seccomp filter forbids personality(2), so counts may vary a little",
                        "docker run --security-opt seccomp=unconfined ..."});
  }
  return findings;
}

}  // namespace harness::qemu
