#include "backends/exact/observations.hpp"

#include <algorithm>

#include "backends/exact/shared/linux_abi.hpp"
#include "harness/base/text.hpp"

namespace harness::exact {
namespace {

/// A slot that still has an owner belonged to a thread that was killed.
void mark_killed_threads(SharedCounters& shared, pid_t program, const ExitStatus& exit) {
  const std::span<SharedCounters::Slot> slots = used_slots(shared);
  const auto in_program = [&](const SharedCounters::Slot& slot) { return slot.owner == program; };
  const bool program_is_exact =
      ended_between_blocks(exit) && std::count_if(slots.begin(), slots.end(), in_program) == 1;
  for (SharedCounters::Slot& slot : slots) {
    if (slot.owner != 0 && !(program_is_exact && in_program(slot)))
      mark_last_block_uncertain(slot.counts);
  }
}

std::vector<FaultSite> faults_in(SharedCounters& shared, pid_t program, const ExitStatus& exit) {
  std::vector<FaultSite> sites;
  if (!is_fault_signal(exit.signal) || shared.divergences.has_sent(exit.signal)) return sites;
  for (const SharedCounters::Slot& slot : used_slots(shared)) {
    std::optional<FaultSite> site = unfinished_block(slot.counts);
    if (slot.owner != program || !site) continue;
    const CodeFiles::Range* const range = shared.code_files.find(site->address);
    if (range != nullptr && shared.code_files.process == program) {
      site->path = shared.code_paths.at(range->path);
      site->offset = site->address - range->start + range->offset;
    }
    sites.push_back(std::move(*site));
  }
  return sites;
}

}  // namespace

bool ended_between_blocks(const ExitStatus& exit) {
  return exit.signal != SIGKILL && !is_fault_signal(exit.signal);
}

trace::Totals totals_in(SharedCounters& shared) {
  trace::Totals totals;
  for (const SharedCounters::Slot& slot : used_slots(shared)) add_to(totals, slot.counts);
  return totals;
}

void read_overlaps(const trace::OverlapTable& table, Observations& observed) {
  observed.overlaps[trace::OverlapTable::kFunction] =
      table.overlap_of(trace::OverlapTable::kFunction);
  for (const trace::RegionTotals& region : observed.regions) {
    observed.overlaps[region.id] = table.overlap_of(region.id);
  }
}

Observations read_observations(SharedCounters& shared, pid_t program, const ExitStatus& exit) {
  std::vector<FaultSite> faults = faults_in(shared, program, exit);
  if (!exit.left_running) mark_killed_threads(shared, program, exit);
  Observations observed{.totals = totals_in(shared),
                        .regions = shared.regions.regions(),
                        .dropped_regions = shared.regions.dropped(),
                        .had_threads = shared.new_threads != 0,
                        .had_children = shared.forks != 0,
                        .divergences = describe_divergences(shared.divergences, exit),
                        .faults = std::move(faults),
                        .child_crashes = shared.crashes.of_children(program),
                        .has_sent_ending_signal = shared.divergences.has_sent(exit.signal),
                        .shortages = describe_shortage(shared.shortage, exit),
                        .programs = shared.programs.entries(),
                        .modules = shared.modules.entries(),
                        .machine = shared.machine,
                        .last_instruction = shared.last_instruction.get()};
  read_overlaps(shared.overlaps, observed);
  const trace::EdgeTable* const edge_tables = edges_of(shared);
  if (edge_tables != nullptr && !exit.left_running) observed.edge_tables = edge_tables->read();
  if (observed.edge_tables) {
    if (const trace::CallTable* const calls = calls_of(shared)) observed.calls = calls->read();
    observed.module_numbers = shared.modules.numbered();
  }
  if (shared.uncounted_execs != 0) {
    const std::vector<std::string> programs = shared.uncounted_programs.entries();
    observed.losses.push_back(
        (programs.empty() ? "a program" : quote(programs.front())) +
        (programs.size() > 1 ? " and others" : "") +
        " ran outside the engine, uncounted: harness cannot follow exec into a set-user-ID "
        "program, one with no emulator that loads plugins, or after a change of user or root");
  }
  const bool cut_short = was_stopped(exit) || exit.left_running;
  if (shared.programs_started <= shared.execs && !cut_short) {
    observed.losses.emplace_back("the emulator did not start a program that was exec'ed");
  }
  if (shared.slotless_threads != 0) {
    observed.losses.push_back("threads beyond " + with_commas(SharedCounters::kSlots) +
                              " at a time were not counted");
  }
  return observed;
}

}  // namespace harness::exact
