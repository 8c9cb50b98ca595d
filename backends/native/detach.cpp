// How the Tracer detaches. The program's code and stack are never changed, so a thread whose state
// has been recovered can run on natively, and only its count is lost.

#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "backends/native/tracer.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

constexpr size_t kMaxWarnings = 8;

std::string program_of(const Tracee& tracee) {
  const std::optional<std::string> path = real_path(tracee.proc("exe"));
  return path ? quote(file_name(*path)) : "a program";
}

/// Hands each status of a traced thread to `take`, until `is_done` or a few seconds have passed.
template <typename Take, typename IsDone>
void wait_until(const IsDone& is_done, const Take& take) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (!is_done() && std::chrono::steady_clock::now() < deadline) {
    int status = 0;
    const pid_t id = ::waitpid(-1, &status, WNOHANG | __WALL);
    if (id < 0) return;
    id != 0 ? take(id, status) : std::this_thread::sleep_for(100us);
  }
}

}  // namespace

Tracer::~Tracer() {
  for (const auto& [id, thread] : threads_) ::syscall(SYS_tkill, id, SIGKILL);
  for (const auto& [id, status] : early_stops_) ::syscall(SYS_tkill, id, SIGKILL);
  wait_until([&] { return threads_.empty(); },
             [&](pid_t id, int status) {
               threads_.erase(id);
               if (WIFSTOPPED(status)) ::ptrace(PTRACE_DETACH, id, nullptr, nullptr);
             });
}

void Tracer::note_loss(std::string loss) {
  if (remarks_.losses.size() < kMaxWarnings) add_once(remarks_.losses, std::move(loss));
}

void Tracer::report_loss(const Thread& thread, const CannotTrace& cause) {
  note_loss(program_of(thread.tracee) + " " + cause.reason +
            ", so the native backend detached and the rest was not counted; " + cause.remedy);
}

void Tracer::add_warning(const Thread& thread, const std::string& what) {
  if (remarks_.warnings.size() < kMaxWarnings)
    remarks_.warnings.insert(program_of(thread.tracee) + " " + what);
}

// Read-only code can still be changed through its file, or by another process.
void Tracer::check_code(Thread& thread, std::span<const Range> ranges) {
  const ReadCode read = [&](auto... what) { return thread.tracee.read(what...); };
  for (const auto& [start, end] : ranges) {
    if (thread.space->cache().has_changed(start, end, read)) {
      remarks_.doubt =
          program_of(thread.tracee) +
          " changed its read-only code through its file or from another process, and may have "
          "run the old code, so its output and its count may be wrong; use --backend qemu";
    }
  }
}

void Tracer::check_at_end(Thread& thread) {
  if (!thread.space) return;
  check_code(thread, std::array{Range(0, UINT64_MAX)});
  if (rlimit limit{}; ::prlimit(thread.tracee.id(), RLIMIT_AS, nullptr, &limit) == 0 &&
                      limit.rlim_cur != RLIM_INFINITY) {
    add_warning(thread,
                "has a limit on its address space, of which the code cache took up to 260 MiB");
  }
}

bool Tracer::must_detach(const Thread& thread) const {
  return is_detaching_ || (thread.space && thread.space->is_abandoned());
}

void Tracer::give_up(Thread& thread, const CannotTrace& cause, int signal) {
  report_loss(thread, cause);
  if (thread.space) thread.space->abandon();
  detach(thread, signal);
}

void Tracer::interrupt_all() {
  is_detaching_ = true;
  for (const auto& [id, thread] : threads_) ::ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
}

/// Detaches from every thread, for a call that needs the others untraced or that affects them too.
void Tracer::give_up_all(Thread& last, const CannotTrace& cause) {
  report_loss(last, cause);
  recover_state(last);
  last.tracee.registers().gs_base = 0;
  last_to_detach_ = last.tracee;
  remove(last.tracee.id());
  interrupt_all();
}

/// Handles a call that needs the cache's addresses. The cache can be unmapped only if no other
/// thread runs in it.
void Tracer::release_cache_addresses(Thread& thread) {
  const CannotTrace cause{"needs the addresses of the code cache"};
  if (thread.space.use_count() > 1) {
    add_warning(
        thread,
        "mapped memory at addresses of the code cache while it had several threads, so the call "
        "may have failed, or the program may have crashed");
    return give_up_all(thread, cause);
  }
  recover_state(thread);
  thread.space->unmap_from(thread.tracee);
  give_up(thread, cause);
}

void Tracer::detach(Thread& thread, int signal) {
  if (thread.space) recover_state(thread);
  Tracee tracee = thread.tracee;
  tracee.registers().gs_base = 0;
  tracee.resume(PTRACE_DETACH, signal);
  remove(tracee.id());
}

void Tracer::remove(pid_t id) {
  if (const auto known = threads_.find(id); known != threads_.end()) {
    Thread& thread = known->second;
    if (thread.recorder) thread.recorder->flush();
    if (thread.memory) thread.memory->flush();
    if (thread.space && thread.place.context != nullptr) thread.space->release(thread.place);
    threads_.erase(known);
  }
  const auto cannot_stop = [](const auto& other) { return other.second.is_in_vfork; };
  if (!last_to_detach_ || !std::ranges::all_of(threads_, cannot_stop)) return;
  try {
    std::exchange(last_to_detach_, std::nullopt)->resume(PTRACE_DETACH);
  } catch (const Tracee::Gone&) {
    return;
  }
}

Tracer::Remarks Tracer::finish(const ExitStatus& exit_status) {
  if (!threads_.empty() && !exit_status.left_running && !was_stopped(exit_status) &&
      !is_detaching_) {
    note_loss("a process that outlived the program was not counted to its end");
  }
  interrupt_all();
  wait_until([&] { return threads_.empty(); },
             [&](pid_t id, int status) { on_status(id, status); });
  return remarks_;
}

}  // namespace harness::native
