#include "backends/perf_event/request.hpp"

#include <linux/perf_event.h>

#include <cerrno>

#include "backends/perf_event/obstacles.hpp"

namespace harness::perf_event {
namespace {

/// Where a generic code carries the type of the PMU that is to count it.
constexpr unsigned kPmuTypeShift = 32;

bool is_denial(int error) { return error == EACCES || error == EPERM; }

/// Drivers and kernel versions differ in how they refuse an exclude bit.
bool may_be_filter(int error) { return error == EINVAL || error == EOPNOTSUPP || error == EPERM; }

Code on_core_type(Code code, const Pmu& core) {
  code.config[0] |= uint64_t{core.type} << kPmuTypeShift;
  return code;
}

class Negotiator {
 public:
  Negotiator(Sysfs& sysfs, const Definition& definition, const Part& part, int leader)
      : sysfs_(sysfs), definition_(definition), part_(part), leader_(leader) {}

  Agreement negotiate() {
    const std::string& modifiers = definition_.modifiers;
    request() = {.code = part_.code,
                 .excluded = exclusions_of(modifiers),
                 .pinned = modifiers.find('D') != std::string::npos,
                 .exclusive = modifiers.find('e') != std::string::npos};
    if (definition_.kind == Kind::Software) {
      open_software();
    } else if (select_core_type()) {
      open_hardware();
    }
    return agreement_;
  }

 private:
  OpenRequest& request() { return agreement_.request; }

  /// Returns errno or 0. Apple's PMU accepts only events that exclude guests.
  int attempt(OpenRequest& candidate, int leader) const {
    const auto open = [&](const OpenRequest& one) {
      return open_event(sysfs_.kernel(), one, 0, Start::OnEnable, leader).error();
    };
    const int error = open(candidate);
    if (error != EOPNOTSUPP || candidate.excluded.host) return error;
    OpenRequest host_only = candidate;
    host_only.excluded.guest = true;
    const int second = open(host_only);
    if (second == 0) candidate = host_only;
    return second;
  }

  void refuse(int error, bool with_kernel) {
    agreement_.obstacle = refusal(sysfs_, error, definition_.kind, with_kernel);
  }

  /// Tries the cycle counter, which every core PMU has, to learn about the PMU itself.
  [[nodiscard]] int attempt_cycles(const Code& code) const {
    OpenRequest cycles{.code = code, .excluded = exclusions_of("u")};
    return attempt(cycles, -1);
  }

  /// A generic code reaches only one core type unless it names the PMU. Arm kernels before 6.6
  /// do not know that form, and some ignore it, so there the PMU's own code is used.
  bool select_core_type() {
    const bool generic =
        part_.code.type == PERF_TYPE_HARDWARE || part_.code.type == PERF_TYPE_HW_CACHE;
    if (!generic || part_.core == nullptr || !sysfs_.is_hybrid()) return true;
    const int error = attempt_cycles(on_core_type({PERF_TYPE_HARDWARE}, *part_.core));
    if (error != ENOENT && error != EINVAL) {
      request().code = on_core_type(part_.code, *part_.core);
    } else if (part_.own_code) {
      request().code = *part_.own_code;
    } else {
      agreement_.obstacle = {"this kernel cannot count that generic event on each core type",
                             "name the core's own event ('harness list'), or use Linux 6.6"};
    }
    return !agreement_.obstacle;
  }

  void open_software() {
    Exclusions& excluded = request().excluded;
    if (definition_.kernel_only && excluded.kernel) {
      agreement_.obstacle = {"it happens only in the kernel, so user code's count is always 0",
                             "leave out the modifier"};
      return;
    }
    const bool chosen = names_levels(definition_.modifiers);
    const bool needs_kernel = definition_.kernel_only || (chosen && !excluded.kernel);
    if (chosen && definition_.is_clock && (excluded.user || excluded.kernel)) {
      agreement_.note = "a clock covers user code and the kernel, whatever its modifiers";
    }
    int error = attempt(request(), leader_);
    if (is_denial(error) && !chosen && !needs_kernel) {
      excluded.kernel = excluded.hypervisor = true;
      error = attempt(request(), leader_);
      agreement_.lacks_kernel = !definition_.is_clock;
      if (!definition_.is_clock) agreement_.note = "user code only: the kernel's part is denied";
    }
    if (error != 0) refuse(error, needs_kernel);
  }

