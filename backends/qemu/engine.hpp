#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/exact/observations.hpp"
#include "backends/exact/shared/linux_abi.hpp"
#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "harness/result/result.hpp"

namespace harness::qemu {

/// A way to get counts out of QEMU, for one run.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::vector<std::string> emulator_options() const = 0;

  /// Adds the descriptors that the emulator inherits and those to watch.
  virtual void connect(Launch& launch, Watch& watch) = 0;

  [[nodiscard]] virtual trace::Totals totals_so_far() = 0;
  virtual exact::Observations finish(pid_t program, const ExitStatus& status) = 0;

  /// Adds what it was asked to find of stacks and heaps, once the rest of the run is described.
  virtual void add_memory(Run& /*run*/) {}
};

/// Counts in the emulator's own process, with our plugin.
std::unique_ptr<Engine> make_plugin_engine(const Settings& settings,
                                           const trace::InlinedCode& inlined);

/// Counts from the emulator's log of blocks, for a QEMU that loads no plugins.
std::unique_ptr<Engine> make_log_engine(const Executable& program, const std::string& sysroot,
                                        const std::string& function,
                                        const trace::InlinedCode& inlined);

}  // namespace harness::qemu
