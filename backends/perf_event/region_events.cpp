#include "backends/perf_event/region_events.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/perf_event/generic_events.hpp"
#include "backends/perf_event/resolve.hpp"
#include "backends/perf_event/terms.hpp"
#include "harness/base/text.hpp"
#include "harness/core/probe.h"

namespace harness::perf_event {
namespace {

std::string escape(std::string_view name) {
  constexpr std::string_view kSpecial = ",={}% \t\r\n";
  std::string escaped;
  for (const char letter : name) {
    escaped += kSpecial.find(letter) != std::string_view::npos ? fmt::format("%{:02x}", int{letter})
                                                               : std::string(1, letter);
  }
  return escaped;
}

std::string encode_code(const Code& code, const std::string& modifiers) {
  return fmt::format("{:x}:{:x}:{:x}:{:x}:{}", code.type, code.config[0], code.config[1],
                     code.config[2], modifiers);
}

using Parts = std::vector<PlannedPart>;

Parts operator+(Parts first, const Parts& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class CounterBudget {
 public:
  CounterBudget(Sysfs& sysfs, SelfTest& self_test, const Plan& totals)
      : sysfs_(sysfs), self_test_(self_test) {
    for (const std::vector<Member>& group : totals.groups) {
      Parts& parts = groups_.emplace_back();
      for (const Member& member : group) {
        const PlannedEvent& event = totals.events[member.event];
        if (event.kind == Kind::Core) parts.push_back(event.parts[member.part]);
      }
      all_ = all_ + parts;
    }
  }

  /// Whether the regions may have this event, on top of those that they were granted before.
  bool grant(const Parts& event) {
    constexpr size_t kAssuredEvents = 2;
    const Parts wanted = granted_ + event;
    if (!all_.empty() && !fit(wanted + all_)) {
      if (granted_events_ >= kAssuredEvents || !fit_with_multiplexing(wanted)) return false;
      is_crowded_ = true;
    }
    granted_ = wanted;
    ++granted_events_;
    return true;
  }

  [[nodiscard]] std::vector<size_t> groups_to_pin() const {
    std::vector<size_t> indices;
    for (size_t index = 0; is_crowded_ && index < groups_.size(); ++index) {
      if (is_kept(groups_[index], granted_)) indices.push_back(index);
    }
    return indices;
  }

 private:
  /// Whether a group of the totals stays on the PMU: the user pinned it, or the regions count one
  /// of its events too.
  static bool is_kept(const Parts& group, const Parts& of_regions) {
    const auto code_of = [](const PlannedPart& part) { return part.request.code; };
    return std::ranges::any_of(group, [&](const PlannedPart& part) {
      return part.request.pinned || find_by(of_regions, code_of, code_of(part)) != nullptr;
    });
  }

  bool fit_with_multiplexing(const Parts& of_regions) {
    Parts kept = of_regions;
    for (const Parts& group : groups_) {
      if (is_kept(group, of_regions)) kept = kept + group;
    }
    return fit(kept) && std::all_of(groups_.begin(), groups_.end(), [&](const Parts& group) {
             return group.empty() || is_kept(group, of_regions) || fit(kept + group);
           });
  }

  /// Whether all can be on the PMU at once, on each core type. Only a trial tells, as counters may
  /// be bound to events or held by the NMI watchdog. A pinned group fails it without a wait.
  bool fit(const Parts& parts) {
    return std::ranges::all_of(sysfs_.cores_or_default(), [&](const Pmu* core) {
      std::vector<OpenRequest> requests;
      for (const PlannedPart& part : parts) {
        if (part.core == core) requests.push_back(part.request);
      }
      if (requests.empty()) return true;
      requests.front().pinned = true;
      return self_test_.try_group(requests, core) == SelfTest::Fit::Runs;
    });
  }

  Sysfs& sysfs_;
  SelfTest& self_test_;
  std::vector<Parts> groups_;  ///< of the totals, with only the core PMU's events
  Parts all_;
  Parts granted_;
  size_t granted_events_ = 0;
  bool is_crowded_ = false;
};

}  // namespace

std::string encode_for_probe(Sysfs& sysfs, const std::vector<Event>& events, const Plan& plan) {
  std::vector<std::string> items;
  for (size_t index = 0; index < events.size(); ++index) {
    const std::optional<Definition> definition = resolve(sysfs, events[index]);
    if (!definition || definition->obstacle || definition->scale != 1) continue;
    if (definition->kind == Kind::Elapsed) items.push_back(events[index].base);
    if (definition->parts.empty()) continue;
    std::vector<std::string> codes;
    for (const PlannedPart& part : plan.events[index].parts) {
      codes.push_back(encode_code(part.request.code, definition->modifiers));
    }
    // The probe has other ways to some events that the kernel refuses.
    if (codes.empty()) {
      codes.push_back(encode_code(definition->parts.front().code, definition->modifiers));
    }
    items.push_back(escape(events[index].name) + "=" + join(codes, "/"));
  }
  return join(items, ",");
}

std::vector<Event> default_events_of_probe(const Environment& environment) {
  const std::string chosen(lookup(environment, "HARNESS_EVENTS").value_or(""));
  const std::string list = chosen.empty() ? HARNESS_PMU_EVENTS : chosen;
  std::vector<Event> events;
  for (std::string_view name : split(list, ',')) {
    name = trim(name);
    const size_t colon = std::min(name.find(':'), name.size());
    const std::string_view base = name.substr(0, colon);
    // The probe knows no other names, and they would have libpfm4 loaded for nothing.
    if (find_generic(base) == nullptr && !parse_raw_code(base)) continue;
    events.push_back({.name = std::string(name),
                      .base = std::string(base),
                      .modifiers = std::string(name.substr(std::min(colon + 1, name.size())))});
  }
  return events;
}

CounterShares share_counters(Sysfs& sysfs, SelfTest& self_test, const Plan& regions,
                             const Plan& totals) {
  CounterBudget budget(sysfs, self_test, totals);
  CounterShares shares;
  for (const PlannedEvent& event : regions.events) {
    if (event.kind != Kind::Core || event.parts.empty()) continue;
    if (!budget.grant(event.parts)) shares.withheld.push_back(event.counter.name);
  }
  shares.pinned = budget.groups_to_pin();
  return shares;
}

void pin_groups(const std::vector<size_t>& groups, Plan& plan) {
  for (const size_t group : groups) {
    const Member& leader = plan.groups[group].front();
    plan.events[leader.event].parts[leader.part].request.pinned = true;
  }
}

void describe_regions(const Plan& plan, Run& run) {
  for (size_t index = 0; index < plan.events.size(); ++index) {
    const PlannedEvent& event = plan.events[index];
    const Counter& whole = run.counters[index];
    for (Region& region : run.regions) {
      for (Counter& counter : region.counters) {
        if (counter.name != whole.name || !counter.value) continue;
        if (!whole.supported && event.kind == Kind::Core) {
          counter = unsupported(whole.name, whole.reason, whole.remedy);
        } else if (!event.parts.empty()) {
          counter.native_event = event.counter.native_event;
          counter.bound = combine(counter.bound, event.counter.bound);
        }
      }
    }
  }
}

}  // namespace harness::perf_event
