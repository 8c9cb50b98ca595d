// The part of the result builder that reads the edge tables: the phases and the recording.

#include <algorithm>
#include <array>

#include "backends/exact/result_builder.hpp"
#include "backends/exact/unseen_accesses.hpp"
#include "harness/timing/events.hpp"

namespace harness::exact {
namespace {

using Part = trace::EdgeProfiles::Part;

constexpr std::array kPhases = {kStartUpPhase, kMainPhase, kExitPhase};

/// If an exact count is only a bound, the modelled ones are approximate.
Bound bound_of(const std::vector<Counter>& counters, const Observations& observed) {
  for (const Counter& counter : counters) {
    if (counter.bound != Bound::None) return Bound::Neither;
  }
  return observed.losses.empty() ? Bound::None : Bound::Neither;
}

/// The scope that `counters` can be modelled from. There is none unless `part` has exactly the
/// instructions that were counted, and the modelled counters then say so.
std::optional<Recording::Scope> scope_for(const Part* part, const trace::Counts& counts,
                                          const Observations& observed,
                                          std::vector<Counter>& counters) {
  if (part != nullptr && part->counts.instructions == counts.instructions) {
    return Recording::Scope{part->profile, bound_of(counters, observed)};
  }
  for (Counter& counter : counters) {
    if (timing::awaited_by(counter) == nullptr) continue;
    counter.reason = "the blocks recorded for the models do not cover all that was counted";
    counter.remedy = "see the warnings";
  }
  return std::nullopt;
}

void add_phases(const ResultBuilder& builder, const Observations& observed, Run& run,
                Recording& recording) {
  const auto& parts = observed.edge_tables->phases;
  if (parts[trace::Context::Main].counts.instructions == 0) {
    if (!observed.calls)
      warn(run, "no function main was seen to run, so start-up is not shown apart");
    return;
  }
  const Bound bound = recording.total->bound;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].counts.instructions == 0) continue;  // it was not reached
    Phase phase{.name = std::string(kPhases[index]),
                .counters = builder.counters_of(parts[index].counts, false)};
    for (Counter& counter : phase.counters) counter.bound = bound;
    recording.phases[run.phases.size()] = {parts[index].profile, bound};
    run.phases.push_back(std::move(phase));
  }
}

void add_region_scopes(const Observations& observed, Run& run, Recording& recording) {
  const Part nothing;
  for (size_t index = 0; index < observed.regions.size(); ++index) {
    const trace::RegionTotals& totals = observed.regions[index];
    if (totals.outermost == 0) continue;
    const Part* part = nullptr;
    if (observed.edge_tables) {
      const auto found = observed.edge_tables->regions.find(totals.id);
      part = found != observed.edge_tables->regions.end() ? &found->second : &nothing;
    }
    if (auto scope = scope_for(part, totals.total, observed, run.regions[index].counters)) {
      recording.regions[index] = std::move(*scope);
    }
  }
}

/// Marks the scopes with accesses that the simulated caches were not told of.
void mark_unseen_accesses(const ResultBuilder& builder, Run& run, Recording& recording) {
  const bool needs_accesses = std::ranges::any_of(builder.events, [&](const Event& event) {
    const timing::ModelledEvent* const modelled = timing::find_modelled(event);
    return modelled != nullptr && depends_on_data(*modelled) &&
           !refuse_event(event, *builder.target, builder.limits, builder.modelling);
  });
  if (!needs_accesses) return;
  const UnseenAccesses::Finder finder(recording.code, builder.limits);
  const auto mark = [&](Recording::Scope& scope) {
    const UnseenAccesses unseen = finder.in(scope.profile);
    scope.lacks_accesses =
        unseen.by_vectors || unseen.by_copies || unseen.by_zeroing || unseen.by_others;
    if (unseen.by_others) {
      warn(run,
           "the native backend does not see the accesses of a few instructions, such as AMX's, so "
           "where they ran, data misses and cycles are lower bounds");
    }
    if (unseen.by_zeroing) {
      warn(run,
           "QEMU does not show the stores of DC ZVA, so where it ran outside memset, data misses "
           "and cycles are lower bounds");
    }
    if (!unseen.by_vectors) return;
    warn(run, std::string("QEMU does not show the accesses of SVE's ") +
                  (builder.limits.sees_contiguous_sve ? "gathers and scatters"
                                                      : "loads and stores before version 9") +
                  ", so where they ran, data misses and cycles are lower bounds");
  };
  if (recording.total) mark(*recording.total);
  for (auto& [index, scope] : recording.phases) mark(scope);
  for (auto& [index, scope] : recording.regions) mark(scope);
}

}  // namespace

std::optional<Core> ResultBuilder::core_to_record() const {
  if (!modelling.records_edges || limits.edges) return std::nullopt;
  return parts_to_run(modelling, events);
}

std::optional<Recording> ResultBuilder::record(const Observations& observed, Run& run) const {
  if (!modelling.records_edges) return std::nullopt;
  if (limits.edges) {
    warn(run, std::string(limits.edges->reason) + "; " + std::string(limits.edges->remedy));
    return std::nullopt;
  }
  Recording recording{
      .core = modelling.core, .has_added_caches = modelling.has_added_caches, .program = program};
  const trace::Counts& counts = scope_of(observed.totals);
  const trace::EdgeProfiles* const tables = observed.edge_tables ? &*observed.edge_tables : nullptr;
  if (counts.instructions != 0) {
    const Part* const total = tables == nullptr  ? nullptr
                              : function.empty() ? &tables->whole
                                                 : &tables->watched;
    recording.total = scope_for(total, counts, observed, run.counters);
  }
  add_region_scopes(observed, run, recording);
  if (tables == nullptr) {
    warn(run,
         "there is no mix and no modelled counter: the table of executed blocks filled up, as it "
         "can with very many processes, or the program was still running");
    return std::nullopt;
  }
  if (!recording.total && counts.instructions != 0) {
    warn(run,
         "the total has no mix and no modelled counters: a fault, a signal or a kill interrupted a "
         "block, so the recorded blocks do not add up to the count");
  }
  if (tables->code.empty()) return std::nullopt;
  recording.code = tables->code;
  if (recording.total && function.empty()) add_phases(*this, observed, run, recording);
  mark_unseen_accesses(*this, run, recording);
  recording.calls = observed.calls;
  recording.modules = observed.module_numbers;
  if (observed.calls && !recording.total) {
    recording.total = {.profile = tables->whole.profile, .matches_count = false};
  }
  return recording;
}

}  // namespace harness::exact
