#pragma once

#include <linux/perf_event.h>

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backends/perf_event/kernel.hpp"

namespace harness::perf_event {

struct CoreType {
  std::string name;
  uint32_t type = PERF_TYPE_RAW;
  std::vector<int> cpus = {0, 1};
  size_t counters = 4;
  bool has_cache_events = true;
  bool events_frozen = false;  ///< all but the cycle counter stay at 0
  bool cycles_frozen = false;
  unsigned max_precise = 0;
  bool reachable = true;  ///< within our cpuset
};

/// What a kernel does with a generic event that names its PMU.
enum class ExtendedType { Known, Refused, IgnoredForCaches };

struct Machine {
  std::vector<CoreType> cores;
  int paranoid = -1;   ///< as it applies to the caller
  int blocked_by = 0;  ///< the errno value of every call
  bool seccomp = false;
  bool watchdog = false;
  int filter_error = 0;  ///< the errno value for any exclude bit on a core PMU
  bool needs_exclude_guest = false;
  ExtendedType extended_type = ExtendedType::Known;
  uint32_t only_size = 0;  ///< if set, every other size of perf_event_attr gives E2BIG
};

Machine no_pmu_machine();
Machine intel();
Machine hybrid_intel();
Machine big_little();
Machine cortex_a9();
Machine apple_m1();

/// Linux's perf_event interface, on a made-up CPU whose counts follow from arithmetic. In each
/// nanosecond a task runs one instruction in user code, over two cycles; any other hardware event
/// happens every tenth nanosecond. The kernel adds a tenth to each of those.
class SimulatedKernel final : public Kernel {
 public:
  struct Event {
    perf_event_attr attributes{};
    pid_t task = 0;
    int cpu = -1;
    int leader = -1;
    const CoreType* core = nullptr;
    Reading reading;
    bool on = false;
    bool evicted = false;
  };

  explicit SimulatedKernel(Machine description);

  int open(perf_event_attr& attributes, pid_t task, int cpu, int leader) override;
  void enable(int descriptor) override { events.at(descriptor).on = true; }
  std::optional<Reading> read(int descriptor) override;
  void close(int descriptor) override { events.erase(descriptor); }
  std::optional<std::string> text_of(const std::string& path) override;
  std::vector<std::string> names_in(const std::string& folder) override;
  std::vector<int> affinity() override { return affinity_; }
  bool set_affinity(const std::vector<int>& cpus) override;
  bool spin(uint32_t iterations) override;

  void exec(pid_t task);
  /// Runs the task on a core type. Groups that do not all fit are rotated every 100 microseconds.
  void run(pid_t task, uint64_t nanoseconds, size_t core = 0);
  void add_thread(pid_t process, pid_t thread);
  /// Adds a file below /sys/bus/event_source/devices.
  void add_sysfs(const std::string& path, const std::string& text);

  Machine machine;
  std::map<int, Event> events;
  std::map<std::string, std::string> files;
  std::map<pid_t, int> task_errors;
  std::function<void(pid_t task)> after_open;
  bool reports_eviction = true;  ///< by end of file, as it does while the task lives
  size_t sysfs_reads = 0;

 private:
  int check_permission(perf_event_attr& attributes, pid_t task) const;
  int choose_core(Event& event) const;
  [[nodiscard]] int check_driver(const Event& event) const;
  [[nodiscard]] std::vector<int> members_of(int leader) const;
  [[nodiscard]] const CoreType* core_of_group(int leader) const;
  [[nodiscard]] size_t counters_for(int leader) const;
  void run_slice(pid_t task, uint64_t nanoseconds, const CoreType* core);
  void describe(const CoreType& core);

  std::vector<int> affinity_ = {0, 1, 2, 3};
  int next_descriptor_ = 3;
  size_t rotation_ = 0;
};

}  // namespace harness::perf_event
