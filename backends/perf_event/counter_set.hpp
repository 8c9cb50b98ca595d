#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "backends/perf_event/plan.hpp"

namespace harness::perf_event {

/// The totals of one event, over all tasks.
struct EventTotals {
  std::vector<Reading> parts;
  bool pinned = false;
  bool evicted = false;  ///< it was pinned and lost its counter
};

struct Snapshot {
  std::vector<EventTotals> events;  ///< as in the plan
  /// The kernel took the events off the program as it started, as it does when exec changes user.
  bool detached = false;
  uint64_t on_cpu_ns = 0;               ///< of the tasks that have a witness
  std::optional<uint64_t> followed_ns;  ///< the CPU time over which a started program was followed
};

/// Lifts this process's soft limit on open files to the hard one for a while. A program that was
/// forked before keeps the user's limit.
class DescriptorAllowance {
 public:
  DescriptorAllowance();
  DescriptorAllowance(const DescriptorAllowance&) = delete;
  DescriptorAllowance& operator=(const DescriptorAllowance&) = delete;
  ~DescriptorAllowance();

 private:
  uint64_t original_ = 0;
};

/// The events of a plan, open on some tasks and on all that those start.
class CounterSet {
 public:
  CounterSet(Sysfs& sysfs, const Plan& plan) : sysfs_(sysfs), plan_(plan) {}

  /// Counts a held process from its exec on. Throws Error if it cannot.
  void follow(pid_t child);

  /// Starts to count every thread of running processes. Returns false if they start threads so
  /// fast that some may have been missed. Throws Error if it cannot.
  bool attach(const std::vector<pid_t>& processes);

  Snapshot read();

 private:
  struct Task {
    std::vector<std::vector<Handle>> groups;  ///< as in the plan
    /// Page faults in user code. Every program has some, and the event needs no counter, so it
    /// shows whether and for how long the others should have counted.
    std::optional<Handle> witness;
  };

  /// Returns errno or 0.
  int open_on(pid_t id, Start start);
  void read_task(const Task& task, Snapshot& snapshot);

  Sysfs& sysfs_;
  const Plan& plan_;
  DescriptorAllowance allowance_;
  std::vector<Task> tasks_;
  bool from_exec_ = false;
};

/// Throws Error unless every one of the processes exists and may be counted.
void check_processes(Sysfs& sysfs, const std::vector<pid_t>& processes);

}  // namespace harness::perf_event
