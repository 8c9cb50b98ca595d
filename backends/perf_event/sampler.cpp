#include "backends/perf_event/sampler.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <list>

#include "backends/perf_event/counts.hpp"
#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/plan.hpp"
#include "backends/perf_event/sample_book.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

/// Not a round number, so that it does not keep step with the program's own timers.
constexpr uint64_t kUsualFrequency = 4001;

/// One event on one CPU, and the ring that the kernel writes its records into.
class Ring {
 public:
  Ring(Descriptor event, size_t pages)
      : event_(std::move(event)),
        page_(static_cast<size_t>(::sysconf(_SC_PAGESIZE))),
        size_(pages * page_),
        memory_(
            ::mmap(nullptr, page_ + size_, PROT_READ | PROT_WRITE, MAP_SHARED, event_.get(), 0)) {
    if (memory_ != MAP_FAILED) return;
    throw Error(std::string("cannot map a buffer for samples: ") + std::strerror(errno),
                "raise kernel.perf_event_mlock_kb, or give a smaller --buffer");
  }
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { ::munmap(memory_, page_ + size_); }

  void empty_into(SampleBook& book) {
    auto* const control = static_cast<perf_event_mmap_page*>(memory_);
    const uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = control->data_tail; tail < head;) {
      perf_event_header header{};
      std::memcpy(&header, bytes_at(tail, sizeof header).data(), sizeof header);
      if (header.size < sizeof header) break;
      book.add(bytes_at(tail, header.size));
      tail += header.size;
    }
    __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
  }

  /// The records that found no room. Those since the last that did are in no record of a loss.
  [[nodiscard]] uint64_t lost() const {
    std::array<uint64_t, 2> values{};
    return ::read(event_.get(), values.data(), sizeof values) == sizeof values ? values[1] : 0;
  }

 private:
  [[nodiscard]] std::string bytes_at(uint64_t position, size_t count) const {
    const std::string_view data(static_cast<const char*>(memory_) + page_, size_);
    std::string bytes(data.substr(static_cast<size_t>(position % size_), count));
    return bytes.append(data.substr(0, count - bytes.size()));
  }

  Descriptor event_;
  size_t page_;
  size_t size_;
  void* memory_;
};

bool is_clock(const PlannedEvent& event) { return event.counter.unit == "ns"; }

/// Asked for each sample's period, the kernel samples every software event, whatever the period.
uint64_t fixed_weight(const PlannedEvent& event, const Sampling& sampling) {
  return is_clock(event) ? 0 : sampling.period;
}

perf_event_attr sampling_attributes(const Request& request, const Sampling& sampling,
                                    uint64_t frequency, uint64_t weight) {
  constexpr uint64_t kReadsLost = 1U << 4U;  // PERF_FORMAT_LOST, since Linux 6.0
  perf_event_attr attributes = attributes_of(request, Start::OnExec, true);
  attributes.read_format = kReadsLost;
  attributes.sample_type = SampleBook::sample_type(weight);
  attributes.freq = sampling.period == 0;
  attributes.sample_period = sampling.period != 0 ? sampling.period : frequency;
  attributes.sample_id_all = attributes.mmap = attributes.task = true;
  attributes.comm = attributes.comm_exec = true;
  return attributes;
}

