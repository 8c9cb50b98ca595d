#pragma once

#include <optional>

#include "backends/exact/models.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/result.hpp"
#include "harness/result/target.hpp"
#include "harness/trace/thread_counts.hpp"

namespace harness::exact {

/// How an engine learns what runs.
enum class Method { Plugin, Log, Native };

/// The unavailable counter, with its reason, if the event cannot be counted in such a run.
std::optional<Counter> refuse_event(const Event& event, const Target& target, Method method,
                                    const Modelling& modelling);

/// The count of an exact event that is not refused.
uint64_t value_of(const Event& event, const trace::Counts& counts);

/// Its counter. `has_losses` says that part of the run is missing.
Counter count_event(const Event& event, const trace::Counts& counts, bool has_losses);

/// `counts` and `models` say whether this machine has an engine for them.
std::vector<EventInfo> list_events(bool counts, bool models);

}  // namespace harness::exact
