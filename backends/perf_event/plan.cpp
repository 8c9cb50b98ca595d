#include "backends/perf_event/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/request.hpp"
#include "backends/perf_event/resolve.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

void give_up(PlannedEvent& event, const Obstacle& obstacle) {
  Counter counter = unsupported(event.counter.name, obstacle.reason, obstacle.remedy);
  counter.unit = event.counter.unit;
  event.counter = std::move(counter);
  event.parts.clear();
}

class Planner {
 public:
  Planner(Sysfs& sysfs, SelfTest& self_test, const std::vector<Event>& events,
          const std::vector<int>& cpus)
      : sysfs_(sysfs), self_test_(self_test), events_(events), cpus_(cpus) {}

  Plan plan() {
    for (const Event& event : events_) plan_.events.push_back(plan_event(event));
    for (size_t first = 0, end = 0; first < events_.size(); first = end) {
      const std::optional<int> group = events_[first].group;
      for (end = first + 1; group && end < events_.size() && events_[end].group == group;) ++end;
      plan_group(first, end);
    }
    for (std::vector<Member>& group : plan_.groups) drop_given_up(group);
    std::erase_if(plan_.groups, [](const std::vector<Member>& group) { return group.empty(); });
    return std::move(plan_);
  }

 private:
  PlannedPart& part_of(const Member& member) {
    return plan_.events[member.event].parts[member.part];
  }

  PlannedEvent plan_event(const Event& event) {
    PlannedEvent planned{.counter = {.name = event.name}};
    const std::optional<Definition> definition = resolve(sysfs_, event);
    if (!definition) {
      give_up(planned, {"neither the PMU nor the kernel counts this event",
                        "'harness list' shows which backend does"});
      return planned;
    }
    planned.kind = definition->kind;
    planned.scale = definition->scale;
    planned.counter.unit = definition->unit;
    std::optional<Obstacle> obstacle = definition->obstacle;
    if (!obstacle) {
      for (const Part& part : definition->parts) {
        const std::optional<Obstacle> found = add_part(event, *definition, part, planned);
        if (found && !obstacle) obstacle = found;
      }
    }
    if (obstacle && planned.parts.empty()) {
      give_up(planned, *obstacle);
      return planned;
    }
    if (planned.kind == Kind::Core) check_coverage(planned);
    if (definition->modifiers.find_first_of("pPS") != std::string::npos) {
      add_note(planned.counter, "the modifiers p, P and S concern sampling and have no effect");
    }
    return planned;
  }

  std::optional<Obstacle> add_part(const Event& event, const Definition& definition,
                                   const Part& part, PlannedEvent& planned) {
    Agreement agreement = negotiate(sysfs_, definition, part);
    const bool needs_leader = agreement.obstacle.has_value();
    if (needs_leader) {
      const std::optional<Handle> leader = open_leader(event, part.core);
      if (!leader || leader->error() != 0) return agreement.obstacle;
      Agreement as_member = negotiate(sysfs_, definition, part, leader->get());
      if (as_member.obstacle) return agreement.obstacle;
      agreement = std::move(as_member);
    }
    if (definition.kind == Kind::Core) {
      if (auto dead = self_test_.find_dead(part)) return dead;
    }
    planned.unadvertised = part.unadvertised && (planned.parts.empty() || planned.unadvertised);
    planned.parts.push_back({agreement.request, part.core, needs_leader});
    Counter& counter = planned.counter;
    // The modifier keeps it from being compared with a count that includes the kernel.
    const std::string native = part.native + (agreement.lacks_kernel ? ":u" : "");
    if (counter.native_event != native) {
      counter.native_event += (counter.native_event.empty() ? "" : " + ") + native;
    }
    add_note(counter, part.inexact);
    add_note(counter, agreement.note);
    counter.bound = combine(counter.bound, part.inexact.empty() ? agreement.bound : Bound::Neither);
    return std::nullopt;
  }

