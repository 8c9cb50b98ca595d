#include "tests/unit/backends/perf_event/simulated_kernel.hpp"

#include <algorithm>
#include <cerrno>

namespace harness::perf_event {
namespace {

constexpr uint64_t kSlice = 100'000;
constexpr uint32_t kMsrType = 20;
constexpr uint64_t kTopdownRetiring = 0x8000;

bool is_generic(const perf_event_attr& attributes) {
  return attributes.type == PERF_TYPE_HARDWARE || attributes.type == PERF_TYPE_HW_CACHE;
}

bool is_arm(const CoreType& core) { return core.name.starts_with("armv"); }

bool is_event(const SimulatedKernel::Event& event, uint64_t generic, uint64_t arm, uint64_t x86) {
  const uint64_t config = event.attributes.config & 0xffffffffU;
  if (is_generic(event.attributes)) {
    return event.attributes.type == PERF_TYPE_HARDWARE && config == generic;
  }
  return config == (is_arm(*event.core) ? arm : x86);
}

uint64_t count_over(const SimulatedKernel::Event& event, uint64_t nanoseconds) {
  const perf_event_attr& attributes = event.attributes;
  uint64_t user = nanoseconds / 10;
  if (event.core != nullptr) {
    const bool cycles = is_event(event, PERF_COUNT_HW_CPU_CYCLES, 0x11, 0x3c);
    if (cycles ? event.core->cycles_frozen : event.core->events_frozen) return 0;
    if (cycles) user = 2 * nanoseconds;
    if (is_event(event, PERF_COUNT_HW_INSTRUCTIONS, 0x08, 0xc0)) user = nanoseconds;
    // These cores lack Arm's memory access event; the driver takes its code all the same.
    if (is_arm(*event.core) && !is_generic(attributes) && attributes.config == 0x13) return 0;
  } else if (attributes.type == PERF_TYPE_SOFTWARE) {
    if (attributes.config == PERF_COUNT_SW_TASK_CLOCK) return nanoseconds;
    if (attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES) user = 0;
  }
  const uint64_t kernel = (user == 0 ? nanoseconds : user) / 10;
  return (attributes.exclude_user != 0 ? 0 : user) + (attributes.exclude_kernel != 0 ? 0 : kernel);
}

bool excludes_levels(const perf_event_attr& attributes) {
  return attributes.exclude_user != 0 || attributes.exclude_kernel != 0 ||
         attributes.exclude_hv != 0 || attributes.exclude_idle != 0;
}

}  // namespace

Machine no_pmu_machine() { return {}; }
Machine intel() { return {.cores = {{.name = "cpu"}}}; }

Machine hybrid_intel() {
  return {.cores = {{.name = "cpu_core"}, {.name = "cpu_atom", .type = 10, .cpus = {2, 3}}}};
}

Machine big_little() {
  return {.cores = {{.name = "armv8_cortex_a53", .type = 8},
                    {.name = "armv8_cortex_a72", .type = 9, .cpus = {2, 3}}}};
}

Machine cortex_a9() {
  return {.cores = {{.name = "armv7_cortex_a9", .type = 6, .cpus = {0, 1, 2, 3}}},
          .filter_error = EINVAL};
}

Machine apple_m1() {
  return {.cores = {{.name = "apple_icestorm_pmu", .type = 8},
                    {.name = "apple_firestorm_pmu", .type = 9, .cpus = {2, 3}}},
          .needs_exclude_guest = true};
}

SimulatedKernel::SimulatedKernel(Machine description) : machine(std::move(description)) {
  files["/proc/sys/kernel/perf_event_paranoid"] = std::to_string(machine.paranoid);
  files["/proc/sys/kernel/nmi_watchdog"] = machine.watchdog ? "1" : "0";
  files["/proc/self/status"] =
      std::string("Name:\ttest\nSeccomp:\t") + (machine.seccomp ? "2" : "0");
  add_sysfs("software/type", "1");
  add_sysfs("msr/type", std::to_string(kMsrType));
  add_sysfs("msr/format/event", "config:0-63");
  add_sysfs("msr/events/tsc", "event=0x00");
  for (const CoreType& core : machine.cores) describe(core);
}

void SimulatedKernel::describe(const CoreType& core) {
  const auto add = [&](const std::string& path, const std::string& text) {
    add_sysfs(core.name + "/" + path, text);
  };
  add("type", std::to_string(core.type));
  if (core.name != "cpu") {
    add("cpus", std::to_string(core.cpus.front()) + "-" + std::to_string(core.cpus.back()));
  }
  if (is_arm(core)) {
    add("format/event", "config:0-15");
    add("events/cpu_cycles", "event=0x0011");
    add("events/inst_retired", "event=0x0008");
    add("events/l1d_cache_refill", "event=0x0003");
    return;
  }
  add("format/event", "config:0-7,32-35");
  add("format/umask", "config:8-15");
  add("format/inv", "config:23");
  add("format/ldlat", "config1:0-15");
  add("events/cpu-cycles", "event=0x3c");
  add("events/instructions", "event=0xc0");
  add("events/cache-misses", "event=0x2e,umask=0x41");
  add("events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
  if (core.name == "cpu_atom") return;
  add("events/slots", "event=0x00,umask=0x4");
  add("events/topdown-retiring", "event=0x00,umask=0x80");
}

void SimulatedKernel::add_sysfs(const std::string& path, const std::string& text) {
  files["/sys/bus/event_source/devices/" + path] = text;
}

void SimulatedKernel::add_thread(pid_t process, pid_t thread) {
  files["/proc/" + std::to_string(process) + "/task/" + std::to_string(thread)] = "";
}

std::optional<std::string> SimulatedKernel::text_of(const std::string& path) {
  if (path.starts_with("/sys/")) ++sysfs_reads;
  const auto found = files.find(path);
  if (found == files.end()) return std::nullopt;
  return found->second;
}

std::vector<std::string> SimulatedKernel::names_in(const std::string& folder) {
  std::set<std::string> names;
  for (const auto& file : files) {
    if (!file.first.starts_with(folder + "/")) continue;
    const std::string below = file.first.substr(folder.size() + 1);
    names.insert(below.substr(0, below.find('/')));
  }
  return {names.begin(), names.end()};
}

int SimulatedKernel::check_permission(perf_event_attr& attributes, pid_t task) const {
  if (machine.blocked_by != 0) return machine.blocked_by;
  if (machine.paranoid > 2) return EACCES;
  if (machine.only_size != 0 && attributes.size != machine.only_size) {
    attributes.size = machine.only_size;
    return E2BIG;
  }
  if (machine.paranoid > 1 && attributes.exclude_kernel == 0) return EACCES;
  return task_errors.contains(task) ? task_errors.at(task) : 0;
}

int SimulatedKernel::choose_core(Event& event) const {
  const perf_event_attr& attributes = event.attributes;
  uint64_t type = attributes.type;
  if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT) return 0;
  if (type == kMsrType) return excludes_levels(attributes) ? EINVAL : 0;
  if (is_generic(attributes)) {
    type = attributes.config >> 32U;
    if (type != 0 && machine.extended_type == ExtendedType::Refused) return ENOENT;
    if (type != 0 && machine.extended_type == ExtendedType::IgnoredForCaches) {
      if (attributes.type == PERF_TYPE_HARDWARE) return EINVAL;
      type = 0;
    }
  }
  for (const CoreType& core : machine.cores) {
    if (type != core.type && type != 0 && type != PERF_TYPE_RAW) continue;
    event.core = &core;
    return check_driver(event);
  }
  return ENOENT;
}

int SimulatedKernel::check_driver(const Event& event) const {
  const perf_event_attr& attributes = event.attributes;
  if (attributes.type == PERF_TYPE_HW_CACHE && !event.core->has_cache_events) return EINVAL;
  if (machine.filter_error != 0 && excludes_levels(attributes)) return machine.filter_error;
  if (machine.needs_exclude_guest && attributes.exclude_guest == 0) return EOPNOTSUPP;
  if (!is_arm(*event.core) && attributes.precise_ip > event.core->max_precise) return EOPNOTSUPP;
  if (event.leader < 0) return attributes.config == kTopdownRetiring ? EINVAL : 0;
  const CoreType* const group_core = core_of_group(event.leader);
  if (group_core != nullptr && group_core != event.core) return EINVAL;
  // The check is against an idle PMU: it knows nothing of the watchdog.
  return counters_for(event.leader) < event.core->counters ? 0 : EINVAL;
}

int SimulatedKernel::open(perf_event_attr& attributes, pid_t task, int cpu, int leader) {
  if (const int error = check_permission(attributes, task)) return -error;
  if (leader >= 0 &&
      (attributes.pinned != 0 || attributes.exclusive != 0 || events.at(leader).task != task)) {
    return -EINVAL;
  }
  Event event{.attributes = attributes, .task = task, .cpu = cpu, .leader = leader};
  event.on = attributes.disabled == 0;
  if (const int error = choose_core(event)) return -error;
  events[next_descriptor_] = event;
  if (after_open) after_open(task);
  return next_descriptor_++;
}

std::optional<Reading> SimulatedKernel::read(int descriptor) {
  const Event& event = events.at(descriptor);
  if (event.evicted && reports_eviction) return std::nullopt;
  return event.reading;
}

bool SimulatedKernel::set_affinity(const std::vector<int>& cpus) {
  for (const CoreType& core : machine.cores) {
    if (core.cpus == cpus && !core.reachable) return false;
  }
  affinity_ = cpus;
  return true;
}

bool SimulatedKernel::spin(uint32_t iterations) {
  size_t core = 0;
  while (core < machine.cores.size() && machine.cores[core].cpus.front() != affinity_.front())
    ++core;
  run(0, uint64_t{iterations} * kInstructionsPerIteration, core);
  return true;
}

void SimulatedKernel::exec(pid_t task) {
  for (auto& entry : events) {
    Event& event = entry.second;
    if (event.task == task && event.attributes.enable_on_exec != 0) event.on = true;
  }
}

std::vector<int> SimulatedKernel::members_of(int leader) const {
  std::vector<int> members;
  for (const auto& [descriptor, event] : events) {
    if (descriptor == leader || event.leader == leader) members.push_back(descriptor);
  }
  return members;
}

const CoreType* SimulatedKernel::core_of_group(int leader) const {
  for (const int member : members_of(leader)) {
    if (events.at(member).core != nullptr) return events.at(member).core;
  }
  return nullptr;
}

size_t SimulatedKernel::counters_for(int leader) const {
  size_t counters = 0;
  for (const int member : members_of(leader)) counters += events.at(member).core != nullptr ? 1 : 0;
  return counters;
}

void SimulatedKernel::run(pid_t task, uint64_t nanoseconds, size_t core) {
  for (uint64_t done = 0; done < nanoseconds; done += kSlice) {
    run_slice(task, std::min(kSlice, nanoseconds - done),
              core < machine.cores.size() ? &machine.cores[core] : nullptr);
  }
}

void SimulatedKernel::run_slice(pid_t task, uint64_t nanoseconds, const CoreType* core) {
  const auto advance = [&](int leader, bool running) {
    for (const int member : members_of(leader)) {
      Event& event = events.at(member);
      event.reading.enabled += nanoseconds;
      event.reading.running += running ? nanoseconds : 0;
      event.reading.value += running ? count_over(event, nanoseconds) : 0;
    }
  };
  size_t free = core == nullptr ? 0 : core->counters - (machine.watchdog ? 1 : 0);
  const auto take_counters = [&](int leader) {
    const bool fits = counters_for(leader) <= free;
    if (fits) free -= counters_for(leader);
    return fits;
  };
  std::vector<int> flexible;
  for (auto& [descriptor, event] : events) {
    if (event.task != task || event.leader >= 0 || !event.on || event.evicted) continue;
    const CoreType* const needed = core_of_group(descriptor);
    if (needed == nullptr || needed != core) {
      advance(descriptor, needed == nullptr);
    } else if (event.attributes.pinned == 0) {
      flexible.push_back(descriptor);
    } else if (take_counters(descriptor)) {
      advance(descriptor, true);
    } else {
      event.evicted = true;
    }
  }
  ++rotation_;
  for (size_t place = 0; place < flexible.size(); ++place) {
    const int leader = flexible[(place + rotation_) % flexible.size()];
    advance(leader, take_counters(leader));
  }
}

}  // namespace harness::perf_event
