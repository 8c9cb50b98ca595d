#include "backends/exact/models.hpp"

#include <algorithm>

#include "harness/timing/events.hpp"

namespace harness::exact {

bool is_modelled(const Event& event) { return timing::find_modelled(event) != nullptr; }

bool is_counted_by_function(const Event& event) {
  return is_modelled(event) && timing::is_counted_by_function(*timing::find_modelled(event));
}

Core core_for(const Target& target, const Request& request) {
  Core core = target.core;
  // The usual core has no SVE, and its model would take every such instruction for a simple one.
  if (request.engine.vector_bits != 0 && core.name == "neoverse-n1") {
    core.name = request.engine.vector_bits == kUsualVectorBits ? "neoverse-n2" : "neoverse-v1";
  }
  if (!request.models.core.empty()) core.name = request.models.core;
  if (request.models.caches) core.caches = *request.models.caches;
  return core;
}

bool wants_models(const Job& job) {
  return (job.detail > 0 || changes_core(job.models) || !job.default_events) &&
         std::ranges::any_of(job.events, is_modelled);
}

Modelling choose_modelling(const Job& job, const Target& target) {
  Modelling modelling{.models = wants_models(job), .core = core_for(target, job)};
  modelling.records_edges = modelling.models || job.mix || job.observe == Observe::Calls;
  modelling.has_added_caches = target.core.caches == Caches{} && modelling.core.caches != Caches{};
  return modelling;
}

Core parts_to_run(const Modelling& modelling, const std::vector<Event>& events) {
  Core core;
  for (const Event& event : events) {
    const timing::ModelledEvent* const row =
        modelling.models ? timing::find_modelled(event) : nullptr;
    if (row == nullptr) continue;
    if (row->unit != timing::Unit::Predictor) core.caches = modelling.core.caches;
    if (row->unit <= timing::Unit::Predictor)
      core.predictor_entries = modelling.core.predictor_entries;
  }
  return core;
}

std::optional<Counter> refuse_model(const Event& event, const Modelling& modelling) {
  const std::string missing = missing_unit(timing::find_modelled(event)->unit, modelling.core);
  if (!missing.empty()) return unsupported(event.name, "the core has no " + missing, "");
  if (modelling.models) return std::nullopt;
  return unsupported(event.name, "the emulator has no such counter", "-d gives a model of it");
}

}  // namespace harness::exact
