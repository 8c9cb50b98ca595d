#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/perf_event/kernel.hpp"

namespace harness::perf_event {

/// A source of events that the kernel has a driver for.
struct Pmu {
  std::string name;
  uint32_t type = 0;
  bool is_core = false;    ///< it belongs to the CPU's cores, or to one type of them
  bool is_shared = false;  ///< it watches a socket or a device, and cannot follow a task
  std::vector<int> cpus;   ///< where a core PMU counts; empty for everywhere
};

/// The PMUs of /sys/bus/event_source, read on first use.
class Sysfs {
 public:
  explicit Sysfs(Kernel& kernel) : kernel_(kernel) {}

  [[nodiscard]] Kernel& kernel() const { return kernel_; }

  const std::vector<Pmu>& pmus();
  const Pmu* find(std::string_view name);

  /// One PMU for each core type that has a CPU online.
  std::vector<const Pmu*> cores();
  /// The same, or one null where sysfs shows none: it may be hidden, so the kernel is still asked.
  std::vector<const Pmu*> cores_or_default();
  bool is_hybrid() { return cores().size() > 1; }

  std::vector<std::string> event_names(const Pmu& pmu);
  std::vector<std::string> term_names(const Pmu& pmu);

  /// The terms that a named event stands for, as in "event=0x3c,umask=0x1". With a `property`
  /// such as ".scale" or ".unit", that instead.
  std::optional<std::string> event(const Pmu& pmu, std::string_view name,
                                   std::string_view property = "");

  /// The bits that a term sets, as in "config:0-7,32-35".
  std::optional<std::string> format(const Pmu& pmu, std::string_view term);

 private:
  Kernel& kernel_;
  std::optional<std::vector<Pmu>> pmus_;
};

/// Whether a user's text can only name an entry of one folder.
bool is_plain_name(std::string_view text);

}  // namespace harness::perf_event
