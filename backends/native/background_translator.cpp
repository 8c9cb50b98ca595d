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

/// How often a thread looks again before it stops: for about 100 microseconds.
constexpr uint64_t kPatience = 4096;

constexpr auto kLongestSilence = 300us;
/// Then the supervisor must see to signals and timers.
constexpr auto kLongestTurn = 5ms;
constexpr auto kWaitPeriod = 2us;

/// After so many, it listens no more until a thread stops for a translation.
constexpr unsigned kTurnsInVain = 4;
constexpr unsigned kLongestRest = 64;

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

// On a busy machine the two seldom run at the same time, and each only keeps the other waiting.
void BackgroundTranslator::note_stop() {
  if (resting_ != 0) {
    --resting_;
    return;
  }
  resting_ = rest_;
  rest_ = std::min(2 * rest_ + 1, kLongestRest);
  turns_ = 1;
}

void BackgroundTranslator::poll(const Tracee& tracee, AddressSpace& space, Context& context) {
  if (!has_other_core_ || turns_ == 0) return;
  --turns_;
  const std::atomic_ref wanted(context.wanted);
  const std::atomic_ref patience(context.patience);
  wanted = 0;
  patience = kPatience;
  const Clock::time_point start = Clock::now();
  Clock::time_point heard = start;
  Clock::time_point waited = start;
  for (auto now = start; now - heard < kLongestSilence && now - start < kLongestTurn;) {
    if (wanted != 0) {
      if (patience == 0) break;  // it is on its way to stop
      if (!space.translate_while_running(tracee, wanted.exchange(0))) break;
      patience = kPatience;
      turns_ = kTurnsInVain;
      resting_ = rest_ = 0;
      heard = Clock::now();
    } else if (now - std::max(waited, heard) > kWaitPeriod) {
      if (has_any_stopped()) break;
      waited = Clock::now();
    }
    now = Clock::now();
  }
  patience = 0;
}

}  // namespace harness::native
