#include "harness/result/profile.hpp"

namespace harness {

void set_function_costs(const Profile& profile, const std::vector<Profile::Share>& shares,
                        const std::vector<Profile::Call>& calls, std::vector<Function>& functions) {
  Sums zeros;
  for (const Profile::Metric& metric : profile.metrics) zeros.emplace_back(metric.name, 0);
  for (size_t index = 0; index < functions.size(); ++index) {
    Function& function = functions[index];
    function.self = zeros;
    function.source = profile.metrics.front().source;
    function.bound =
        combine(profile.metrics.front().inclusive_bound, profile.bodies[index].inclusive_bound);
    if (!profile.has_calls) continue;
    function.inclusive = zeros;
    function.calls = 0;
  }
  const auto add = [](Sums& sums, const Profile::Costs& costs) {
    for (size_t index = 0; index < sums.size(); ++index) sums[index].second += costs[index];
  };
  for (const Profile::Share& share : shares) add(functions[share.function].self, share.self);
  for (const Profile::Call& call : calls) {
    Function& callee = functions[call.callee];
    callee.calls = callee.calls.value_or(0) + call.calls;
    add(callee.inclusive, call.inclusive);
  }
}

uint64_t total_of(const Run& run, std::string_view metric) {
  uint64_t total = 0;
  for (const Function& function : run.functions)
    total += find_sum(function.self, metric).value_or(0);
  return total;
}

Run only_thread(const Run& run, size_t thread) {
  const Profile& all = *run.profile;
  const Profile::Thread& own = all.threads.at(thread);
  auto profile = std::make_shared<Profile>(Profile{.metrics = all.metrics,
                                                   .has_calls = all.has_calls,
                                                   .is_probed = all.is_probed,
                                                   .calls = own.calls,
                                                   .tree = own.tree,
                                                   .modules = all.modules});
  for (const Profile::Body& body : all.bodies)
    profile->bodies.push_back({.module = body.module,
                               .is_too_short = body.is_too_short,
                               .folded = body.folded,
                               .calls_bound = body.calls_bound,
                               .self_bound = body.self_bound,
                               .inclusive_bound = body.inclusive_bound});
  for (const Profile::File& file : all.files) profile->files.push_back({file.path});
  profile->timeline.regions = all.timeline.regions;
  for (const Profile::Track& track : all.timeline.tracks) {
    if (track.name == own.name) profile->timeline.tracks.push_back(track);
  }
  Run part{.label = run.label + ", " + own.name,
           .target = run.target,
           .backend = run.backend,
           .command = run.command,
           .exit_status = run.exit_status,
           .complete = run.complete,
           .functions = run.functions,
           .engine = run.engine,
           .warnings = run.warnings};
  set_function_costs(*profile, own.functions, own.calls, part.functions);
  part.profile = std::move(profile);
  return part;
}

}  // namespace harness
