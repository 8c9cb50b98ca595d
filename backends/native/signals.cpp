// How the Tracer delivers signals to the program.

#include <sys/ucontext.h>

#include "backends/exact/shared/linux_abi.hpp"
#include "backends/native/cache/exit_routine.hpp"
#include "backends/native/tracer.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

enum class Disposition : uint8_t { Ignore, Stop, Handle, Die };

bool is_in_mask(uint64_t mask, int signal) {
  return (mask >> static_cast<unsigned>(signal - 1) & 1U) != 0;
}

Disposition disposition_of(const Tracee& tracee, int signal) {
  const std::string status = read_file(tracee.proc("status")).value_or("");
  const auto is_in = [&](std::string_view heading) {
    const auto mask = parse_number<uint64_t>(between(status, heading, "\n"), 16);
    if (!mask) throw Tracee::Gone();
    return is_in_mask(*mask, signal);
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

bool is_protection_key_fault(const siginfo_t& fault, const AddressSpace* space) {
  const auto address = reinterpret_cast<uint64_t>(fault.si_addr);
  return fault.si_code == SEGV_PKUERR && space != nullptr &&
         space->has_memory_in(address, address + 1);
}

constexpr std::array kInFrame = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};

/// If this many signals arrive with no progress between their handlers, they come faster than they
/// can be delivered.
constexpr unsigned kMaxSignalsInARow = 2000;

}  // namespace

void Tracer::on_signal(Thread& thread, int signal) {
  using State = Thread::State;
  Tracee& tracee = thread.tracee;
  if (thread.state == State::Unstarted) return tracee.resume(PTRACE_CONT, signal);
  if (const std::optional<uint32_t> offset = offset_in_exit_routine(thread)) {
    // The thread may already have sent itself SIGTRAP, which must not be left pending.
    const bool has_signalled = offset == exit_routine().has_signalled;
    if (has_signalled && signal != SIGTRAP) return tracee.resume(PTRACE_CONT, signal);
    undo_exit(thread, *offset);
    if (has_signalled) return dispatch(thread);
    // The routine has unblocked a SIGTRAP that the program had blocked and left pending.
    if (signal == SIGTRAP && is_in_mask(tracee.signal_mask(), SIGTRAP)) {
      return give_up(thread, {"keeps a SIGTRAP waiting"}, signal);
    }
  }
  const int code = signal == SIGTRAP ? tracee.signal_info().si_code : 0;
  // ptrace reports the start of a handler with SIGTRAP as si_code.
  if (thread.state == State::Delivering && code == SIGTRAP) return enter_handler(thread);
  const bool was_stepping = thread.state == State::Stepping || thread.state == State::Delivering;
  // A single step over a system call is reported as a breakpoint.
  if ((code == TRAP_TRACE || code == TRAP_BRKPT) && was_stepping) {
    if (thread.state == State::Stepping) thread.recorder->count_single_step(thread.step);
    thread.state = State::Running;
    return resume_thread(thread);
  }
  if (code == TRAP_TRACE)
    return give_up(thread, {"single-steps itself with the trap flag"}, signal);
  if (signal == SIGSEGV && is_protection_key_fault(tracee.signal_info(), thread.space.get())) {
    return give_up(thread, {"uses a protection key that denies it access to the code cache"});
  }
  if (was_stepping) thread.state = State::Running;
  if (signal != SIGTRAP && exact::is_fault_signal(signal)) note_fault(thread, signal);
  deliver(thread, signal);
}

void Tracer::note_fault(Thread& thread, int signal) {
  if (thread.tracee.signal_info().si_code <= 0) {
    // A crash handler ends by sending the signal again.
    if (!thread.recorder->counter().in_handler()) remarks_.faults.erase(signal);
    return;
  }
  const CodeCache& cache = thread.space->cache();
  const uint64_t rip = thread.tracee.registers().rip;
  const std::optional<PcMapEntry> state = cache.pc_map_entry(rip);
  exact::FaultSite& place = remarks_.faults[signal] = {.address = state ? state->address : rip};
  if (const CodeArea* const area = cache.area_at(place.address)) {
    place.path = area->extent().path;
    place.offset = place.address - area->extent().start + area->extent().offset;
  }
}

