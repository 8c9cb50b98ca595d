#include "harness/base/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/process_tree.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::array kOnlyForwarded = {SIGUSR1, SIGUSR2};
/// A failed write becomes an errno value instead of the end of harness.
constexpr std::array kDiscarded = {SIGPIPE, SIGXFSZ, SIGCHLD};

/// How long a program has to end after SIGTERM before it gets SIGKILL.
constexpr Duration kGrace = 1s;
/// How long a process that the program killed on its way out may take to go.
constexpr Duration kTimeToDie = 100ms;
constexpr Duration kLivenessPeriod = 10ms;
constexpr Duration kLookPeriod = 2ms;
constexpr unsigned long kQueryPersonality = 0xffffffff;

bool fix_addresses(int persona) {
  return persona != -1 && ::personality(static_cast<unsigned>(persona) | ADDR_NO_RANDOMIZE) != -1;
}

/// Puts /dev/null on each descriptor below `limit` that would be free after exec.
void fill_descriptors(int limit) {
  if (limit == 0) return;
  const int null = ::fcntl(::open("/dev/null", O_RDONLY | O_CLOEXEC), F_DUPFD_CLOEXEC, limit);
  for (int descriptor = STDERR_FILENO + 1; descriptor < limit; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) != 0) ::dup2(null, descriptor);
  }
}

