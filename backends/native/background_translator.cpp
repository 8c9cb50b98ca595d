#include "backends/native/background_translator.hpp"

#include <sched.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace harness::native {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// A thread repeats its lookup this often, for about 100 microseconds, before it stops.
constexpr uint64_t kRetries = 4096;

constexpr auto kMaxIdleTime = 300us;
/// After this time the supervisor must handle its signals and timers.
constexpr auto kMaxPollTime = 5ms;
constexpr auto kWaitPeriod = 2us;

/// After this many polls without a request, polling pauses until a thread stops for a translation.
constexpr unsigned kMaxIdlePolls = 4;
constexpr unsigned kMaxBackoff = 64;

bool may_use_two_cores() {
  cpu_set_t set{};
  return ::sched_getaffinity(0, sizeof set, &set) == 0 && CPU_COUNT(&set) > 1;
}

bool has_any_stopped() {
  siginfo_t info{};
  return ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || info.si_pid != 0;
}

}  // namespace

BackgroundTranslator::BackgroundTranslator() : has_other_core_(may_use_two_cores()) {}

// On a busy machine the thread and the translator seldom run at the same time, and each only keeps
// the other waiting. So polling backs off exponentially.
void BackgroundTranslator::note_stop() {
  if (stops_to_skip_ != 0) {
    --stops_to_skip_;
    return;
  }
  stops_to_skip_ = backoff_;
  backoff_ = std::min(2 * backoff_ + 1, kMaxBackoff);
  polls_left_ = 1;
}

void BackgroundTranslator::poll(const Tracee& tracee, AddressSpace& space, Context& context) {
  if (!has_other_core_ || polls_left_ == 0) return;
  --polls_left_;
  const std::atomic_ref wanted(context.wanted);
  const std::atomic_ref retries(context.retries);
  wanted = 0;
  retries = kRetries;
  const Clock::time_point start = Clock::now();
  Clock::time_point last_request = start;
  Clock::time_point last_wait = start;
  for (auto now = start; now - last_request < kMaxIdleTime && now - start < kMaxPollTime;) {
    if (wanted != 0) {
      if (retries == 0) break;  // it is about to stop
      if (!space.translate_while_running(tracee, wanted.exchange(0))) break;
      retries = kRetries;
      polls_left_ = kMaxIdlePolls;
      stops_to_skip_ = backoff_ = 0;
      last_request = Clock::now();
    } else if (now - std::max(last_wait, last_request) > kWaitPeriod) {
      if (has_any_stopped()) break;
      last_wait = Clock::now();
    }
    now = Clock::now();
  }
  retries = 0;
}

}  // namespace harness::native
