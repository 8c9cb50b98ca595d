#include "backends/qemu/setup/setup.hpp"

#include "backends/qemu/backend.hpp"
#include "backends/qemu/emulator.hpp"
#include "backends/qemu/setup/apt.hpp"
#include "backends/qemu/setup/emulator_build.hpp"
#include "harness/base/lists.hpp"

namespace harness::qemu {
namespace {

struct Plan {
  Words packages;
  std::vector<const Target*> builds;
  bool may_need_builds = false;  ///< the packages bring emulators that have yet to be examined
  std::optional<Finding> unfixable;
};

Plan make_plan() {
  Plan plan;
  for (const EmulatorState& state : examine_emulators()) {
    for (const std::string& package : state.packages) add_once(plan.packages, package);
    const bool is_absent = std::ranges::count(state.packages, emulator_package(*state.target)) != 0;
    if (is_absent && !is_bare_metal(*state.target)) plan.may_need_builds = true;
    if (state.needs_build) plan.builds.push_back(state.target);
    const bool is_fixable = state.needs_build || !state.packages.empty();
    if (state.finding.state != Finding::State::Works && !is_fixable && !plan.unfixable) {
      plan.unfixable = state.finding;
    }
  }
  return plan;
}

bool has_work(const Plan& plan) { return !plan.packages.empty() || !plan.builds.empty(); }

std::string emulator_names(const std::vector<const Target*>& targets) {
  return join(transformed(targets, &Target::emulator), ", ");
}

[[noreturn]] void explain_without_apt(const Plan& plan) {
  Words steps;
  if (!plan.packages.empty()) {
    steps.push_back("install what this system has in place of Debian's " +
                    join(plan.packages, ", "));
  }
  if (!plan.builds.empty()) {
    steps.push_back("build QEMU 7.2 to 11.1 with ./configure " +
                    join(configure_options(plan.builds), " ") + ", and put " +
                    emulator_names(plan.builds) + " first on PATH");
  }
  throw Error("there is no apt here to get the emulators with", join(steps, "; then "));
}

void announce(const Plan& plan, const SetupOutput& output) {
  const bool may_build = !plan.builds.empty() || plan.may_need_builds;
  const Words steps = may_build ? build_steps() : Words{};
  if (plan.unfixable) output.say("harness setup cannot fix this: " + plan.unfixable->detail);
  output.say("harness setup will");
  if (!plan.packages.empty()) output.say("- install with apt: " + join(plan.packages, " "));
  if (!may_build) return;
  const bool is_sure = !plan.builds.empty();
  output.say(is_sure
                 ? "- build " + emulator_names(plan.builds) + " with plugin support, and for that"
                 : "- build emulators with plugin support if those have none, and for that");
  for (const std::string& step : steps) output.say("  - " + step);
  if (lookup(current_environment(), "SUDO_USER")) {
    output.say("Under sudo they are built for this user alone. For your own, run it without sudo.");
  }
}

}  // namespace

void set_up_emulators(bool dry_run, const SetupOutput& output) {
  Plan plan = make_plan();
  const bool had_work = has_work(plan);
  if (had_work) {
    if (!has_apt()) explain_without_apt(plan);
    announce(plan, output);
    if (dry_run) return;
    if (!plan.packages.empty()) {
      install_packages(plan.packages, output);
      plan = make_plan();
    }
    if (!plan.builds.empty()) build_emulators(plan.builds, output);
    for (const EmulatorState& state : examine_emulators()) {
      if (state.finding.state == Finding::State::Works) continue;
      // Our own name is no remedy here.
      const bool names_us =
          contains(state.finding.remedy, "harness setup") && named_emulator(*state.target).empty();
      throw Error(state.finding.detail,
                  names_us ? "check PATH, and see harness doctor" : state.finding.remedy);
    }
  } else if (plan.unfixable) {
    throw Error(plan.unfixable->detail, plan.unfixable->remedy);
  }
  output.say(had_work ? "Every emulator now works."
                      : "Every emulator works; there is nothing to do.");
}

}  // namespace harness::qemu
