#include "backends/perf_event/sampler.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <list>

#include "backends/perf_event/counts.hpp"
#include "backends/perf_event/plan.hpp"
#include "backends/perf_event/sample_table.hpp"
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
              "give fewer p modifiers, or :P for the highest precision that the PMU has");
}

/// Not a round number, so that it does not keep step with the program's own timers.
constexpr uint64_t kDefaultFrequency = 4001;

/// One event on one CPU, and the ring that the kernel writes its records into.
class Ring {
 public:
  Ring(Handle event, uint64_t bytes)
      : event_(std::move(event)),
        page_(static_cast<size_t>(::sysconf(_SC_PAGESIZE))),
        size_(static_cast<size_t>(ring_size(bytes, page_))),
        memory_(
            ::mmap(nullptr, page_ + size_, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(), 0)) {
    if (memory_ != MAP_FAILED) return;
    throw Error(std::string("cannot map a buffer for samples: ") + std::strerror(errno),
                "raise kernel.perf_event_mlock_kb, or give a smaller --buffer");
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { ::munmap(memory_, page_ + size_); }

  void drain_into(SampleTable& table) {
    auto* const control = static_cast<perf_event_mmap_page*>(memory_);
    const uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = control->data_tail; tail < head;) {
      perf_event_header header{};
      std::memcpy(&header, bytes_at(tail, sizeof header).data(), sizeof header);
      if (header.size < sizeof header) break;
      table.add(bytes_at(tail, header.size));
      tail += header.size;
    }
    __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
  }

  struct Totals {
    Reading reading;
    /// The records that found no room. Those since the last that did are in no record of a loss.
    uint64_t lost = 0;
  };

  [[nodiscard]] Totals totals() const {
    std::array<uint64_t, 4> words{};
    if (::read(event_.get(), words.data(), sizeof words) <= 0) return {};
    return {{words[0], words[1], words[2]}, words[3]};
  }

 private:
  [[nodiscard]] std::string bytes_at(uint64_t position, size_t count) const {
    const std::string_view data(static_cast<const char*>(memory_) + page_, size_);
    std::string bytes(data.substr(static_cast<size_t>(position % size_), count));
    return bytes.append(data.substr(0, count - bytes.size()));
  }

  Handle event_;
  size_t page_;
  size_t size_;
  void* memory_;
};

uint64_t frequency_of(Kernel& kernel, const SampleOptions& sampling) {
  const auto text = kernel.text_of("/proc/sys/kernel/perf_event_max_sample_rate");
  const uint64_t max = parse_number<uint64_t>(text.value_or("")).value_or(UINT64_MAX);
  if (sampling.frequency <= max)
    return std::min(sampling.frequency != 0 ? sampling.frequency : kDefaultFrequency, max);
  throw Error(fmt::format("the kernel takes at most {} samples a second", with_commas(max)),
              "give a lower -F, or raise kernel.perf_event_max_sample_rate");
}

/// The kernel would stretch a shorter period, and still give it as the weight of each sample.
void check_clock_rate(const SampleOptions& sampling) {
  constexpr uint64_t kShortestPeriod = 10'000;
  constexpr uint64_t kSecond = 1'000'000'000;
  const uint64_t period = sampling.frequency != 0 ? kSecond / sampling.frequency : sampling.period;
  if ((sampling.frequency == 0 && sampling.period == 0) || period >= kShortestPeriod) return;
  throw Error("the clock gives at most one sample in 10,000 ns",
              "give a --period of 10000 or more, or -F 100000 or less");
}

void add_what_was_missed(const PlannedEvent& event, const std::list<Ring>& rings, Duration user,
                         Samples& samples, Run& run) {
  uint64_t lost = 0;
  std::vector<Reading> readings;
  for (const Ring& ring : rings) {
    const Ring::Totals totals = ring.totals();
    lost += totals.lost;
    readings.push_back(totals.reading);
  }
  samples.lost = std::max(samples.lost, lost);
  if (const std::string gap = sampling_gap(event, readings, user); !gap.empty())
    mark_incomplete(run, gap);
}