/// Resumes a thread that would not have been woken if it were not traced.
void Tracer::hide_interruption(Thread& thread) {
  Tracee& tracee = thread.tracee;
  if (!thread.has_app_state && !must_detach(thread) &&
      thread.restarter.write_the_rest(tracee, thread.stopped_at)) {
    return;
  }
  if (!thread.restarter.restart(tracee, thread.stopped_at)) {
    add_warning(
        thread,
        "was woken in a system call by a signal that it ignores, because it was traced; a transfer "
        "may have been cut short, or a socket's timeout extended");
  }
  resume_thread(thread);
}

/// The kernel forces a single step's SIGTRAP on a thread, even if it blocks or ignores that signal.
bool Tracer::can_be_stepped(const Thread& thread) {
  return !is_in_mask(thread.tracee.signal_mask(), SIGTRAP) &&
         disposition_of(thread.tracee, SIGTRAP) != Disposition::Ignore;
}

void Tracer::deliver(Thread& thread, int signal) {
  Tracee& tracee = thread.tracee;
  const Disposition disposition = disposition_of(tracee, signal);
  if (disposition == Disposition::Ignore) {
    // The kernel may have woken another thread for it, which finds nothing and so never stops.
    if (thread.space->has_unrestartable_waits() && thread.recorder->has_siblings() &&
        tracee.signal_info().si_code != SI_TKILL) {
      add_warning(thread,
                  "received a signal that it ignores, because it was traced; epoll_wait or "
                  "sigtimedwait may have failed with EINTR in another of its threads");
    }
    return hide_interruption(thread);
  }
  if (must_detach(thread)) return detach(thread, signal);
  if (disposition == Disposition::Stop && !thread.has_app_state) {
    return tracee.resume(PTRACE_CONT, signal);
  }
  // A core file should show the program's own address.
  if (disposition == Disposition::Die) recover_state(thread);
  thread.signals_in_a_row =
      thread.stopped_at == thread.left_handler_at ? thread.signals_in_a_row + 1 : 0;
  if (thread.signals_in_a_row == kMaxSignalsInARow) {
    return give_up(thread, {"gets signals faster than they can be delivered"}, signal);
  }
  // The kernel decides whether to restart a system call as it builds the signal frame, so the state
  // is recovered afterwards, in that frame.
  if (thread.state == Thread::State::ExecingEmulator)
    report_loss(thread, {"was interrupted in an exec"});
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
  thread.has_app_state = true;
  const uint64_t interrupted = saved[REG_RIP];
  if (const std::optional<PcMapEntry> state = thread.space->cache().pc_map_entry(interrupted)) {
    Registers registers;
    for (size_t index = 0; index < kInFrame.size(); ++index) {
      registers.general[index] = saved[kInFrame[index]];
    }
    restore_registers(*state, *thread.place.context, registers);
    thread.recorder->stop_at(*state, registers);
    if (thread.memory) thread.memory->stop_at(*state, registers.general[Rsp]);
    for (size_t index = 0; index < kInFrame.size(); ++index) {
      saved[kInFrame[index]] = registers.general[index];
    }
    saved[REG_RIP] = registers.rip;
    tracee.write(place, saved.data(), sizeof saved);

    // SIGILL and SIGFPE also have the instruction's address in si_addr.
    const uint64_t si_addr_at = tracee.registers().rsi + offsetof(siginfo_t, si_addr);
    if (uint64_t named = 0; tracee.read(si_addr_at, &named, sizeof named) && named == interrupted) {
      tracee.write(si_addr_at, &registers.rip, sizeof registers.rip);
    }
  }
  thread.recorder->enter_handler(frame, saved[REG_RIP]);
  if (thread.memory) thread.memory->enter_handler(tracee, saved[REG_RIP], saved[REG_RSP]);
  enter_cache(thread);
}

/// The thread is about to call sigreturn, which resumes at an address in the program's own code.
void Tracer::leave_handler(Thread& thread) {
  Tracee& tracee = thread.tracee;
  const uint64_t frame = tracee.registers().rsp;
  tracee.set_signal_mask(UINT64_MAX);
  tracee.registers().rip = thread.space->gadget();
  tracee.run_to_system_call();
  thread.has_app_state = true;
  tracee.run_to_system_call();
  thread.recorder->leave_handler(frame, tracee.registers().rip);
  if (thread.memory) thread.memory->leave_handler(tracee.registers().rsp);
  thread.left_handler_at = thread.stopped_at;
  constexpr uint64_t kTrapFlag = 0x100;
  if ((tracee.registers().eflags & kTrapFlag) != 0) {
    throw CannotTrace{"single-steps itself with the trap flag"};
  }
  enter_cache(thread);
}

}  // namespace harness::native
