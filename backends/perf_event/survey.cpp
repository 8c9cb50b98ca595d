#include "backends/perf_event/survey.hpp"

#include <fmt/format.h>

#include <cerrno>

#include "backends/perf_event/generic_events.hpp"
#include "backends/perf_event/libpfm.hpp"
#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/plan.hpp"
#include "backends/perf_event/resolve.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

using State = Finding::State;

class Survey {
 public:
  explicit Survey(Kernel& kernel) : kernel_(kernel), sysfs_(kernel), self_test_(sysfs_) {}

  std::vector<EventInfo> events(bool native) {
    std::vector<EventInfo> found;
    for (const GenericEvent& event : generic_events()) {
      const std::string alias = event.alias.empty() ? "" : fmt::format(" (or {})", event.alias);
      found.push_back(
          {event.name, std::string(event.kind), event.description + alias, counts(event.name)});
    }
    for (const TimeEvent& event : kTimeEvents) {
      found.push_back({std::string(event.name), "software", std::string(event.description), true});
    }
    for (const Pmu& pmu : sysfs_.pmus()) {
      for (const std::string& event : sysfs_.event_names(pmu)) {
        const std::string name = fmt::format("{}/{}/", pmu.name, event);
        found.push_back({name, pmu.name, sysfs_.event(pmu, event).value_or(""), counts(name)});
      }
    }
    if (!native) return found;
    for (const libpfm::Entry& entry : libpfm::entries()) {
      const bool available = !entry.is_shared && counts(entry.name);
      found.push_back({entry.name, entry.pmu, entry.description, available});
    }
    return found;
  }

  std::vector<Finding> findings() {
    const int error = open_event(kernel_, placeholder()).error();
    std::vector<Finding> found = {system_call(error)};
    if (const auto level = paranoid_level(kernel_)) found.push_back(paranoid(*level, error));
    found.push_back(seccomp(error));
    found.push_back(software());
    found.push_back(pmu());
    if (sysfs_.is_hybrid()) found.push_back(hybrid());
    if (!sysfs_.cores().empty()) found.push_back(watchdog());
    found.push_back(native_names());
    return found;
  }

 private:
  PlannedEvent plan(const std::string& name) {
    return make_plan(sysfs_, self_test_, {{.name = name, .base = name}}).events.front();
  }

  bool counts(const std::string& name) {
    try {
      const PlannedEvent event = plan(name);
      return event.counter.supported && !event.unadvertised;
    } catch (const Error&) {
      return false;  // it needs terms or unit masks that only the user can choose
    }
  }

  Finding system_call(int error) {
    if (error == 0) return {"perf_event", State::Works, "perf_event_open answers"};
    const Obstacle obstacle = refusal(sysfs_, error, Kind::Software, false);
    return {"perf_event", State::Missing, obstacle.reason, obstacle.remedy};
  }

  Finding paranoid(int level, int error) {
    const std::string topic = "paranoid level";
    OpenRequest with_kernel = placeholder();
    with_kernel.excluded = {};
    if (open_event(kernel_, with_kernel).error() == 0) {
      return {topic, State::Works,
              fmt::format("{}: this user may count user code and the kernel", level)};
    }
    if (level > 2 && error != 0) {
      return {topic, State::Missing, fmt::format("{}: only root may count", level),
              lower_paranoid_level(2)};
    }
    if (level < 2) return {topic, State::Works, fmt::format("{}: no obstacle", level)};
    return {topic, State::Limited,
            fmt::format("{}: user code only, so no ':k' and no context switches", level),
            lower_paranoid_level(1)};
  }

  Finding seccomp(int error) {
    if (!has_seccomp_filter(kernel_)) return {"seccomp", State::Works, "no filter"};
    if (error != EPERM && error != ENOSYS) {
      return {"seccomp", State::Works, "a filter is active and lets perf_event_open through"};
    }
    const Obstacle obstacle = refusal(sysfs_, error, Kind::Software, false);
    return {"seccomp", State::Missing, obstacle.reason, obstacle.remedy};
  }

  Finding software() {
    const std::string topic = "software events";
    const Counter clock = plan("task-clock").counter;
    if (!clock.supported) return {topic, State::Missing, clock.reason, clock.remedy};
    const Counter switches = plan("context-switches").counter;
    if (switches.supported)
      return {topic, State::Works, "clocks, page faults and context switches"};
    return {topic, State::Limited, "clocks and page faults, but not context switches or migrations",
            switches.remedy};
  }

  Finding pmu() {
    if (const auto obstacle = self_test_.prove_instructions()) {
      return {"PMU", State::Missing, obstacle->reason, obstacle->remedy};
    }
    const Counter counter = plan("instructions").counter;
    const std::string seen = "a known loop was counted right by " + counter.native_event;
    if (counter.note.empty()) return {"PMU", State::Works, seen};
    return {"PMU", State::Limited, seen + "; " + counter.note,
            "--backend qemu or native gives exact instruction counts"};
  }

  Finding hybrid() {
    std::vector<std::string> types;
    for (const Pmu* core : sysfs_.cores()) {
      types.push_back(fmt::format("{} ({} CPUs)", core->name, core->cpus.size()));
    }
    const std::string only_on = plan("cycles").only_on;
    if (only_on.empty()) {
      return {"core types", State::Works, "counts are summed over " + join(types, " and ")};
    }
    return {"core types", State::Limited,
            fmt::format("of {}, only {} counts", join(types, " and "), only_on),
            "keep the program on that core type with --pin"};
  }

  Finding watchdog() {
    if (!has_nmi_watchdog(kernel_)) return {"NMI watchdog", State::Works, "off"};
    return {"NMI watchdog", State::Limited,
            "on: it may hold one counter, so large groups are split",
            "sudo sysctl kernel.nmi_watchdog=0"};
  }

  static Finding native_names() {
    const std::vector<std::string> models = libpfm::detected_models();
    if (!models.empty()) return {"libpfm4", State::Works, "has names for " + join(models, ", ")};
    return {"libpfm4", State::Limited, "has no table for this CPU",
            "use the generic names, those of 'harness list' or raw codes"};
  }

  Kernel& kernel_;
  Sysfs sysfs_;
  SelfTest self_test_;
};

}  // namespace

std::vector<EventInfo> list_events(Kernel& kernel, bool native) {
  return Survey(kernel).events(native);
}

std::vector<Finding> diagnose(Kernel& kernel) { return Survey(kernel).findings(); }

}  // namespace harness::perf_event
