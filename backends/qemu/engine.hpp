#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/common/linux_abi.hpp"
#include "harness/model/call_trace.hpp"
#include "harness/model/result.hpp"
#include "harness/trace/flow_book.hpp"
#include "harness/trace/machine_history.hpp"
#include "harness/trace/region_book.hpp"

namespace harness::qemu {

/// What an engine knows at the end of a run.
struct Account {
  trace::Totals totals;
  std::vector<trace::RegionTotals> regions;
  uint64_t dropped_regions = 0;  ///< calls of regions that there was no room for
  bool had_threads = false;
  bool had_children = false;
  std::vector<std::string> losses;    ///< what was not counted, so that the totals are too low
  std::vector<std::string> modules;   ///< the files that code ran from, when a function is watched
  std::optional<trace::Flows> flows;  ///< if they were asked for and all had room
  std::optional<CallTrace> calls;     ///< likewise
  std::vector<std::pair<uint32_t, std::string>> module_numbers;  ///< as those two have them

  trace::MachineHistory machine;  ///< of a whole emulated one
  uint64_t place = 0;             ///< the instruction that it began last
};

/// A way to get counts out of QEMU, for one run.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  Engine(Engine&&) = delete;
  Engine& operator=(Engine&&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::vector<std::string> emulator_options() const = 0;

  /// Adds the descriptors that the emulator inherits and those to watch.
  virtual void connect(Launch& launch, Watch& watch) = 0;

  [[nodiscard]] virtual trace::Totals totals_so_far() = 0;
  virtual Account finish(pid_t program, const Ending& ending) = 0;

  /// Adds what it was asked to find of stacks and heaps, once the rest of the run is described.
  virtual void add_memory(Run& /*run*/) {}
};

/// Counts in the emulator's own process, with our plugin.
std::unique_ptr<Engine> make_plugin_engine(const Settings& settings);

/// Counts from the emulator's log of blocks, for a QEMU that loads no plugins.
std::unique_ptr<Engine> make_log_engine(const Executable& program, const std::string& sysroot,
                                        const std::string& function);

/// Whether a program that ended so was stopped by QEMU between two blocks. It delivers signals
/// there, except for those that an instruction raises and the one that it cannot catch.
inline bool ended_between_blocks(const Ending& ending) {
  return ending.signal != SIGKILL && !is_fault_signal(ending.signal);
}

}  // namespace harness::qemu
