#include "backends/perf_event/sample_events.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "backends/perf_event/sample_table.hpp"
#include "backends/perf_event/scaling.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr uint64_t kReadsLost = 1U << 4U;  // PERF_FORMAT_LOST, since Linux 6.0
constexpr unsigned kMaxPrecise = 3;

perf_event_attr sampling_attributes(const OpenRequest& request, const SampleOptions& sampling,
                                    uint64_t frequency, uint64_t weight) {
  perf_event_attr attributes = attributes_of(request, Start::OnExec, true);
  attributes.sample_type = SampleTable::sample_type(weight);
  attributes.freq = sampling.period == 0;
  attributes.sample_period = sampling.period != 0 ? sampling.period : frequency;
  attributes.sample_id_all = attributes.mmap = attributes.task = true;
  attributes.comm = attributes.comm_exec = true;
  return attributes;
}

/// Values of precise_ip. As in perf, each `p` asks for one more, and `P` for the most there is.
struct Precision {
  unsigned min = 0;
  unsigned max = 0;
};

Precision precision_of(const std::string& modifiers) {
  const unsigned asked =
      std::min(static_cast<unsigned>(std::ranges::count(modifiers, 'p')), kMaxPrecise);
  return {asked, modifiers.find('P') != std::string::npos ? kMaxPrecise : asked};
}

Handle open_on_cpu(Kernel& kernel, perf_event_attr attributes, Precision precision, pid_t task,
                   int cpu) {
  for (unsigned level = precision.max;; --level) {
    attributes.precise_ip = level & kMaxPrecise;
    attributes.read_format |= kReadsLost;
    int outcome = kernel.open(attributes, task, cpu, -1);
    attributes.read_format &= ~kReadsLost;
    if (outcome == -EINVAL) outcome = kernel.open(attributes, task, cpu, -1);
    if (outcome >= 0 || level == precision.min) return {kernel, outcome};
  }
}

[[noreturn]] void refuse_precision(const PlannedEvent& event) {
  throw Error(fmt::format("cannot sample {}: this PMU cannot place its samples so precisely",
                          quote(event.counter.name)),
              "give fewer p's, or P for the best that it can do");
}

}  // namespace

bool is_clock(const PlannedEvent& event) { return event.counter.unit == kNanoseconds; }

// Asked for each sample's period, the kernel samples every software event, whatever the period.
uint64_t fixed_weight(const PlannedEvent& event, const SampleOptions& sampling) {
  return is_clock(event) ? 0 : sampling.period;
}

std::vector<Handle> open_for_sampling(Sysfs& sysfs, const PlannedEvent& event,
                                      const std::string& modifiers, const SampleOptions& sampling,
                                      uint64_t frequency, pid_t task) {
  Kernel& kernel = sysfs.kernel();
  const std::vector<int> online =
      parse_cpu_list(kernel.text_of("/sys/devices/system/cpu/online").value_or(""))
          .value_or(kernel.affinity());
  const Precision precision = precision_of(modifiers);
  std::vector<Handle> handles;
  for (const PlannedPart& part : event.parts) {
    // Arm's drivers accept precise_ip and ignore it.
    if (precision.min != 0 && part.core != nullptr && part.core->name.starts_with("armv")) {
      refuse_precision(event);
    }
    const perf_event_attr attributes =
        sampling_attributes(part.request, sampling, frequency, fixed_weight(event, sampling));
    const bool has_own = part.core != nullptr && !part.core->cpus.empty();
    for (const int cpu : has_own ? part.core->cpus : online) {
      const int error =
          handles.emplace_back(open_on_cpu(kernel, attributes, precision, task, cpu)).error();
      if (error == 0) continue;
      if (open_on_cpu(kernel, attributes, {}, task, cpu).error() == 0) refuse_precision(event);
      throw Error(fmt::format("cannot sample {}: {}", quote(event.counter.name), errno_text(error)),
                  "it may have no interrupt here; without -e the CPU clock is sampled");
    }
  }
  return handles;
}

uint64_t ring_size(uint64_t bytes, uint64_t page) {
  constexpr uint64_t kLargest = uint64_t{1} << 30U;
  return std::bit_ceil(std::clamp(bytes, page, kLargest));
}

std::string sampling_gap(const PlannedEvent& event, std::span<const Reading> readings,
                         Duration user) {
  // Each is enabled throughout and runs for its share, but the enabled times of threads that have
  // ended fall short. The user time makes up for that, less the part that came before exec.
  const Duration followed = std::max<Duration>(user - std::chrono::milliseconds(20), {});
  Reading whole{.enabled = static_cast<uint64_t>(followed.count())};
  for (const Reading& reading : readings) {
    whole.enabled = std::max(whole.enabled, reading.enabled);
    whole.running += reading.running;
  }
  if (event.kind != Kind::Core || whole.running >= whole.enabled - whole.enabled / 20) return "";
  return fmt::format("{} had a counter for only {}% of the run, and the rest has no samples: {}",
                     quote(event.counter.name), scale(whole.running, 100, whole.enabled),
                     event.only_on.empty() ? "stop other users of the PMU"
                                           : "keep the program on " + event.only_on);
}

}  // namespace harness::perf_event
