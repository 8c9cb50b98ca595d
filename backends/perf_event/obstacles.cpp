#include "backends/perf_event/obstacles.hpp"

#include <fmt/format.h>

#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr const char* kUseEngine = "--backend qemu or native counts instructions without a PMU";
constexpr const char* kSeeList = "'harness list' shows what can be counted here";

Obstacle seccomp() {
  return {"a seccomp filter, as containers have, blocks perf_event_open",
          "allow that call; with Docker, 'docker run --cap-add PERFMON'"};
}

Obstacle denial(Kernel& kernel, int error, bool with_kernel) {
  // The paranoid level is reported as EACCES, so EPERM under a filter is the filter's.
  const bool filtered = has_seccomp_filter(kernel);
  if (filtered && error == EPERM) return seccomp();
  const int level = paranoid_level(kernel).value_or(0);
  const int needed = with_kernel ? 1 : 2;
  if (level > needed) {
    return {fmt::format("kernel.perf_event_paranoid is {}, which lets only root count {}", level,
                        level > 2 ? "anything" : "in the kernel"),
            lower_paranoid_level(needed)};
  }
  if (filtered) return seccomp();
  return {"the kernel denies perf_event_open although the paranoid level allows it",
          "look for an SELinux, AppArmor or lockdown denial with 'sudo dmesg'"};
}

Obstacle missing_event(Sysfs& sysfs, int error, Kind kind) {
  if (kind == Kind::Core && sysfs.cores().empty()) return no_pmu();
  const std::string_view who = kind == Kind::Software ? "this kernel"
                               : kind == Kind::Core   ? "this CPU's PMU"
                                                      : "its PMU";
  if (error == ENOENT) return {fmt::format("{} has no such event", who), kSeeList};
  return {fmt::format("{} does not support the event as given ({})", who, errno_text(error)),
          kSeeList};
}

}  // namespace

std::optional<int> paranoid_level(Kernel& kernel) {
  return parse_number<int>(kernel.text_of("/proc/sys/kernel/perf_event_paranoid").value_or(""));
}

bool has_seccomp_filter(Kernel& kernel) {
  const std::string status = "\n" + kernel.text_of("/proc/self/status").value_or("");
  return parse_number<int>(trim(between(status, "\nSeccomp:", "\n"))).value_or(0) != 0;
}

bool has_nmi_watchdog(Kernel& kernel) {
  return kernel.text_of("/proc/sys/kernel/nmi_watchdog").value_or("0") != "0";
}

std::string lower_paranoid_level(int level) {
  return fmt::format("sudo sysctl kernel.perf_event_paranoid={}", level);
}

Obstacle refusal(Sysfs& sysfs, int error, Kind kind, bool with_kernel) {
  switch (error) {
    case EACCES:
    case EPERM:
      return denial(sysfs.kernel(), error, with_kernel);
    case ENOSYS:
      if (has_seccomp_filter(sysfs.kernel())) return seccomp();
      return {"there is no perf_event_open here: the kernel lacks it, or this is an emulator",
              fmt::format("use a kernel with CONFIG_PERF_EVENTS; {}", kUseEngine)};
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EINVAL:
    case EOPNOTSUPP:
      return missing_event(sysfs, error, kind);
    case EBUSY:
      return {"another program has the PMU to itself", "stop the other profiler and try again"};
    case EMFILE:
      return {"the limit on open files is too low: each event takes one for each thread",
              "raise the hard limit ('ulimit -Hn', as root) or count fewer events"};
    case ENFILE:
      return {"the system has run out of open files", "raise fs.file-max with sysctl"};
    case E2BIG:
      return {"the event needs a field that this kernel does not know", "use a newer kernel"};
    default:
      return {"perf_event_open failed: " + errno_text(error), "run 'harness doctor'"};
  }
}

Obstacle refusal_for_task(Sysfs& sysfs, int error) {
  if (error == ESRCH) return {"there is no such process", "'ps -e' lists the running ones"};
  if (error != EACCES && error != EPERM) return refusal(sysfs, error, Kind::Software, false);
  return {"it belongs to another user, or is protected from tracing",
          "run harness as that user or with sudo"};
}

Obstacle no_pmu() {
  return {"this machine has no PMU, as is usual for a virtual one",
          fmt::format("{}; a KVM guest gets one with '-cpu host'", kUseEngine)};
}

Obstacle absent_pmu(Sysfs& sysfs, std::string_view name) {
  const std::string near = did_you_mean(near_names(name, transformed(sysfs.pmus(), &Pmu::name)));
  return {"this machine has no PMU named " + quote(name), near.empty() ? kSeeList : near};
}

Obstacle shared_pmu() {
  return {"its PMU watches a whole socket or device and cannot follow one program",
          "count it for the whole machine with 'perf stat -a'"};
}

Obstacle event_of_other_cpu(std::string_view model) {
  return {
      fmt::format("libpfm4 knows this event on other CPUs, such as {}, but not on this one", model),
      "'harness list --all' shows this CPU's events"};
}

Obstacle dead_counter(std::string_view what_was_seen) {
  return {fmt::format("the PMU opens but does not count: {}", what_was_seen),
          fmt::format("a hypervisor or firmware is withholding it; {}", kUseEngine)};
}

Obstacle no_free_counter(Kernel& kernel) {
  return {"no counter of the PMU was free for it",
          has_nmi_watchdog(kernel)
              ? "count fewer events, or free a counter with 'sudo sysctl kernel.nmi_watchdog=0'"
              : "count fewer events, or stop other profilers"};
}

}  // namespace harness::perf_event