  void open_hardware() {
    Exclusions& excluded = request().excluded;
    const bool chosen = names_levels(definition_.modifiers);
    if (!chosen) excluded.kernel = excluded.hypervisor = true;
    const int error = attempt(request(), leader_);
    if (error == 0) return;
    if (may_be_filter(error) && lacks_filter()) {
      open_unfiltered(chosen);
    } else {
      refuse(error, !excluded.kernel);
    }
  }

  /// Whether the PMU, like the Cortex-A9's, refuses every exclude bit. Opening the event without
  /// them cannot tell: that is denied before the driver sees it.
  [[nodiscard]] bool lacks_filter() const {
    if (open_event(sysfs_.kernel(), placeholder()).error() != 0) return false;
    if (definition_.kind != Kind::Core) return true;
    return may_be_filter(attempt_cycles({PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CPU_CYCLES}}));
  }

  void open_unfiltered(bool chosen) {
    const std::string cause = "this PMU cannot tell user code from the kernel";
    const Exclusions asked = std::exchange(request().excluded, {});
    const int error = attempt(request(), leader_);
    if (error != 0 && !is_denial(error)) {
      refuse(error, true);
    } else if ((chosen && (asked.user || asked.kernel)) || asked.host) {
      agreement_.obstacle = {cause, "leave out the modifier to count both"};
    } else if (error != 0) {
      refuse(error, true);
      agreement_.obstacle->reason = cause + ", and " + agreement_.obstacle->reason;
    } else if (!chosen) {
      agreement_.note = "includes the kernel: " + cause;
      agreement_.bound = Bound::Upper;
    }
  }

  Sysfs& sysfs_;
  const Definition& definition_;
  const Part& part_;
  int leader_;
  Agreement agreement_;
};

}  // namespace

bool names_levels(std::string_view modifiers) {
  return modifiers.find_first_of("ukh") != std::string_view::npos;
}

Exclusions exclusions_of(std::string_view modifiers) {
  const auto has = [&](char letter) { return modifiers.find(letter) != std::string_view::npos; };
  const bool levels = names_levels(modifiers);
  return {.user = levels && !has('u'),
          .kernel = levels && !has('k'),
          .hypervisor = levels && !has('h'),
          .idle = has('I'),
          .host = has('G') && !has('H'),
          .guest = has('H') && !has('G')};
}

perf_event_attr attributes_of(const OpenRequest& request, Start start, bool leads) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = request.code.type;
  attributes.config = request.code.config[0];
  attributes.config1 = request.code.config[1];
  attributes.config2 = request.code.config[2];
  // Members are read one by one: a group read fails while an inheriting thread is exiting.
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.inherit = true;
  attributes.disabled = leads;
  attributes.enable_on_exec = leads && start == Start::OnExec;
  attributes.pinned = leads && request.pinned;
  attributes.exclusive = leads && request.exclusive;
  attributes.exclude_user = request.excluded.user;
  attributes.exclude_kernel = request.excluded.kernel;
  attributes.exclude_hv = request.excluded.hypervisor;
  attributes.exclude_idle = request.excluded.idle;
  attributes.exclude_host = request.excluded.host;
  attributes.exclude_guest = request.excluded.guest;
  return attributes;
}

Handle open_event(Kernel& kernel, const OpenRequest& request, pid_t task, Start start, int leader) {
  perf_event_attr attributes = attributes_of(request, start, leader < 0);
  int outcome = kernel.open(attributes, task, -1, leader);
  // With E2BIG the kernel writes back the size that it knows. That will do if it loses no field.
  const uint32_t needed = attributes.config2 != 0 ? PERF_ATTR_SIZE_VER1 : PERF_ATTR_SIZE_VER0;
  if (outcome == -E2BIG && attributes.size >= needed && attributes.size < sizeof attributes) {
    outcome = kernel.open(attributes, task, -1, leader);
  }
  return {kernel, outcome};
}

OpenRequest placeholder() {
  return {.code = {PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_DUMMY}}, .excluded = exclusions_of("u")};
}

Agreement negotiate(Sysfs& sysfs, const Definition& definition, const Part& part, int leader) {
  return Negotiator(sysfs, definition, part, leader).negotiate();
}

}  // namespace harness::perf_event
