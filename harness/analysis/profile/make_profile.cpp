#include "harness/analysis/profile/make_profile.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/profile/call_graph.hpp"
#include "harness/analysis/profile/code_coverage.hpp"
#include "harness/analysis/profile/function_bounds.hpp"
#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"
#include "harness/result/event_list.hpp"

namespace harness {
namespace {

void finish_draft(profile::Draft& draft, Run& run) {
  profile::locate_functions(draft);
  profile::merge_threads(draft);
  profile::mark_partial_functions(draft);
  draft.files.finish();
  run.profile = std::make_shared<const Profile>(std::move(draft.profile));
}

void warn_of_gaps(const CallTrace& calls, Run& run) {
  if (calls.lost_track) {
    warn(run,
         "inclusive costs are approximate: harness lost track of the call stack, as it does when a "
         "program switches stacks, unwinds through mutual recursion, or calls a signal's handler "
         "through a pointer");
  }
  if (calls.tree_is_cut) {
    warn(run, "there were too many chains of calls, so a flame graph shows some in their callers");
  }
  const Counter* const counted = find_counter(run.counters, kInstructions);
  const uint64_t total = total_of(run, kInstructions);
  if (counted != nullptr && counted->value && *counted->value < static_cast<double>(total)) {
    warn(run,
         fmt::format("the profile includes {} that ran after the fault, which the count leaves out",
                     plural(total - nearest_count(*counted->value), "instruction")));
  }
}

uint64_t linked_address(const Module* module, uint64_t offset) {
  return module != nullptr ? module->elf().address_of(offset).value_or(offset) : offset;
}

}  // namespace

void add_profile(Run& run, const Recording& recording,
                 const std::optional<timing::CycleBreakdown>& cycles) {
  const std::string& program = recording.program;
  profile::Draft draft(run);
  const uint32_t own = draft.index.module_at(real_path(program).value_or(program));
  for (const CodeBlock& block : recording.code) {
    if (draft.module_indices.contains(block.module)) continue;
    const auto path = std::ranges::find(recording.modules, block.module,
                                        &std::pair<uint32_t, std::string>::first);
    const bool is_known = path != recording.modules.end();
    draft.module_indices[block.module] =
        draft.index.module_at(is_known ? real_path(path->second).value_or(path->second) : "");
  }
  profile::add_threads(run, recording, cycles, draft);
  const std::vector<profile::Executed> executed =
      profile::executed_in(recording, draft.module_indices, draft.profile.modules.size());
  for (uint32_t module = 0; module < executed.size(); ++module) {
    profile::add_line_costs(module, executed[module], true, draft);
    profile::add_coverage(module, module == own, executed[module], draft);
  }
  finish_draft(draft, run);
  warn_of_gaps(recording.calls.value(), run);
}

void add_profile(Run& run, const Samples& samples) {
  profile::Draft draft(run);
  draft.profile.has_calls = false;
  draft.profile.metrics = {{samples.metric, Source::Measured, Bound::Neither, Bound::Neither},
                           {"samples", Source::Measured}};
  draft.profile.samples = 0;
  draft.profile.lost_samples = samples.lost;
  const auto modules =
      transformed(samples.modules, [&](auto& path) { return draft.index.module_at(path); });
  std::vector<profile::Executed> executed(draft.profile.modules.size());
  std::map<std::pair<uint32_t, uint32_t>, Profile::Costs> sums;
  for (const Samples::Site& site : samples.sites) {
    const uint32_t module = modules[site.module];
    const uint64_t address = linked_address(draft.index.module(module), site.offset);
    executed[module].costs.push_back({address, site.weight});
    Profile::Costs& sum =
        sums.try_emplace({site.thread, draft.index.around(module, address)}, 2).first->second;
    sum[0] += site.weight;
    sum[1] += site.samples;
    *draft.profile.samples += site.samples;
  }
  for (const std::string& name : samples.threads) draft.profile.threads.push_back({name});
  for (const auto& [key, costs] : sums) {
    Profile::Thread& thread = draft.profile.threads[key.first];
    thread.functions.push_back({key.second, costs});
    thread.tree.push_back({Profile::kNone, key.second, costs.front()});
  }
  for (uint32_t module = 0; module < executed.size(); ++module) {
    executed[module].merge();
    profile::add_line_costs(module, executed[module], false, draft);
  }
  finish_draft(draft, run);
}

}  // namespace harness
