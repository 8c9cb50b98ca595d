#include "backends/perf_event/negotiation.hpp"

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

Agreement negotiate(Sysfs& sysfs, const Definition& definition, const Part& part, int leader) {
  return Negotiator(sysfs, definition, part, leader).negotiate();
}

}  // namespace harness::perf_event