/// The kernel maps no buffer for an inherited event on any CPU, so each CPU has its own.
void open_rings(Sysfs& sysfs, const PlannedEvent& event, const Sampling& sampling,
                uint64_t frequency, pid_t task, std::list<Ring>& rings) {
  const std::optional<std::vector<int>> online =
      parse_cpu_list(sysfs.kernel().text_of("/sys/devices/system/cpu/online").value_or(""));
  for (const PlannedPart& part : event.parts) {
    const bool has_own = part.core != nullptr && !part.core->cpus.empty();
    for (const int cpu : has_own ? part.core->cpus : online.value_or(sysfs.kernel().affinity())) {
      perf_event_attr attributes =
          sampling_attributes(part.request, sampling, frequency, fixed_weight(event, sampling));
      const auto open = [&] {
        return Descriptor(static_cast<int>(
            ::syscall(SYS_perf_event_open, &attributes, task, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
      };
      Descriptor opened = open();
      if (!opened && errno == EINVAL) {
        attributes.read_format = 0;
        opened = open();
      }
      if (!opened) {
        throw Error(
            fmt::format("cannot sample {}: {}", quote(event.counter.name), std::strerror(errno)),
            "it may have no interrupt here; without -e the CPU clock is sampled");
      }
      rings.emplace_back(std::move(opened), sampling.buffer_pages);
    }
  }
}

uint64_t frequency_of(Kernel& kernel, const Sampling& sampling) {
  const uint64_t most =
      parse_number<uint64_t>(
          kernel.text_of("/proc/sys/kernel/perf_event_max_sample_rate").value_or(""))
          .value_or(UINT64_MAX);
  if (sampling.frequency <= most)
    return std::min(sampling.frequency != 0 ? sampling.frequency : kUsualFrequency, most);
  throw Error(fmt::format("the kernel takes at most {} samples a second", with_commas(most)),
              "give a lower -F, or raise kernel.perf_event_max_sample_rate");
}

/// The kernel would stretch a shorter period, and still give it as the weight of each sample.
void check_clock_rate(const Sampling& sampling) {
  constexpr uint64_t kShortestPeriod = 10'000;
  constexpr uint64_t kSecond = 1'000'000'000;
  const uint64_t period = sampling.frequency != 0 ? kSecond / sampling.frequency : sampling.period;
  if ((sampling.frequency == 0 && sampling.period == 0) || period >= kShortestPeriod) return;
  throw Error("the clock gives at most one sample in 10,000 ns",
              "give a --period of 10000 or more, or -F 100000 or less");
}

void describe_samples(const Samples& samples, Counter total, Run& run) {
  constexpr uint64_t kFewSamples = 100;
  uint64_t count = 0;
  uint64_t weight = 0;
  for (const Samples::Place& place : samples.places) {
    count += place.samples;
    weight += place.weight;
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

Sampled sample(const Job& job, const Sampling& sampling, Supervisor& supervisor) {
  using namespace std::chrono_literals;
  Sysfs sysfs(running_kernel());
  Trials trials(sysfs);
  std::vector<Event> events;
  sampling.event ? events.push_back(*sampling.event) : parse_event_list("cpu-clock", events);
  Plan plan = make_plan(sysfs, trials, events, job.cpus);
  PlannedEvent& event = plan.events.front();
  if (!event.counter.supported || event.parts.empty()) {
    const std::string why =
        event.counter.supported ? "it is no event of the kernel's" : event.counter.reason;
    throw Error("cannot sample " + quote(event.counter.name) + ": " + why,
                sampling.event ? "without -e the CPU clock is sampled" : event.counter.remedy);
  }
  if (is_clock(event)) check_clock_rate(sampling);
  // Counting a clock cannot leave the kernel out, but sampling one can.
  if (is_clock(event) && !names_levels(events.front().modifiers)) {
    for (PlannedPart& part : event.parts) part.request.excluded = exclusions_of("u");
  }
  const uint64_t frequency = frequency_of(sysfs.kernel(), sampling);

  Child child = supervisor.prepare(native_launch(job));
  std::list<Ring> rings;
  open_rings(sysfs, event, sampling, frequency, child.pid(), rings);
  SampleBook book(fixed_weight(event, sampling));
  const auto drain = [&](Duration) {
    for (Ring& ring : rings) ring.empty_into(book);
    book.end_round();
  };
  const Ending ending =
      supervisor.run(child, {.timeout = job.timeout, .period = 20ms, .on_period = drain});
  drain({});

  Run run{.backend = "perf",
          .engine = {{"name", "perf_event"}, {"sampling", true}},
          .warnings = plan.warnings};
  run.engine.emplace_back(sampling.period != 0 ? "period" : "frequency",
                          static_cast<int64_t>(sampling.period != 0 ? sampling.period : frequency));
  run.times = {time_counter("elapsed", ending.elapsed), time_counter("user", ending.user),
               time_counter("system", ending.system)};
  if (book.was_throttled())
    mark_incomplete(run, "the kernel held sampling back at times: lower -F");
  Samples samples = std::move(book).finish();
  uint64_t lost = 0;
  for (const Ring& ring : rings) lost += ring.lost();
  samples.lost = std::max(samples.lost, lost);
  samples.metric = is_clock(event) ? "ns" : event.counter.name;
  describe_samples(samples, event.counter, run);
  record_ending(ending, run);
  return {{std::move(run), ending}, std::move(samples)};
}

}  // namespace harness::perf_event
