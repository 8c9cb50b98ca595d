// How the Tracer gives the program its signals.

#include <sys/ucontext.h>

#include <cerrno>

#include "backends/native/cache/exit_routine.hpp"
#include "backends/native/tracer.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

enum class Disposition : uint8_t { Ignore, Stop, Handle, Die };

Disposition disposition_of(const Tracee& tracee, int signal) {
  const std::string status = read_file(tracee.proc("status")).value_or("");
  const auto is_in = [&](std::string_view heading) {
    const size_t start = status.find(heading);
    if (start == std::string::npos) throw Tracee::Gone();
    const uint64_t set =
        parse_number<uint64_t>(status.substr(start + heading.size(), 16), 16).value_or(0);
    return (set >> static_cast<unsigned>(signal - 1) & 1U) != 0;
  };
  if (is_in("\nSigCgt:\t")) return Disposition::Handle;
  if (is_in("\nSigIgn:\t") || signal == SIGCHLD || signal == SIGCONT || signal == SIGURG ||
      signal == SIGWINCH) {
    return Disposition::Ignore;
  }
  const bool stops =
      signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
  return stops ? Disposition::Stop : Disposition::Die;
}

constexpr std::array kInFrame = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};

/// The kernel's own number for a call that starts again unless a handler runs.
constexpr int64_t kRestartUnlessHandled = -514;

}  // namespace

void Tracer::on_signal(Thread& thread, int signal) {
  using State = Thread::State;
  Tracee& tracee = thread.tracee;
  if (thread.state == State::Unstarted) return tracee.resume(PTRACE_CONT, signal);
  if (const std::optional<uint32_t> offset = offset_in_exit_routine(thread)) {
    // It may have sent its own signal already, which must not be left behind.
    const bool has_signalled = offset == exit_routine().has_signalled;
    if (has_signalled && signal != SIGTRAP) return tracee.resume(PTRACE_CONT, signal);
    undo_exit(thread, *offset);
    if (has_signalled) return serve(thread);
  }
  const int code = signal == SIGTRAP ? tracee.signal_info().si_code : 0;
  // ptrace reports the start of a handler with the signal's own number for a code.
  if (thread.state == State::Delivering && code == SIGTRAP) return enter_handler(thread);
  const bool was_stepping = thread.state == State::Stepping || thread.state == State::Delivering;
  if (code == TRAP_TRACE && was_stepping) {
    if (thread.state == State::Stepping) thread.books->count_alone(thread.step);
    thread.state = State::Running;
    return run_on(thread);
  }
  if (code == TRAP_TRACE) {
    lose(thread, "steps itself with the trap flag");
    thread.space->abandon();
    return let_go(thread, signal);
  }
  if (was_stepping) thread.state = State::Running;
  deliver(thread, signal);
}

/// An untraced thread would not have been woken.
void Tracer::restart_if_interrupted(Thread& thread) {
  user_regs_struct& registers = thread.tracee.registers();
  if (registers.orig_rax != kNoSystemCall && static_cast<int64_t>(registers.rax) == -EINTR) {
    registers.rax = static_cast<uint64_t>(kRestartUnlessHandled);
  }
}

void Tracer::deliver(Thread& thread, int signal) {
  Tracee& tracee = thread.tracee;
  const Disposition disposition = disposition_of(tracee, signal);
  if (disposition == Disposition::Ignore) {
    if (signal != SIGCONT) restart_if_interrupted(thread);
    return run_on(thread);
  }
  if (must_leave(thread)) return let_go(thread, signal);
  if (disposition == Disposition::Stop && !thread.is_settled) {
    return tracee.resume(PTRACE_CONT, signal);
  }
  // A core file should show the program's own address.
  if (disposition == Disposition::Die) settle(thread);
  // The kernel decides whether a system call starts again as it builds the handler's frame, so the
  // registers are put back there.
  if (thread.state == Thread::State::HandingOver) lose(thread, "was interrupted in an exec");
  thread.state = Thread::State::Delivering;
  tracee.resume(PTRACE_SINGLESTEP, signal);
}

void Tracer::enter_handler(Thread& thread) {
  Tracee& tracee = thread.tracee;
  const uint64_t frame = tracee.registers().rdx;
  const uint64_t place = frame + offsetof(ucontext_t, uc_mcontext.gregs);
  std::array<uint64_t, NGREG> saved{};
  if (!tracee.read(place, saved.data(), sizeof saved)) {
    throw Error("the native backend cannot read the program's memory to give it a signal",
                "use --backend qemu for a program that makes itself undumpable");
  }
  thread.is_settled = true;
  const uint64_t interrupted = saved[REG_RIP];
  if (const std::optional<Point> point = thread.space->cache().point_at(interrupted)) {
    Registers registers;
    for (size_t index = 0; index < kInFrame.size(); ++index) {
      registers.general[index] = saved[kInFrame[index]];
    }
    put_back(*point, *thread.place.context, registers);
    thread.books->stop_at(*point, registers.general[Rcx]);
    for (size_t index = 0; index < kInFrame.size(); ++index) {
      saved[kInFrame[index]] = registers.general[index];
    }
    saved[REG_RIP] = registers.rip;
    tracee.write(place, saved.data(), sizeof saved);

    // SIGILL and SIGFPE name the instruction too.
    const uint64_t culprit = tracee.registers().rsi + offsetof(siginfo_t, si_addr);
    if (uint64_t named = 0; tracee.read(culprit, &named, sizeof named) && named == interrupted) {
      tracee.write(culprit, &registers.rip, sizeof registers.rip);
    }
  }
  thread.books->enter_handler(frame, saved[REG_RIP]);
  enter(thread);
}

/// The thread is at its call of sigreturn, which leads to the program's own code.
void Tracer::leave_handler(Thread& thread) {
  Tracee& tracee = thread.tracee;
  const uint64_t frame = tracee.registers().rsp;
  tracee.set_signal_mask(UINT64_MAX);
  tracee.registers().rip = thread.space->gadget();
  tracee.run_to_system_call();
  thread.is_settled = true;
  tracee.run_to_system_call();
  thread.books->leave_handler(frame, tracee.registers().rip);
  constexpr uint64_t kTrapFlag = 0x100;
  if ((tracee.registers().eflags & kTrapFlag) != 0) {
    throw CannotFollow{"steps itself with the trap flag"};
  }
  enter(thread);
}

}  // namespace harness::native
