#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "harness/result/core.hpp"
#include "harness/result/edge_profile.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/result.hpp"

namespace harness::timing {

/// The part of a core that an event is about.
enum class Unit { Pipeline, Predictor, InstructionCache, DataCache, LastCache, AnyCache };

/// An event whose count comes from a model of the core.
struct ModelledEvent {
  std::string_view name;
  std::string_view description;
  Unit unit;
  /// Null for cycles, which depend on the code as well as on these counts.
  uint64_t (*count)(const ModelCounts&, bool has_last_level) = nullptr;
};

std::span<const ModelledEvent> modelled_events();

/// Null if the event has no model.
const ModelledEvent* find_modelled(const Event& event);

/// The event of a counter that a backend has left for the models; null for any other counter.
const ModelledEvent* awaited_by(const Counter& counter);

/// Whether loads and stores add to it.
inline bool depends_on_data(const ModelledEvent& event) {
  return event.unit != Unit::Predictor && event.unit != Unit::InstructionCache;
}

/// Whether a profile has it for each function. Calls record misses, but not plain accesses.
bool is_counted_by_function(const ModelledEvent& event);

/// The name of what the core lacks for that unit, such as "data cache"; empty if it lacks nothing.
std::string missing_unit(Unit unit, const Core& core);

}  // namespace harness::timing