void describe_samples(const Samples& samples, Counter total, Run& run) {
  constexpr uint64_t kFewSamples = 100;
  uint64_t count = 0;
  uint64_t weight = 0;
  for (const Samples::Site& site : samples.sites) {
    count += site.samples;
    weight += site.weight;
  }
  total.value = static_cast<double>(weight);
  total.source = Source::Measured;
  total.bound = Bound::Neither;
  total.note = "estimated from " + plural(count, "sample");
  if (count == 0)
    total = {.name = total.name,
             .reason = "no sample was taken",
             .remedy = "let it run longer, or raise -F"};
  run.counters.push_back(std::move(total));
  if (count < kFewSamples)
    warn(run, "with " + plural(count, "sample") +
                  " the shares mean little: let it run longer, or raise -F");
  if (samples.lost != 0) {
    mark_incomplete(run, plural(samples.lost, "sample") +
                             " found no room and were lost: sample less often, or raise --buffer");
  }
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
                  "the PMU may have no overflow interrupt here; drop -e to sample the CPU clock");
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

Execution sample(const Job& job, Supervisor& supervisor) {
  using namespace std::chrono_literals;
  const SampleOptions& sampling = job.sampling;
  Sysfs sysfs(running_kernel());
  SelfTest self_test(sysfs);
  std::vector<Event> events = job.events;
  if (events.empty()) parse_event_list("cpu-clock", events);
  Plan plan = make_plan(sysfs, self_test, events, job.cpus);
  PlannedEvent& event = plan.events.front();
  if (!event.counter.supported || event.parts.empty()) {
    const std::string why =
        event.counter.supported ? "it is no event of the kernel's" : event.counter.reason;
    throw Error("cannot sample " + quote(event.counter.name) + ": " + why,
                job.events.empty() ? event.counter.remedy : "without -e the CPU clock is sampled");
  }
  if (is_clock(event)) check_clock_rate(sampling);
  // Counting a clock cannot leave the kernel out, but sampling one can.
  if (is_clock(event) && !names_levels(events.front().modifiers)) {
    for (PlannedPart& part : event.parts) part.request.excluded = exclusions_of("u");
  }
  const uint64_t frequency = frequency_of(sysfs.kernel(), sampling);

  Child child = supervisor.prepare(native_launch(job));
  std::list<Ring> rings;
  for (Handle& opened : open_for_sampling(sysfs, event, events.front().modifiers, sampling,
                                          frequency, child.pid())) {
    rings.emplace_back(std::move(opened), sampling.buffer_bytes);
  }
  SampleTable table(fixed_weight(event, sampling));
  const auto drain = [&](Duration) {
    for (Ring& ring : rings) ring.drain_into(table);
    table.end_round();
  };
  const ExitStatus exit =
      supervisor.run(child, {.timeout = job.timeout, .period = 20ms, .on_period = drain});
  drain({});

  Run run{.backend = "perf",
          .engine = {{"name", "perf_event"}, {"sampling", true}},
          .warnings = plan.warnings};
  run.engine.emplace_back(sampling.period != 0 ? "period" : "frequency",
                          static_cast<int64_t>(sampling.period != 0 ? sampling.period : frequency));
  run.times = {time_counter(known::kElapsed, exit.elapsed),
               time_counter(known::kUserTime, exit.user),
               time_counter(known::kSystemTime, exit.system)};
  if (table.was_throttled())
    mark_incomplete(run, "the kernel held sampling back at times: lower -F");
  Samples samples = std::move(table).finish();
  add_what_was_missed(event, rings, exit.user, samples, run);
  samples.metric = is_clock(event) ? kNanoseconds : event.counter.name;
  describe_samples(samples, event.counter, run);
  record_exit(exit, run);
  return {.run = std::move(run), .exit = exit, .samples = std::move(samples)};
}

}  // namespace harness::perf_event