Duration to_duration(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

/// Looks in /proc only if there is a child at all.
std::vector<pid_t> processes_below(const std::vector<pid_t>& strangers) {
  siginfo_t info{};
  if (::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return {};
  return descendants_of(::getpid(), strangers);
}

void signal_descendants(const std::vector<pid_t>& strangers, int number) {
  for (const pid_t pid : processes_below(strangers)) ::kill(pid, number);
}

/// Reaps what has ended, orphans too, and hands on the stops of traced threads. Returns true if
/// those have kept it busy, and there may be more.
bool reap(pid_t program, const Watch& watch, ExitStatus& ending) {
  constexpr Duration kLongest = 2ms;
  for (const auto start = Clock::now(); !watch.on_status || Clock::now() - start < kLongest;) {
    int status = 0;
    rusage usage{};
    const pid_t pid = ::wait4(-1, &status, WNOHANG | __WALL, &usage);
    if (pid <= 0) return false;
    if (watch.on_status) watch.on_status(pid, status);
    if (pid != program || WIFSTOPPED(status)) continue;
    ending.exit_status = shell_status(status);
    ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending.user = to_duration(usage.ru_utime);
    ending.system = to_duration(usage.ru_stime);
    ending.resident_kibibytes = static_cast<uint64_t>(usage.ru_maxrss);
  }
  return true;
}

/// Waits for the descendants to end, repeating a signal if it is not 0. Returns whether they did.
bool await_descendants(const std::vector<pid_t>& strangers, const Watch& watch, Duration patience,
                       int number) {
  ExitStatus unused;
  sigset_t child;
  ::sigemptyset(&child);
  ::sigaddset(&child, SIGCHLD);
  for (const auto start = Clock::now();;) {
    const bool ended = processes_below(strangers).empty();
    // Traced threads stop far more often than it is worth looking in /proc.
    for (const auto look = Clock::now(); reap(0, watch, unused) || !ended;) {
      if (Clock::now() - look > kLookPeriod) break;
      const timespec pause = {0, kLookPeriod.count()};
      ::sigtimedwait(&child, nullptr, &pause);
    }
    if (ended || Clock::now() - start > patience) return ended;
    if (number != 0) signal_descendants(strangers, number);
  }
}

/// Ends every descendant, politely first. Gives up on one that we may not signal.
void end_descendants(const std::vector<pid_t>& strangers, const Watch& watch) {
  signal_descendants(strangers, SIGTERM);
  if (!await_descendants(strangers, watch, kGrace, 0)) {
    await_descendants(strangers, watch, 2 * kGrace, SIGKILL);
  }
}

/// Whether the program has had a signal already, because it went to the whole process group. That
/// is so if the terminal sent it, and is taken to be so if the program did.
bool has_reached(pid_t program, const signalfd_siginfo& info) {
  if (::getpgid(program) != ::getpgrp()) return false;
  if (info.ssi_code == SI_KERNEL) return info.ssi_signo != SIGHUP;
  const auto sender = static_cast<pid_t>(info.ssi_pid);
  return sender == program || is_among(sender, descendants_of(program));
}

}  // namespace

Child::Child(const Launch& launch, const sigset_t& mask, bool ignore_children)
    : path_(launch.path), strangers_(processes_below({})) {
  Pipe go = make_pipe();
  Pipe failure = make_pipe();
  if (const int lowest = launch.fill_descriptors_below; lowest != 0) {
    failure.write = Descriptor(::fcntl(failure.write.get(), F_DUPFD_CLOEXEC, lowest));
  }
  const std::vector<char*> arguments = exec_array(launch.arguments);
  const std::vector<char*> environment = exec_array(launch.environment);
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw_system_error("start a process");
  if (pid_ > 0) {
    go_ = std::move(go.write);
    failure_ = std::move(failure.read);
    return;
  }

  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  go.write.close();
  for (const int descriptor : launch.inherited) ::fcntl(descriptor, F_SETFD, 0);
  for (size_t number = 0; number < launch.standard.size(); ++number) {
    if (launch.standard[number] >= 0) ::dup2(launch.standard[number], static_cast<int>(number));
  }
  if (launch.fixed_addresses) fix_addresses(::personality(kQueryPersonality));
  if (ignore_children) std::signal(SIGCHLD, SIG_IGN);
  const bool pinned = launch.cpus.empty() || pin_to(launch.cpus);
  int number = errno;
  char byte = 0;
  if (::getppid() == parent && ::read(go.read.get(), &byte, 1) == 1 && pinned) {
    fill_descriptors(launch.fill_descriptors_below);
    ::sigprocmask(SIG_SETMASK, &mask, nullptr);
    ::execve(launch.path.c_str(), arguments.data(), environment.data());
    number = errno;
  }
  write_all(failure.write.get(), std::to_string(number));
  ::_exit(EXIT_FAILURE);
}

Child::~Child() {
  if (pid_ <= 0) return;
  const bool released = !go_;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
  if (released) end_descendants(strangers_, {});
}

void Child::release() {
  write_all(go_.get(), "!");
  go_.close();
}

void Child::check_exec() const {
  const auto number = parse_number<int>(read_all(failure_.get()).value_or(""));
  if (!number) return;
  throw Error("cannot run " + quote(path_) + ": " + errno_text(*number),
              "check that it is a program for this machine and that you may run it",
              *number == ENOENT ? Failure::NotFound : Failure::NotExecutable);
}

/// Sleeps until a signal, a period, readable input or a given time.
class Supervisor::Waiter {
 public:
  Waiter(int signals, const Watch& watch)
      : watch_(watch),
        next_period_(watch.period),
        polled_{{{signals, POLLIN, 0}, {watch.descriptor, POLLIN, 0}}} {}

  [[nodiscard]] Duration elapsed() const { return Clock::now() - start_; }

  void sleep(std::optional<Duration> until) {
    if (next_period_) until = std::min(*next_period_, until.value_or(Duration::max()));
    const Duration left = std::max(until.value_or(0s) - elapsed(), Duration::zero());
    const timespec limit = {static_cast<time_t>(left / 1s), static_cast<long>((left % 1s).count())};
    const int ready = ::ppoll(polled_.data(), polled_.size(), until ? &limit : nullptr, nullptr);
    if (ready > 0 && polled_[1].revents != 0 && !watch_.on_readable()) polled_[1].fd = -1;

    const Duration now = elapsed();
    if (next_period_ && now >= *next_period_) {
      watch_.on_period(now);
      next_period_ = (elapsed() / *watch_.period + 1) * *watch_.period;
    }
  }

 private:
  const Watch& watch_;
  Clock::time_point start_ = Clock::now();
  std::optional<Duration> next_period_;
  std::array<pollfd, 2> polled_;
};

Supervisor::Supervisor() : ignored_children_(is_ignored(SIGCHLD)) {
  if (ignored_children_) std::signal(SIGCHLD, SIG_DFL);
  sigset_t taken;
  ::sigemptyset(&taken);
  // A signal that our caller ignores, as nohup does, stays ignored.
  for (const int number : kInterrupts) {
    if (!is_ignored(number)) ::sigaddset(&taken, number);
  }
  for (const int number : kOnlyForwarded) ::sigaddset(&taken, number);
  for (const int number : kDiscarded) ::sigaddset(&taken, number);
  signals_ = Descriptor(::signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_) throw_system_error("watch for signals");
  ::sigprocmask(SIG_BLOCK, &taken, &original_mask_);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Supervisor::~Supervisor() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
  take_signals(0);
  ::sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

Child Supervisor::prepare(const Launch& launch) const {
  return {launch, original_mask_, ignored_children_};
}

int Supervisor::take_signals(pid_t forward_to) {
  int interrupt = 0;
  signalfd_siginfo info{};
  while (::read(signals_.get(), &info, sizeof info) == sizeof info) {
    const int number = static_cast<int>(info.ssi_signo);
    if (is_among(number, kDiscarded)) continue;
    if (is_among(number, kInterrupts)) interrupt = number;
    if (number == SIGINT && info.ssi_code == SI_KERNEL) interrupted_by_key_ = true;
    if (forward_to > 0 && !has_reached(forward_to, info)) ::kill(forward_to, number);
  }
  return interrupt;
}

int Supervisor::pending_interrupt() { return take_signals(0); }

ExitStatus Supervisor::run(Child& child, const Watch& watch) {
  Waiter waiter(signals_.get(), watch);
  child.release();
  // A traced child may stop before its exec, and wait to be told to go on.
  if (!watch.on_status) child.check_exec();
  ExitStatus ending;
  std::optional<Duration> deadline = watch.timeout;
  for (;;) {
    if (const int interrupt = take_signals(child.pid())) ending.interrupt = interrupt;
    const bool is_busy = reap(child.pid(), watch, ending);
    if (ending.exit_status) break;
    if (deadline && waiter.elapsed() >= *deadline) {
      // The program first: it must not see its children die and carry on.
      const int number = ending.timed_out ? SIGKILL : SIGTERM;
      ::kill(child.pid(), number);
      if (ending.timed_out) signal_descendants(child.strangers_, number);
      ending.timed_out = true;
      deadline = waiter.elapsed() + kGrace;
    }
    waiter.sleep(is_busy ? Duration::zero() : deadline);
  }
  ending.elapsed = waiter.elapsed();
  child.pid_ = -1;
  if (watch.on_status) child.check_exec();
  if (const int interrupt = take_signals(0)) ending.interrupt = interrupt;
  if (was_stopped(ending)) {
    end_descendants(child.strangers_, watch);
  } else {
    ending.left_running = !await_descendants(child.strangers_, watch, kTimeToDie, 0);
  }
  return ending;
}

ExitStatus Supervisor::observe(const std::vector<pid_t>& pids, const Watch& watch) {
  Waiter waiter(signals_.get(), watch);
  ExitStatus ending;
  while (std::ranges::any_of(pids, is_running)) {
    ending.interrupt = take_signals(0);
    ending.timed_out = watch.timeout && waiter.elapsed() >= *watch.timeout;
    if (was_stopped(ending)) break;
    waiter.sleep(
        std::min(waiter.elapsed() + kLivenessPeriod, watch.timeout.value_or(Duration::max())));
  }
  ending.elapsed = waiter.elapsed();
  return ending;
}

bool can_fix_addresses() {
  const int persona = ::personality(kQueryPersonality);
  if (!fix_addresses(persona)) return false;
  ::personality(static_cast<unsigned>(persona));
  return true;
}

void check_cpus(const std::vector<int>& cpus) {
  const std::vector<int> original = allowed_cpus();
  if (cpus.empty() || original.empty()) return;
  const auto refused = std::ranges::find_if(cpus, [](int cpu) { return !pin_to({cpu}); });
  pin_to(original);
  if (refused == cpus.end()) return;
  const std::string online = read_file("/sys/devices/system/cpu/online").value_or("");
  throw Error(
      "cannot pin to CPU " + std::to_string(*refused) + ": it is absent or not allowed here",
      "choose among the online CPUs (" + std::string(trim(online)) + ")");
}

}  // namespace harness
