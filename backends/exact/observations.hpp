#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/exact/fault_site.hpp"
#include "backends/exact/shared/shared_counters.hpp"
#include "harness/base/supervisor.hpp"
#include "harness/result/call_trace.hpp"

namespace harness::exact {

/// What an engine knows at the end of a run.
struct Observations {
  trace::Totals totals;
  std::vector<trace::RegionTotals> regions;
  uint64_t dropped_regions = 0;  ///< calls of regions that there was no room for
  std::map<trace::OverlapTable::Scope, trace::Overlap> overlaps;
  bool had_threads = false;
  bool had_children = false;
  std::vector<std::string> losses;       ///< what was not counted, so that the totals are too low
  std::vector<std::string> divergences;  ///< why the program may not have run as it would by itself
  std::vector<FaultSite> faults;   ///< one for each thread whose fault may have ended the program
  std::vector<int> child_crashes;  ///< the signals that other processes have crashed with
  bool has_sent_ending_signal = false;  ///< the program may have sent the signal that ended it
  std::vector<std::string> shortages;   ///< the ways in which the program lacked memory
  std::vector<std::string> programs;    ///< that were started after the first
  std::vector<std::string> modules;  ///< the files that code ran from, when a function is watched
  std::optional<trace::EdgeProfiles> edge_tables;  ///< if they were asked for and all had room
  std::optional<CallTrace> calls;                  ///< likewise
  std::vector<std::pair<uint32_t, std::string>> module_numbers;  ///< for the edges and the calls

  trace::MachineHistory machine;  ///< of a whole emulated one
  uint64_t last_instruction = 0;  ///< the address of the one that it began last
};

inline bool has_losses(const Observations& observed, const ExitStatus& exit) {
  return !observed.losses.empty() || exit.left_running;
}

/// Whether a program that ended so was stopped by QEMU between two blocks. It delivers signals
/// there, except for those that an instruction raises and the one that it cannot catch.
bool ended_between_blocks(const ExitStatus& exit);

trace::Totals totals_in(SharedCounters& shared);

/// Reads how far other threads overlapped with the function and with each observed region.
void read_overlaps(const trace::OverlapTable& table, Observations& observed);

/// Reads the shared counters of a run whose process `program` has ended.
Observations read_observations(SharedCounters& shared, pid_t program, const ExitStatus& exit);

/// Returns a warning, with its remedy, for each divergence that may have changed the run.
std::vector<std::string> describe_divergences(const Divergences& divergences,
                                              const ExitStatus& exit);

/// A sentence for each way in which a run lacked memory. Throws Error if the emulator gave up.
std::vector<std::string> describe_shortage(const Shortage& shortage, const ExitStatus& exit);

}  // namespace harness::exact
