#include "harness/measure/measure.hpp"

#include "harness/measure/job.hpp"
#include "harness/measure/session.hpp"

namespace harness::measure {

Measured measure(const Request& request, const Hooks& hooks, Backends backends) {
  if (request.observe == Observe::Size) return measure_size(request.command.at(0));
  Session session(request, hooks, backends);
  if (hooks.on_found) hooks.on_found(session.job().file);
  if (request.observe == Observe::Counts) return measure_counts(session);
  if (request.observe == Observe::Memory) return measure_memory(session);
  return measure_profile(session);
}

const Backend& backend_for(const Request& request, Backends backends) {
  Job job = make_job(request, backends);
  return *choose_backend(job, backends).backend;
}

}  // namespace harness::measure
