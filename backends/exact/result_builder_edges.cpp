// The part of an account that comes from the flows: the models' counters and the phases.

#include <algorithm>
#include <array>

#include "backends/exact/events.hpp"
#include "backends/exact/result_builder.hpp"
#include "backends/exact/unseen_accesses.hpp"

namespace harness::exact {
namespace {

using Part = trace::EdgeTables::Part;

constexpr std::array<std::string_view, 3> kPhases = {"start-up", "main", "exit"};

/// Fills in the modelled ones of `counters`, and returns the flow. There is neither unless the part
/// has the very instructions that were counted.
std::optional<EdgeProfile> model(const ResultBuilder& builder, const Part* part,
                                 const trace::Counts& counts, Bound bound,
                                 std::vector<Counter>& counters) {
  const bool agrees = part != nullptr && part->counts.instructions == counts.instructions;
  for (size_t index = 0; index < counters.size(); ++index) {
    const Event& event = builder.events[index];
    Counter& counter = counters[index];
    if (!is_modelled(event) || !counter.supported) continue;
    if (agrees) {
      const std::string why_bounded = counter.note;
      counter = model_event(event, part->flow.counts, builder.modelling);
      if (counter.note.empty()) counter.note = why_bounded;
      counter.bound = bound;
    } else {
      counter.reason = "the models could not follow all of it";
      counter.remedy = "see the warnings";
    }
  }
  return agrees ? std::optional(part->flow) : std::nullopt;
}

/// An exact count that is only a bound makes the models' approximate.
Bound bound_of(const std::vector<Counter>& counters, const Account& account) {
  for (const Counter& counter : counters) {
    if (counter.bound != Bound::None) return Bound::Neither;
  }
  return account.losses.empty() ? Bound::None : Bound::Neither;
}

void describe_phases(const ResultBuilder& builder, const Account& account, Run& run) {
  const auto& parts = account.flows->phases;
  if (parts[trace::Context::Main].counts.instructions == 0) {
    if (!account.calls)
      warn(run, "no function main was seen to run, so start-up is not shown apart");
    return;
  }
  const Bound bound = bound_of(run.counters, account);
  for (size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].counts.instructions == 0) continue;  // it was not reached
    Phase phase{.name = std::string(kPhases[index]),
                .counters = builder.counters_of(parts[index].counts, false)};
    phase.flow = model(builder, &parts[index], parts[index].counts, bound, phase.counters);
    for (Counter& counter : phase.counters) counter.bound = bound;
    run.phases.push_back(std::move(phase));
  }
}

/// What the cache model was not told of makes its counts lower bounds.
void mark_unseen_accesses(const ResultBuilder& builder, Run& run) {
  const UnseenAccesses::Finder finder(run.code, builder.sees_contiguous_sve);
  const auto mark = [&](auto& part) {
    if (!part.flow) return;
    const UnseenAccesses unseen = finder.in(*part.flow);
    if (!unseen.by_vectors && !unseen.by_copies && !unseen.by_zeroing) return;
    for (size_t index = 0; index < builder.events.size(); ++index) {
      Counter& counter = part.counters[index];
      if (!counter.value || !depends_on_data(builder.events[index])) continue;
      counter.bound = combine(counter.bound, Bound::Lower);
      if (unseen.by_zeroing) {
        warn(run,
             "QEMU does not show the stores of DC ZVA, so where it ran outside memset, data misses "
             "and cycles are lower bounds");
      }
      if (!unseen.by_vectors) continue;
      warn(run, std::string("QEMU does not show the accesses of SVE's ") +
                    (builder.sees_contiguous_sve ? "gathers and scatters"
                                                 : "loads and stores before version 9") +
                    ", so where they ran, data misses and cycles are lower bounds");
    }
  };
  mark(run);
  std::ranges::for_each(run.phases, mark);
  std::ranges::for_each(run.regions, mark);
}

void describe_calls(const ResultBuilder& builder, const Account& account, Run& run) {
  auto calls = std::make_shared<CallTrace>(*account.calls);
  for (size_t index = 0; index < builder.events.size(); ++index) {
    const Event& event = builder.events[index];
    if (!is_counted_by_function(event) || !run.counters[index].supported) continue;
    const auto value = [event, modelling = builder.modelling](const ModelCounts& counts) {
      return modelled_value(event, counts, modelling);
    };
    calls->events.push_back({event.name, value});
  }
  run.calls = std::move(calls);
  run.modules = account.module_numbers;
  if (!run.flow) run.flow = account.flows->whole.flow;
}

}  // namespace

std::optional<Core> ResultBuilder::core_to_record() const {
  if (!modelling.records || method == Method::Log) return std::nullopt;
  return parts_to_run(modelling, events);
}

void ResultBuilder::describe_flows(const Account& account, Run& run) const {
  if (!modelling.records) return;
  if (method == Method::Log)
    return warn(run, "QEMU's log gives no instruction mix; use a QEMU with plugins");
  const trace::Counts& counts = scope_of(account.totals);
  const trace::EdgeTables* const flows = account.flows ? &*account.flows : nullptr;
  const Part* const whole = flows == nullptr || counts.instructions == 0 ? nullptr
                            : function.empty()                           ? &flows->whole
                                                                         : &flows->watched;
  if (counts.instructions != 0) {
    run.flow = model(*this, whole, counts, bound_of(run.counters, account), run.counters);
  }
  if (flows == nullptr) {
    warn(run,
         "there is no mix and no model: the program ran too much different code, as in very "
         "many processes, or was still running");
  } else if (!run.flow && counts.instructions != 0) {
    warn(run, "there is no mix and no model of the total: a fault, a signal or a kill cut into it");
  }
  if (run.flow && function.empty()) describe_phases(*this, account, run);

  const Part nothing;
  for (size_t index = 0; index < account.regions.size(); ++index) {
    const trace::RegionTotals& totals = account.regions[index];
    Region& region = run.regions[index];
    if (totals.outermost == 0) continue;
    const Part* part = nullptr;
    if (flows != nullptr) {
      const auto found = flows->regions.find(totals.id);
      part = found != flows->regions.end() ? &found->second : &nothing;
    }
    region.flow =
        model(*this, part, totals.total, bound_of(region.counters, account), region.counters);
  }
  if (flows != nullptr) run.code = flows->code;
  mark_unseen_accesses(*this, run);
  if (account.calls) describe_calls(*this, account, run);
}

}  // namespace harness::exact
