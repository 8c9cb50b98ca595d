#include <fmt/format.h>

#include <set>

#include "backends/qemu/backend.hpp"
#include "backends/qemu/emulator.hpp"
#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"

namespace harness::qemu {
namespace {

using State = Finding::State;

bool has_c_library(const Target& target) {
  return is_bare_metal(target) || &target == host_target() ||
         file_exists("/usr/" + target.triplet + "/lib/libc.so.6") ||
         file_exists("/lib/" + target.triplet + "/libc.so.6");
}

EmulatorState examine_target(const Target& target) {
  EmulatorState state{
      &target, {is_bare_metal(target) ? target.emulator : "qemu " + target.name, State::Limited}};
  Finding& finding = state.finding;
  const std::optional<std::string> path = locate_emulator(target);
  const bool is_ours_to_choose = named_emulator(target).empty();
  const std::string library = fmt::format("libc6-{}-cross", target.debian_arch);
  if (!path && is_ours_to_choose) state.packages.push_back(emulator_package(target));
  if (!has_c_library(target)) state.packages.push_back(library);
  try {
    const Emulator emulator = examine_emulator(find_emulator(target), target);
    if (!emulator.plugin_api) {
      finding.detail =
          emulator.plugin_problem +
          (is_bare_metal(target)
               ? ": only --backend probe works"
               : ": counts come from its log, slowly, for one process and with no models");
      finding.remedy = emulator.plugin_remedy;
      state.needs_build = emulator.lacks_plugins && is_ours_to_choose && !is_bare_metal(target);
      return state;
    }
    finding.detail = fmt::format("{} {} loads the plugin (API {})", emulator.path, emulator.version,
                                 *emulator.plugin_api);
    if (state.packages.empty()) {
      finding.state = State::Works;
    } else {
      finding.detail += ", but dynamic programs have no C library here";
      finding.remedy = "run harness setup, or: sudo apt-get install " + library;
    }
  } catch (const Error& error) {
    finding = {finding.topic, State::Missing, error.cause(), error.remedy()};
    state.needs_build = path && is_ours_to_choose && folder_of(*path) == built_emulators_folder();
  }
  return state;
}

}  // namespace

std::vector<EmulatorState> examine_emulators() {
  std::vector<EmulatorState> states;
  std::set<std::string> emulators;
  for (const Target& target : built_in_targets()) {
    if (emulators.insert(target.emulator).second) states.push_back(examine_target(target));
  }
  return states;
}

std::vector<Finding> diagnose() {
  std::vector<Finding> findings = transformed(examine_emulators(), &EmulatorState::finding);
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
