#include "backends/exact/account.hpp"

#include <algorithm>

#include "backends/exact/divergences.hpp"
#include "backends/exact/shared/linux_abi.hpp"
#include "backends/exact/shortages.hpp"
#include "harness/base/text.hpp"

namespace harness::exact {
namespace {

/// A slot that still has an owner belonged to a thread that was killed.
void doubt_killed_threads(SharedCounters& ledger, pid_t program, const ExitStatus& ending) {
  const std::span<SharedCounters::Slot> slots = used_slots(ledger);
  const auto in_program = [&](const SharedCounters::Slot& slot) { return slot.owner == program; };
  const bool program_is_exact =
      ended_between_blocks(ending) && std::count_if(slots.begin(), slots.end(), in_program) == 1;
  for (SharedCounters::Slot& slot : slots) {
    if (slot.owner != 0 && !(program_is_exact && in_program(slot))) doubt_last_block(slot.tally);
  }
}

std::vector<FaultPlace> faults_in(SharedCounters& ledger, pid_t program, const ExitStatus& ending) {
  std::vector<FaultPlace> places;
  if (!is_fault_signal(ending.signal) || ledger.divergences.has_sent(ending.signal)) return places;
  for (const SharedCounters::Slot& slot : used_slots(ledger)) {
    std::optional<FaultPlace> place = unfinished_block(slot.tally);
    if (slot.owner != program || !place) continue;
    const CodeFiles::Range* const range = ledger.code_files.find(place->address);
    if (range != nullptr && ledger.code_files.process == program) {
      place->path = ledger.code_paths.at(range->path);
      place->offset = place->address - range->start + range->offset;
    }
    places.push_back(std::move(*place));
  }
  return places;
}

}  // namespace

bool ended_between_blocks(const ExitStatus& ending) {
  return ending.signal != SIGKILL && !is_fault_signal(ending.signal);
}

trace::Totals totals_in(SharedCounters& ledger) {
  trace::Totals totals;
  for (const SharedCounters::Slot& slot : used_slots(ledger)) add_to(totals, slot.tally);
  return totals;
}

void read_overlaps(const trace::OverlapTable& book, Account& account) {
  account.overlaps[trace::OverlapTable::kFunction] =
      book.overlap_of(trace::OverlapTable::kFunction);
  for (const trace::RegionTotals& region : account.regions) {
    account.overlaps[region.id] = book.overlap_of(region.id);
  }
}

Account read_account(SharedCounters& ledger, pid_t program, const ExitStatus& ending) {
  std::vector<FaultPlace> faults = faults_in(ledger, program, ending);
  if (!ending.left_running) doubt_killed_threads(ledger, program, ending);
  Account account{.totals = totals_in(ledger),
                  .regions = ledger.regions.regions(),
                  .dropped_regions = ledger.regions.dropped(),
                  .had_threads = ledger.new_threads != 0,
                  .had_children = ledger.forks != 0,
                  .doubts = describe_divergences(ledger.divergences, ending),
                  .faults = std::move(faults),
                  .child_crashes = ledger.crashes.of_children(program),
                  .has_sent_ending_signal = ledger.divergences.has_sent(ending.signal),
                  .shortages = describe_shortage(ledger.shortage, ending),
                  .modules = ledger.modules.entries(),
                  .machine = ledger.machine,
                  .place = ledger.place.get()};
  read_overlaps(ledger.overlaps, account);
  const trace::EdgeTable* const flows = flows_of(ledger);
  if (flows != nullptr && !ending.left_running) account.flows = flows->read();
  if (const trace::CallTable* const calls = calls_of(ledger); calls != nullptr) {
    if (account.flows) account.calls = calls->read();
    account.module_numbers = ledger.modules.numbered();
  }
  if (ledger.uncounted_execs != 0) {
    const std::vector<std::string> programs = ledger.uncounted_programs.entries();
    account.losses.push_back(
        (programs.empty() ? "a program" : quote(programs.front())) +
        (programs.size() > 1 ? " and others" : "") +
        " ran outside the engine, uncounted: harness cannot follow exec into a set-user-ID "
        "program, one with no emulator that loads plugins, or after a change of user or root");
  }
  const bool cut_short = was_stopped(ending) || ending.left_running;
  if (ledger.programs_started <= ledger.execs && !cut_short) {
    account.losses.emplace_back("the emulator did not start a program that was exec'ed");
  }
  if (ledger.slotless_threads != 0) {
    account.losses.push_back("threads beyond " + with_commas(SharedCounters::kSlots) +
                             " at a time were not counted");
  }
  return account;
}

}  // namespace harness::exact
