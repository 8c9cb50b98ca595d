#include "backends/perf_event/counter_set.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "backends/perf_event/obstacles.hpp"
#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr int kAttachAttempts = 8;

/// Each thread of the processes, with the process that it belongs to.
std::map<pid_t, pid_t> threads_of(Kernel& kernel, const std::vector<pid_t>& processes) {
  std::map<pid_t, pid_t> threads;
  for (const pid_t process : processes) {
    for (const std::string& name : kernel.names_in(fmt::format("/proc/{}/task", process))) {
      if (const auto thread = parse_number<pid_t>(name)) threads.emplace(*thread, process);
    }
  }
  return threads;
}

[[noreturn]] void fail_on(pid_t process, const Obstacle& obstacle) {
  throw Error(fmt::format("cannot count process {}: {}", process, obstacle.reason),
              obstacle.remedy);
}

const OpenRequest& request_of(const Plan& plan, const Member& member) {
  return plan.events[member.event].parts[member.part].request;
}

/// An event's own enabled time can fall short. It stops when a pinned event is evicted, and Linux
/// may leave out the time since a thread last had the counter, if the thread ends without it.
void correct_by_witness(const PlannedEvent& event, uint64_t on_cpu, EventTotals& totals) {
  constexpr uint64_t kSkewNs = 50'000;  // between the starts or the ends of two events
  uint64_t running = 0;
  for (const Reading& part : totals.parts) running += part.running;
  if (event.kind != Kind::Core || running + on_cpu / 100 + kSkewNs >= on_cpu) return;
  if (totals.pinned && event.only_on.empty()) {
    totals.evicted = true;
  } else if (!event.only_on.empty() || totals.parts.size() != 1 ||
             running < totals.parts[0].enabled) {
    for (Reading& part : totals.parts) part.enabled = std::max(part.enabled, on_cpu);
  }
}

}  // namespace

DescriptorAllowance::DescriptorAllowance() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  original_ = std::exchange(limit.rlim_cur, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

DescriptorAllowance::~DescriptorAllowance() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = original_;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

int CounterSet::open_on(pid_t id, Start start) {
  Kernel& kernel = sysfs_.kernel();
  Task task;
  bool needs_witness = from_exec_;
  for (const std::vector<Member>& group : plan_.groups) {
    std::vector<Handle>& handles = task.groups.emplace_back();
    for (const Member& member : group) {
      const int leader = handles.empty() ? -1 : handles.front().get();
      handles.push_back(open_event(kernel, request_of(plan_, member), id, start, leader));
      if (const int error = handles.back().error()) return error;
    }
    needs_witness = needs_witness || request_of(plan_, group.front()).pinned ||
                    !plan_.events[group.front().event].only_on.empty();
  }
  if (needs_witness && !plan_.groups.empty()) {
    const OpenRequest faults{.code = {PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_PAGE_FAULTS}},
                             .excluded = exclusions_of("u")};
    task.witness = open_event(kernel, faults, id, start);
    if (const int error = task.witness->error()) return error;
  }
  tasks_.push_back(std::move(task));
  return 0;
}

void CounterSet::follow(pid_t child) {
  from_exec_ = true;
  if (const int error = open_on(child, Start::OnExec)) {
    fail_on(child, refusal_for_task(sysfs_, error));
  }
}

bool CounterSet::attach(const std::vector<pid_t>& processes) {
  Kernel& kernel = sysfs_.kernel();
  // A thread born while we open may or may not have inherited the events, and nothing tells which.
  // Opening them on it could count it twice, so the whole attempt is repeated instead.
  bool is_stable = false;
  for (int attempt = 0; attempt < kAttachAttempts && !is_stable; ++attempt) {
    tasks_.clear();
    const std::map<pid_t, pid_t> threads = threads_of(kernel, processes);
    {
      // Leaves descriptors for reading /proc, even if the events take all the others.
      const Pipe reserve = make_pipe();
      for (const auto& [thread, process] : threads) {
        const int error = open_on(thread, Start::OnEnable);
        if (error != 0 && error != ESRCH) fail_on(process, refusal_for_task(sysfs_, error));
      }
    }
    const std::map<pid_t, pid_t> now = threads_of(kernel, processes);
    is_stable = std::includes(threads.begin(), threads.end(), now.begin(), now.end());
  }
  if (tasks_.empty()) fail_on(processes.front(), refusal_for_task(sysfs_, ESRCH));
  for (const Task& task : tasks_) {
    for (const std::vector<Handle>& group : task.groups) kernel.enable(group.front().get());
    if (task.witness) kernel.enable(task.witness->get());
  }
  return is_stable;
}

void CounterSet::read_task(const Task& task, Snapshot& snapshot) {
  Kernel& kernel = sysfs_.kernel();
  const std::optional<Reading> witness =
      task.witness ? kernel.read(task.witness->get()) : std::nullopt;
  if (witness) snapshot.on_cpu_ns += witness->enabled;
  if (witness && from_exec_) {
    snapshot.detached = witness->value == 0;
    snapshot.followed_ns = witness->enabled;
  }
  for (size_t group = 0; group < plan_.groups.size(); ++group) {
    const std::vector<Member>& members = plan_.groups[group];
    bool evicted = false;
    for (size_t index = 0; index < members.size(); ++index) {
      const std::optional<Reading> reading = kernel.read(task.groups[group][index].get());
      // End of file is seen only on the leader, and only while the first task lives.
      evicted = evicted || !reading;
      EventTotals& totals = snapshot.events[members[index].event];
      totals.evicted = totals.evicted || evicted;
      totals.pinned = request_of(plan_, members.front()).pinned;
      if (!reading) continue;
      Reading& total = totals.parts[members[index].part];
      total.value += reading->value;
      total.enabled += reading->enabled;
      total.running += reading->running;
    }
  }
}

Snapshot CounterSet::read() {
  Snapshot snapshot;
  for (const PlannedEvent& event : plan_.events) {
    snapshot.events.push_back({std::vector<Reading>(event.parts.size())});
  }
  for (const Task& task : tasks_) read_task(task, snapshot);
  for (size_t index = 0; index < plan_.events.size(); ++index) {
    correct_by_witness(plan_.events[index], snapshot.on_cpu_ns, snapshot.events[index]);
  }
  return snapshot;
}

void check_processes(Sysfs& sysfs, const std::vector<pid_t>& processes) {
  Kernel& kernel = sysfs.kernel();
  for (const pid_t process : processes) {
    int error = ESRCH;
    // The first thread may have ended while others go on.
    for (const auto& thread : threads_of(kernel, {process})) {
      error = open_event(kernel, placeholder(), thread.first).error();
      if (error != ESRCH) break;
    }
    if (error == 0) continue;
    const int own = error == ESRCH ? 0 : open_event(kernel, placeholder()).error();
    fail_on(process,
            own != 0 ? refusal(sysfs, own, Kind::Software, false) : refusal_for_task(sysfs, error));
  }
}

}  // namespace harness::perf_event