  /// The first event planned so far of the same group and core type.
  std::optional<Handle> open_leader(const Event& event, const Pmu* core) {
    if (!event.group || core == nullptr) return std::nullopt;
    for (size_t index = 0; index < plan_.events.size(); ++index) {
      if (events_[index].group != event.group) continue;
      if (const PlannedPart* part = find_by(plan_.events[index].parts, &PlannedPart::core, core))
        return open_event(sysfs_.kernel(), part->request);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool may_run_on(const Pmu& core) const {
    return cpus_.empty() || std::ranges::find_first_of(cpus_, core.cpus) != cpus_.end();
  }

  /// A board's device tree may describe the PMU of only one of its clusters.
  bool may_run_without_pmu() {
    std::vector<int> others = cpus_.empty() ? sysfs_.kernel().affinity() : cpus_;
    for (const Pmu* core : sysfs_.cores()) {
      if (core->cpus.empty()) return false;
      for (const int cpu : core->cpus) std::erase(others, cpu);
    }
    return !others.empty() && !sysfs_.cores().empty();
  }

  void check_coverage(PlannedEvent& event) {
    std::vector<std::string> counting;
    bool missing = may_run_without_pmu();
    for (const Pmu* core : sysfs_.cores()) {
      if (find_by(event.parts, &PlannedPart::core, core) != nullptr) {
        counting.push_back(core->name);
      } else {
        missing = missing || may_run_on(*core);
      }
    }
    if (missing) event.only_on = join(counting, " and ");
  }

  /// A kernel group lives on one PMU, so on a hybrid machine a pair of braces makes one for each
  /// core type. A software event inside those would run only part of the time, and stays out.
  void plan_group(size_t first, size_t end) {
    std::vector<std::pair<const Pmu*, std::vector<Member>>> groups;
    const bool by_core_type = end - first > 1 && sysfs_.is_hybrid();
    for (size_t index = first; index < end; ++index) {
      const std::vector<PlannedPart>& parts = plan_.events[index].parts;
      for (size_t part = 0; part < parts.size(); ++part) {
        const Pmu* const key = by_core_type || parts.size() > 1 ? parts[part].core : nullptr;
        auto group = std::find_if(groups.begin(), groups.end(),
                                  [&](const auto& other) { return other.first == key; });
        if (group == groups.end()) group = groups.insert(group, {key, {}});
        group->second.push_back({index, part});
      }
    }
    for (const auto& [core, members] : groups) {
      if (core == nullptr && groups.size() > 1) {
        note_all(members, "counted apart from its group, which is split by core type");
      }
      add_group(members, core);
    }
  }

  void drop_given_up(std::vector<Member>& members) const {
    std::erase_if(members, [&](auto& one) { return plan_.events[one.event].parts.empty(); });
  }

  void note_all(const std::vector<Member>& members, const std::string& note) {
    for (const Member& member : members) add_note(plan_.events[member.event].counter, note);
  }

  void add_group(std::vector<Member> members, const Pmu* core) {
    drop_given_up(members);
    if (members.empty()) return;
    std::vector<OpenRequest> requests;
    for (const Member& member : members) {
      requests.push_back(part_of(member).request);
      // Only a leader can be pinned or exclusive, and it is so for the whole group.
      requests.front().pinned |= requests.back().pinned;
      requests.front().exclusive |= requests.back().exclusive;
    }
    const SelfTest::Fit fit =
        members.size() == 1 ? SelfTest::Fit::Runs : self_test_.try_group(requests, core);
    if (fit == SelfTest::Fit::Runs) {
      part_of(members.front()).request = requests.front();
      plan_.groups.push_back(std::move(members));
    } else {
      split_group(members, fit);
    }
  }

  void split_group(const std::vector<Member>& members, SelfTest::Fit fit) {
    const Obstacle crowded = no_free_counter(sysfs_.kernel());
    note_all(members, "counted apart from its group, which does not fit the PMU");
    std::vector<std::string> names;
    for (const Member& member : members) {
      names.push_back(printable(events_[member.event].name));
      if (part_of(member).needs_leader) {
        give_up(plan_.events[member.event], crowded);
      } else {
        plan_.groups.push_back({member});
      }
    }
    // The modifier W asks for just this.
    if (has_modifier(events_[members.front().event], 'W')) return;
    const std::string warning =
        fmt::format("the group {{{}}} {}, so its events are multiplexed; {}", join(names, ","),
                    fit == SelfTest::Fit::Refused ? "is more than the PMU can count at once"
                                                  : "opens but never gets its counters",
                    fit == SelfTest::Fit::Refused ? "make it smaller" : crowded.remedy);
    if (plan_.warnings.empty() || plan_.warnings.back() != warning) {
      plan_.warnings.push_back(warning);
    }
  }

  Sysfs& sysfs_;
  SelfTest& self_test_;
  const std::vector<Event>& events_;
  const std::vector<int>& cpus_;
  Plan plan_;
};

}  // namespace

Plan make_plan(Sysfs& sysfs, SelfTest& self_test, const std::vector<Event>& events,
               const std::vector<int>& cpus) {
  return Planner(sysfs, self_test, events, cpus).plan();
}

void add_note(Counter& counter, const std::string& note) {
  if (counter.note.find(note) != std::string::npos) return;
  counter.note += (counter.note.empty() ? "" : "; ") + note;
}

}  // namespace harness::perf_event
