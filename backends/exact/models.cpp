#include "backends/exact/models.hpp"

#include <algorithm>
#include <array>

#include "harness/base/text.hpp"

namespace harness::exact {
namespace {

using Counts = const ModelCounts&;

/// The part of a core that an event is about.
enum class Unit { Pipeline, Predictor, InstructionCache, DataCache, LastCache, AnyCache };

struct ModelledEvent {
  std::string_view name;
  std::string_view description;
  Unit unit;
  uint64_t (*value)(Counts, bool has_last_level);
};

uint64_t first_level_misses(Counts counts) {
  return counts.fetch_misses + counts.load_misses + counts.store_misses;
}

template <uint64_t ModelCounts::* Count>
uint64_t just(Counts counts, bool /*has_last_level*/) {
  return counts.*Count;
}

constexpr auto kEvents = std::to_array<ModelledEvent>({
    {"cycles", "from a model of the core's pipeline", Unit::Pipeline,
     [](Counts, bool) { return uint64_t{0}; }},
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
    {"L1-icache-load-misses", "", Unit::InstructionCache, just<&ModelCounts::fetch_misses>},
    {"L1-dcache-loads", "", Unit::DataCache, just<&ModelCounts::loads>},
    {"L1-dcache-load-misses", "", Unit::DataCache, just<&ModelCounts::load_misses>},
    {"L1-dcache-stores", "", Unit::DataCache, just<&ModelCounts::stores>},
    {"L1-dcache-store-misses", "", Unit::DataCache, just<&ModelCounts::store_misses>},
    {"LLC-loads", "", Unit::LastCache, just<&ModelCounts::load_misses>},
    {"LLC-load-misses", "", Unit::LastCache, just<&ModelCounts::last_load_misses>},
    {"LLC-stores", "", Unit::LastCache, just<&ModelCounts::store_misses>},
    {"LLC-store-misses", "", Unit::LastCache, just<&ModelCounts::last_store_misses>},
});

const ModelledEvent* find_event(const Event& event) {
  const std::string name = lower_case(canonical_event(lower_case(event.base)));
  const auto* const found = std::find_if(kEvents.begin(), kEvents.end(), [&](const auto& row) {
    return lower_case(row.name) == name;
  });
  return found != kEvents.end() ? found : nullptr;
}

/// What the core lacks for the unit; empty if nothing.
std::string lack_of(Unit unit, const Core& core) {
  const Caches& caches = core.caches;
  if (unit == Unit::Pipeline) return "";
  if (unit == Unit::Predictor) return core.predictor_entries == 0 ? "branch predictor" : "";
  if (caches.instructions.size == 0 && caches.data.size == 0) return "cache";
  if (unit == Unit::InstructionCache && caches.instructions.size == 0) return "instruction cache";
  if (unit == Unit::DataCache && caches.data.size == 0) return "data cache";
  return unit == Unit::LastCache && caches.last.size == 0 ? "second level of cache" : "";
}

}  // namespace

bool is_modelled(const Event& event) { return find_event(event) != nullptr; }

bool depends_on_data(const Event& event) {
  const ModelledEvent* const row = find_event(event);
  return row != nullptr && row->unit != Unit::Predictor && row->unit != Unit::InstructionCache;
}

bool is_counted_by_function(const Event& event) {
  return is_modelled(event) && find_event(event)->value({.loads = 1, .stores = 1}, true) == 0;
}

Core core_for(const Target& target, const Options& options) {
  Core core = target.core;
  // The usual core has no SVE, and its model would take every such instruction for a simple one.
  if (options.vector_bits != 0 && core.name == "neoverse-n1") {
    core.name = options.vector_bits == kUsualVectorBits ? "neoverse-n2" : "neoverse-v1";
  }
  if (!options.core.empty()) core.name = options.core;
  if (options.caches) core.caches = *options.caches;
  return core;
}

Modelling choose_modelling(const Job& job, const Target& target, const Options& options) {
  Modelling modelling{.core = core_for(target, options)};
  modelling.models =
      (options.models || options.caches || !options.core.empty() || !job.default_events) &&
      std::any_of(job.events.begin(), job.events.end(), is_modelled);
  modelling.records = modelling.models || options.mix || options.follows_calls;
  modelling.lends_caches = target.core.caches == Caches{} && modelling.core.caches != Caches{};
  return modelling;
}

Core parts_to_run(const Modelling& modelling, const std::vector<Event>& events) {
  Core core;
  for (const Event& event : events) {
    const ModelledEvent* const row = modelling.models ? find_event(event) : nullptr;
    if (row == nullptr) continue;
    if (row->unit != Unit::Predictor) core.caches = modelling.core.caches;
    if (row->unit <= Unit::Predictor) core.predictor_entries = modelling.core.predictor_entries;
  }
  return core;
}

std::optional<Counter> refuse_model(const Event& event, const Modelling& modelling) {
  if (const std::string lack = lack_of(find_event(event)->unit, modelling.core); !lack.empty()) {
    return unsupported(event.name, "the core has no " + lack, "");
  }
  if (modelling.models) return std::nullopt;
  return unsupported(event.name, "the emulator has no such counter", "-d gives a model of it");
}

uint64_t modelled_value(const Event& event, const ModelCounts& counts, const Modelling& modelling) {
  return find_event(event)->value(counts, modelling.core.caches.last.size != 0);
}

Counter model_event(const Event& event, const ModelCounts& counts, const Modelling& modelling) {
  const ModelledEvent& row = *find_event(event);
  const Core& core = modelling.core;
  Counter counter = counted(event.name, modelled_value(event, counts, modelling), Source::Modelled);
  if (row.unit == Unit::Predictor) {
    counter.model = "agree predictor";
    counter.parameters = {{"entries", int64_t{core.predictor_entries}}};
  } else if (row.unit != Unit::Pipeline) {
    counter.model = "LRU caches";
    counter.parameters = {{"caches", to_string(core.caches)}};
    if (modelling.lends_caches) counter.note = "the core has no cache; these are those of --cache";
  }
  return counter;
}

std::vector<EventInfo> list_modelled_events(bool available) {
  std::vector<EventInfo> events;
  events.reserve(kEvents.size());
  for (const ModelledEvent& event : kEvents) {
    events.push_back(
        {std::string(event.name), "modelled",
         std::string(event.description.empty() ? "from the cache model" : event.description),
         available});
  }
  return events;
}

}  // namespace harness::exact
