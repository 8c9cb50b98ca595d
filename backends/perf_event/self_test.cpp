#include "backends/perf_event/self_test.hpp"

#include <fmt/format.h>

#include "backends/perf_event/core_events.hpp"
#include "backends/perf_event/generic_events.hpp"
#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/request.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr uint32_t kIterations = 25'000;
constexpr uint64_t kLoopLength = uint64_t{kIterations} * kInstructionsPerIteration;

/// Wide enough for a PMU that counts the kernel or speculation too.
constexpr uint64_t kMin = kLoopLength * 3 / 4;
constexpr uint64_t kMax = kLoopLength * 3 / 2;

/// An interrupt can spoil one loop where the kernel is counted too.
constexpr int kAttempts = 3;

/// Events that wait for a counter are rotated at each timer tick: this is several of the slowest.
constexpr uint64_t kMaxWaitNs = 40'000'000;
constexpr int kMaxLoops = 5'000;

/// Keeps this thread on one core type of a hybrid machine.
class Visit {
 public:
  Visit(Sysfs& sysfs, const Pmu* core) : kernel_(sysfs.kernel()) {
    if (core == nullptr || !sysfs.is_hybrid()) return;
    home_ = kernel_.affinity();
    arrived_ = !home_.empty() && kernel_.set_affinity(core->cpus);
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    if (arrived_ && !home_.empty()) kernel_.set_affinity(home_);
  }

  [[nodiscard]] bool arrived() const { return arrived_; }

 private:
  Kernel& kernel_;
  std::vector<int> home_;
  bool arrived_ = true;
};

/// The count over one loop for all of which the event held a counter; nothing if it gets none.
std::optional<uint64_t> count_one_loop(Kernel& kernel, int descriptor) {
  for (int loop = 0; loop < kMaxLoops; ++loop) {
    const std::optional<Reading> before = kernel.read(descriptor);
    kernel.spin(kIterations);
    const std::optional<Reading> after = kernel.read(descriptor);
    if (!before || !after) break;
    const uint64_t running = after->running - before->running;
    const uint64_t enabled = after->enabled - before->enabled;
    if (after->running > 0 && running >= enabled - enabled / 100) {
      return after->value - before->value;
    }
    if (after->enabled - after->running > kMaxWaitNs) break;
  }
  return std::nullopt;
}

}  // namespace

SelfTest::Verdict SelfTest::count_loop(const Pmu* core, const std::string& event) {
  Kernel& kernel = sysfs_.kernel();
  const Agreement agreement =
      negotiate(sysfs_, {}, generic_part(sysfs_, core, *find_generic(event)));
  if (agreement.obstacle) return {Verdict::State::Refused, *agreement.obstacle};
  if (!kernel.spin(1)) {
    return {Verdict::State::Untried,
            {"harness has no loop to test this architecture's PMU with", "use --backend perf"}};
  }
  const Visit visit(sysfs_, core);
  if (!visit.arrived()) {
    return {Verdict::State::Untried,
            {"no core type could be reached to test it", "use --backend perf"}};
  }
  const Handle counter = open_event(kernel, agreement.request);
  if (counter.error() != 0) {
    return {Verdict::State::Refused, refusal(sysfs_, counter.error(), Kind::Core, false)};
  }
  kernel.enable(counter.get());
  std::optional<uint64_t> count;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    count = count_one_loop(kernel, counter.get());
    if (!count) return {Verdict::State::Dead, no_free_counter(kernel)};
    if (event == "instructions" ? *count >= kMin && *count <= kMax : *count > 0) {
      return {Verdict::State::Counts};
    }
  }
  return {Verdict::State::Dead,
          dead_counter(fmt::format("a loop of {} instructions gave {} {}", with_commas(kLoopLength),
                                   with_commas(*count), event))};
}

const SelfTest::Verdict& SelfTest::verdict(const Pmu* core, const std::string& event) {
  const auto [known, is_new] = verdicts_.try_emplace({core, event});
  if (is_new) known->second = count_loop(core, event);
  return known->second;
}

std::optional<Obstacle> SelfTest::prove_instructions() {
  std::optional<Obstacle> untried;
  bool proven = false;
  for (const Pmu* core : sysfs_.cores_or_default()) {
    const Verdict& found = verdict(core, "instructions");
    if (found.state == Verdict::State::Counts) {
      proven = true;
    } else if (found.state == Verdict::State::Untried) {
      untried = found.obstacle;
    } else {
      return found.obstacle;
    }
  }
  return proven ? std::nullopt : untried;
}

std::optional<Obstacle> SelfTest::find_dead(const Part& part) {
  // The cycle counter is separate hardware: it can run while the others are frozen, or the reverse.
  const GenericEvent* const generic = find_generic(part.code);
  const bool always_ticks = generic != nullptr && generic->name.ends_with("cycles");
  const Verdict* found = &verdict(part.core, always_ticks ? generic->name : "instructions");
  if (found->state == Verdict::State::Refused) found = &verdict(part.core, "cycles");
  if (found->state != Verdict::State::Dead) return std::nullopt;
  return found->obstacle;
}

SelfTest::Fit SelfTest::try_group(const std::vector<OpenRequest>& members, const Pmu* core) {
  Kernel& kernel = sysfs_.kernel();
  const Visit visit(sysfs_, core);
  std::vector<Handle> handles;
  for (const OpenRequest& member : members) {
    const int leader = handles.empty() ? -1 : handles.front().get();
    handles.push_back(open_event(kernel, member, 0, Start::OnEnable, leader));
    if (handles.back().error() != 0) return Fit::Refused;
  }
  if (!visit.arrived()) return Fit::Runs;
  kernel.enable(handles.front().get());
  return count_one_loop(kernel, handles.front().get()) ? Fit::Runs : Fit::NeverRuns;
}

}  // namespace harness::perf_event
