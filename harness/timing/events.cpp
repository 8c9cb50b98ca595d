#include "harness/timing/events.hpp"

#include <algorithm>
#include <array>

#include "harness/base/lists.hpp"

namespace harness::timing {
namespace {

using Counts = const ModelCounts&;

constexpr std::string_view kFromCaches = "from the cache model";

uint64_t first_level_misses(Counts counts) {
  return counts.fetch_misses + counts.load_misses + counts.store_misses;
}

template <uint64_t ModelCounts::* Count>
uint64_t just(Counts counts, bool /*has_last_level*/) {
  return counts.*Count;
}

constexpr auto kEvents = std::to_array<ModelledEvent>({
    {"cycles", "from a model of the core's pipeline", Unit::Pipeline},
    {"branch-misses", "wrong directions and targets", Unit::Predictor,
     just<&ModelCounts::branch_misses>},
    {"cache-references", "accesses that reach the last level", Unit::LastCache,
     [](Counts counts, bool) { return first_level_misses(counts); }},
    {"cache-misses", "fetches, loads and stores that go to memory", Unit::AnyCache,
     [](Counts counts, bool has_last_level) {
       return has_last_level
                  ? counts.last_fetch_misses + counts.last_load_misses + counts.last_store_misses
                  : first_level_misses(counts);
     }},
    {"L1-icache-load-misses", kFromCaches, Unit::InstructionCache,
     just<&ModelCounts::fetch_misses>},
    {"L1-dcache-loads", kFromCaches, Unit::DataCache, just<&ModelCounts::loads>},
    {"L1-dcache-load-misses", kFromCaches, Unit::DataCache, just<&ModelCounts::load_misses>},
    {"L1-dcache-stores", kFromCaches, Unit::DataCache, just<&ModelCounts::stores>},
    {"L1-dcache-store-misses", kFromCaches, Unit::DataCache, just<&ModelCounts::store_misses>},
    {"LLC-loads", kFromCaches, Unit::LastCache, just<&ModelCounts::load_misses>},
    {"LLC-load-misses", kFromCaches, Unit::LastCache, just<&ModelCounts::last_load_misses>},
    {"LLC-stores", kFromCaches, Unit::LastCache, just<&ModelCounts::store_misses>},
    {"LLC-store-misses", kFromCaches, Unit::LastCache, just<&ModelCounts::last_store_misses>},
});

}  // namespace

std::span<const ModelledEvent> modelled_events() { return kEvents; }

const ModelledEvent* find_modelled(const Event& event) {
  return find_first(kEvents, [&](auto& row) { return is_event(event.base, row.name); });
}

const ModelledEvent* awaited_by(const Counter& counter) {
  return counter.supported && !counter.value ? find_modelled(parse_event(counter.name)) : nullptr;
}

bool is_counted_by_function(const ModelledEvent& event) {
  return event.count == nullptr || event.count({.loads = 1, .stores = 1}, true) == 0;
}

std::string missing_unit(Unit unit, const Core& core) {
  const Caches& caches = core.caches;
  if (unit == Unit::Pipeline) return "";
  if (unit == Unit::Predictor) return core.predictor_entries == 0 ? "branch predictor" : "";
  if (caches.instructions.size == 0 && caches.data.size == 0) return "cache";
  if (unit == Unit::InstructionCache && caches.instructions.size == 0) return "instruction cache";
  if (unit == Unit::DataCache && caches.data.size == 0) return "data cache";
  return unit == Unit::LastCache && caches.last.size == 0 ? "second level of cache" : "";
}

}  // namespace harness::timing
