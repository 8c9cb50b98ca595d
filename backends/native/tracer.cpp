#include "backends/native/tracer.hpp"

#include <sched.h>
#include <sys/wait.h>

#include "backends/native/cache/exit_routine.hpp"
#include "backends/native/initial_stack.hpp"
#include "harness/base/error.hpp"

namespace harness::native {
namespace {

constexpr uintptr_t kFirstOptions = PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
constexpr uintptr_t kAllOptions = kFirstOptions | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                                  PTRACE_O_TRACEVFORK | PTRACE_O_TRACEVFORKDONE |
                                  PTRACE_O_TRACEEXIT;

/// Linux's code segment for 64-bit programs.
constexpr uint64_t kLongMode = 0x33;

}  // namespace

Tracer::Tracer(pid_t program, exact::SharedCounters& shared, Settings settings)
    : settings_(std::move(settings)), recorder_{shared, settings_.recording} {
  if (::ptrace(PTRACE_SEIZE, program, nullptr, kFirstOptions) != 0) {
    throw Error("cannot trace the program: " + errno_text(errno), "use --backend qemu");
  }
  threads_.try_emplace(program, program);
  if (settings_.pools) probes_.emplace(shared, *settings_.pools);
}

trace::Totals Tracer::totals_so_far() const {
  trace::Totals totals;
  for (const exact::SharedCounters::Slot& slot : used_slots(recorder_.shared))
    add_to(totals, slot.counts);
  for (const auto& [id, thread] : threads_) {
    const trace::Counts more = thread.recorder ? thread.recorder->uncollected() : trace::Counts{};
    totals.all.instructions += more.instructions;
    totals.all.branches += more.branches;
  }
  return totals;
}

void Tracer::on_status(pid_t id, int status) {
  const int event = status >> 16;
  if (event == PTRACE_EVENT_EXEC) {
    // A thread that execs takes the id of its process's first.
    pid_t former = 0;
    try {
      former = static_cast<pid_t>(Tracee(id).event_message());
    } catch (const Tracee::Gone&) {
      return;
    }
    if (last_to_detach_ && last_to_detach_->id() == id) last_to_detach_.reset();
    if (auto entry = former != id ? threads_.extract(former) : decltype(threads_)::node_type()) {
      remove(id);
      entry.key() = id;
      entry.mapped().tracee = Tracee(id);
      threads_.insert(std::move(entry));
    }
  }
  const auto known = threads_.find(id);
  if (known == threads_.end()) {
    early_stops_.erase(id);
    if (event == PTRACE_EVENT_STOP) {
      early_stops_[id] = status;
    } else if (WIFSTOPPED(status)) {
      ::ptrace(PTRACE_CONT, id, nullptr, nullptr);
    }
    return;
  }
  Thread& thread = known->second;
  if (!WIFSTOPPED(status)) {
    // SIGKILL can turn a stop into the exit stop, which the tracer then resumes without seeing it.
    if (!thread.has_app_state && thread.recorder->progress() == thread.stopped_at &&
        thread.tracee.assume_last_registers()) {
      recover_state(thread);
    }
    if (!thread.has_app_state)
      note_loss("a thread was killed before harness could read its final count");
    return remove(id);
  }
  thread.tracee = Tracee(id);
  if (thread.recorder) thread.stopped_at = thread.recorder->progress();
  try {
    try {
      on_stop(thread, status);
    } catch (const CannotTrace& cause) {
      if (thread.tracee.is_stopped()) give_up(thread, cause);
    }
  } catch (const Tracee::Gone&) {
    return;  // its end is reported next
  }
}

void Tracer::translate_in_background(pid_t id) {
  const auto known = threads_.find(id);
  if (known == threads_.end() || known->second.has_app_state) return;
  Thread& thread = known->second;
  if (!must_detach(thread))
    background_translator_.poll(thread.tracee, *thread.space, *thread.place.context);
}

void Tracer::on_stop(Thread& thread, int status) {
  const int signal = WSTOPSIG(status);
  if (thread.restarter.on_stop(thread.tracee, signal)) return;
  switch (status >> 16) {
    case 0:
      return on_signal(thread, signal);
    case PTRACE_EVENT_EXEC:
      return on_exec(thread);
    case PTRACE_EVENT_EXIT:
      return on_exit(thread);
    case PTRACE_EVENT_VFORK_DONE:
      thread.is_in_vfork = false;
      return resume_in_call(thread);
    case PTRACE_EVENT_STOP:
      return on_pause(thread, signal);
    default:
      return on_clone(thread);
  }
}

void Tracer::on_exec(Thread& thread) {
  exact::SharedCounters& shared = recorder_.shared;
  const Thread::State before = std::exchange(thread.state, Thread::State::Running);
  thread.has_app_state = true;
  bool is_inside = false;
  if (thread.recorder) {
    thread.recorder->flush();
    is_inside = thread.recorder->counter().scope().inside();
    thread.memory.reset();
    thread.space->release(thread.place);
    thread.recorder.reset();
    thread.space.reset();
  }
  if (before == Thread::State::ExecingEmulator) {
    ++shared.execs;
    return detach(thread);
  }
  if (before == Thread::State::Unstarted) {
    ++shared.programs_started;
    ::ptrace(PTRACE_SETOPTIONS, thread.tracee.id(), nullptr, kAllOptions);
  }
  if (thread.tracee.registers().cs != kLongMode) throw CannotTrace{"is a 32-bit program"};
  thread.recorder = std::make_unique<ThreadRecorder>(recorder_, nullptr);
  if (probes_) thread.memory = std::make_unique<MemoryRecorder>(*probes_, thread.tracee);
  if (is_inside) thread.recorder->counter().scope().start_inside();
  thread.tracee.run_to_system_call();  // the end of exec, which would overwrite a register
  fix_initial_stack(thread.tracee, *settings_.cpu);
  try {
    start(thread, true);
  } catch (const CannotTrace& cause) {
    if (before == Thread::State::Unstarted) remarks_.failure = cause.reason;
    throw;
  }
}

void Tracer::on_clone(Thread& parent) {
  const auto id = static_cast<pid_t>(parent.tracee.event_message());
  const uint64_t flags = clone_flags(parent, parent.tracee.registers().orig_rax);
  Thread& child = threads_.try_emplace(id, id).first->second;
  child.state = Thread::State::Cloned;
  child.shares_memory = (flags & CLONE_VM) != 0;
  parent.is_in_vfork = (flags & CLONE_VFORK) != 0;
  child.space = parent.space;
  parent.recorder->flush();
  parent.recorder->counter().overlap().note_start((flags & CLONE_THREAD) == 0);
  if ((flags & CLONE_THREAD) != 0) {
    ++recorder_.shared.new_threads;
    child.process = parent.process;
    child.recorder = std::make_unique<ThreadRecorder>(recorder_, parent.recorder.get());
  } else {
    ++recorder_.shared.forks;
    child.recorder = std::make_unique<ThreadRecorder>(ThreadRecorder::Fork(), *parent.recorder);
  }
  if (parent.memory) {
    parent.memory->flush();
    child.memory = std::make_unique<MemoryRecorder>(*parent.memory,
                                                    child.shares_memory && !parent.is_in_vfork);
  }
  parent.recorder->flush(ThreadRecorder::Stop::BeforeWait);  // now that it is not alone
  if (const auto early = early_stops_.extract(id)) on_status(id, early.mapped());
  resume_in_call(parent);
}

// Any stop consumes a pending PTRACE_INTERRUPT.
void Tracer::resume_in_call(Thread& thread) const {
  thread.tracee.resume();
  if (must_detach(thread)) ::ptrace(PTRACE_INTERRUPT, thread.tracee.id(), nullptr, nullptr);
}

void Tracer::on_pause(Thread& thread, int signal) {
  using State = Thread::State;
  Tracee& tracee = thread.tracee;
  if (thread.state == State::Cloned) {
    // A new thread starts just after its parent's system call, which is counted for the parent.
    user_regs_struct& registers = tracee.registers();
    registers.rcx = registers.rip =
        thread.space->cache().pc_map_entry(registers.rip).value().address;
    thread.state = State::Running;
    start(thread, !thread.shares_memory);
    if (signal != SIGTRAP) ::ptrace(PTRACE_INTERRUPT, tracee.id(), nullptr, nullptr);
    return;
  }
  const bool is_stepping = thread.state == State::Stepping || thread.state == State::Delivering;
  if (signal != SIGTRAP) thread.restarter.note_stop(thread.stopped_at);
  // In the exit routine it is about to stop anyway, and may have sent the signal for that.
  const bool is_in_cache = thread.recorder && !is_stepping && !offset_in_exit_routine(thread);
  if (is_in_cache && (signal == SIGTRAP || must_detach(thread))) return hide_interruption(thread);
  if (signal != SIGTRAP) return tracee.resume(PTRACE_LISTEN);  // its process is stopped
  tracee.resume(is_stepping ? PTRACE_SINGLESTEP : PTRACE_CONT);
}

void Tracer::on_exit(Thread& thread) {
  const auto status = static_cast<int>(thread.tracee.event_message());
  if (WIFSIGNALED(status)) recorder_.shared.crashes.note(thread.process, WTERMSIG(status));
  if (!thread.has_app_state) {
    if (const auto offset = offset_in_exit_routine(thread)) undo_exit(thread, *offset);
    recover_state(thread);
  }
  Tracee tracee(thread.tracee.id());
  if (thread.space.use_count() == 1) check_at_end(thread);
  remove(tracee.id());
  tracee.resume();
}

/// The thread's registers are the program's.
void Tracer::start(Thread& thread, bool needs_space) {
  Tracee& tracee = thread.tracee;
  const bool leaves = must_detach(thread);
  const std::shared_ptr<AddressSpace> inherited = thread.space;
  if (needs_space) thread.space.reset();
  if (leaves) return detach(thread);
  const uint64_t mask = tracee.signal_mask();
  tracee.set_signal_mask(UINT64_MAX);
  try {
    if (needs_space) {
      const Instrumentation instrumentation = {
          settings_.recording.needs_block_log(), !settings_.cpu->is_host,
          settings_.recording.models.needs_accesses(), probes_ ? &*probes_ : nullptr};
      thread.space =
          std::make_shared<AddressSpace>(tracee, inherited.get(), instrumentation, caches_);
      install_filter(thread.space->tables(), instrumentation.logs_blocks);
      if (probes_) watch_memory_calls(thread.space->tables());
    }
    thread.place = thread.space->acquire_context(tracee);
  } catch (const CannotTrace&) {
    tracee.set_signal_mask(mask);
    throw;
  }
  tracee.set_signal_mask(mask);
  tracee.registers().gs_base = thread.place.address;
  thread.place.context->fs_base = tracee.registers().fs_base;
  thread.recorder->attach(*thread.place.context, thread.space->cache());
  if (thread.memory) thread.memory->attach(tracee, thread.place, thread.space->cache());
  thread.stopped_at = thread.recorder->progress();
  enter_cache(thread);
}

std::optional<uint32_t> Tracer::offset_in_exit_routine(Thread& thread) {
  const uint64_t address = thread.tracee.registers().rip;
  const Arena* const arena = thread.space ? thread.space->cache().arena_at(address) : nullptr;
  if (arena == nullptr || address - arena->address >= exit_routine().code.size()) return {};
  return static_cast<uint32_t>(address - arena->address);
}

/// Puts the thread back where it was before it went to the exit routine.
void Tracer::undo_exit(Thread& thread, uint32_t offset) {
  const Context& context = *thread.place.context;
  Registers registers = thread.tracee.general();
  registers.rip = thread.space->cache().exit_address(context.exit);
  if (offset >= exit_routine().has_saved_registers) {
    for (size_t index = 0; index < kSavedAtExit.size(); ++index) {
      registers.general[kSavedAtExit[index]] = context.saved[index];
    }
  }
  thread.tracee.set_general(registers);
  thread.tracee.registers().orig_rax = kNoSystemCall;
  if (offset >= exit_routine().has_blocked_signals) {
    thread.tracee.set_signal_mask(context.signal_mask);
  }
}

void Tracer::recover_state(Thread& thread) {
  if (thread.has_app_state) return;
  Registers registers = thread.tracee.general();
  thread.has_app_state = true;
  const std::optional<PcMapEntry> state = thread.space->cache().pc_map_entry(registers.rip);
  if (!state) return;
  restore_registers(*state, *thread.place.context, registers);
  thread.recorder->stop_at(*state, registers);
  if (thread.memory) thread.memory->stop_at(*state, registers.general[Rsp]);
  thread.tracee.set_general(registers);
}

void Tracer::enter_cache(Thread& thread, Arrival arrival) {
  if (must_detach(thread)) return detach(thread);
  user_regs_struct& registers = thread.tracee.registers();
  const std::optional<uint64_t> translation =
      thread.space->translate(thread.tracee, registers.rip, arrival);
  if (!translation) return single_step(thread);  // so that the fault is the CPU's own
  registers.rip = *translation;
  if (settings_.recording.needs_block_log()) {
    thread.place.context->r10 = std::exchange(registers.r10, thread.place.context->log_cursor);
  }
  thread.is_stale = false;
  if (thread.state != Thread::State::ExecingEmulator) thread.state = Thread::State::Running;
  thread.tracee.resume();
  thread.has_app_state = false;
}

void Tracer::single_step(Thread& thread) {
  const uint64_t address = thread.tracee.registers().rip;
  std::string code(x86::kMaxLength, '\0');
  while (!code.empty() && !thread.tracee.read(address, code.data(), code.size())) code.pop_back();
  const AppInstruction instruction(address, code);
  const CodeArea* const area = thread.space->cache().area_at(address);
  if (area != nullptr && area->extent().may_change && instruction.has_translation() &&
      area->holds(instruction.end() - 1)) {
    return enter_cache(thread,
                       Arrival::Changed);  // the old bytes were no instruction, so had no check
  }
  if (area != nullptr && instruction.stands_alone() &&
      instruction.kind != AppInstruction::Kind::Unknown) {
    throw CannotTrace{"has an instruction that lies across two mappings"};
  }
  if (area != nullptr && !can_be_stepped(thread)) {
    throw CannotTrace{
        "has an instruction that must be single-stepped, but blocks or ignores SIGTRAP"};
  }
  thread.step = {area, address, std::string(instruction.bytes)};
  thread.state = Thread::State::Stepping;
  thread.tracee.resume(PTRACE_SINGLESTEP);
}

/// Resumes a thread, whether or not its state has been recovered.
void Tracer::resume_thread(Thread& thread) {
  // A system call is followed by a link, which has been undone if the code was dropped.
  if (thread.is_stale && !is_in_system_call(thread.tracee.registers())) recover_state(thread);
  if (thread.has_app_state) return enter_cache(thread);
  if (must_detach(thread)) return detach(thread);
  thread.tracee.resume();
}

void Tracer::emulate_cpu_query(Thread& thread, Exit query) const {
  user_regs_struct& registers = thread.tracee.registers();
  if (query == Exit::Xgetbv) {
    registers.rax = CpuModel::kEnabledState;
    registers.rdx = 0;
    return;
  }
  const CpuidResult result = settings_.cpu->cpuid(static_cast<uint32_t>(registers.rax),
                                                  static_cast<uint32_t>(registers.rcx));
  registers.rax = result.eax;
  registers.rbx = result.ebx;
  registers.rcx = result.ecx;
  registers.rdx = result.edx;
}

/// Handles the exit that a thread took. The thread has been put back at that exit's stub.
void Tracer::dispatch(Thread& thread) {
  if (must_detach(thread)) return detach(thread);
  CodeCache& cache = thread.space->cache();
  const Exit why = cache.pc_map_entry(thread.tracee.registers().rip).value_or(PcMapEntry{}).exit;
  if (why == Exit::SystemCall) return on_system_call(thread);
  if (why == Exit::Int80) return on_int80(thread);
  if (why == Exit::Cpuid || why == Exit::Xgetbv) {
    emulate_cpu_query(thread, why);
    skip_exit(thread);
    return resume_thread(thread);
  }
  if (why == Exit::MemoryLogIsFull) {
    const pid_t id = thread.tracee.id();
    thread.memory->collect();
    skip_exit(thread);
    resume_thread(thread);  // it runs on while its log is read
    if (threads_.contains(id)) thread.memory->replay();
    return;
  }
  recover_state(thread);
  switch (why) {
    case Exit::Unknown:
      return single_step(thread);
    case Exit::UsesGs:
      throw CannotTrace{"uses the GS register"};
    case Exit::Unsupported:
      throw CannotTrace{"has a far branch, or another instruction that cannot be translated"};
    case Exit::None:
      throw Error("the program has overwritten the native backend's memory",
                  "look for a stray pointer in it");
    case Exit::CodeChanged:
      return enter_cache(thread, Arrival::Changed);
    case Exit::LogIsFull: {
      const pid_t id = thread.tracee.id();
      thread.recorder->collect(ThreadRecorder::Stop::FullLog);
      enter_cache(thread);  // it runs on while its log is read
      if (threads_.contains(id)) thread.recorder->replay();
      return;
    }
    case Exit::NotInTable:
      background_translator_.note_stop();
      return enter_cache(thread, Arrival::Indirect);
    default:
      return enter_cache(thread);
  }
}

}  // namespace harness::native
