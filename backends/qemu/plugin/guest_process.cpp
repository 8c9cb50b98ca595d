#include "backends/qemu/plugin/guest_process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "backends/qemu/plugin/fatal_signal.hpp"
#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

/// The emulated program's own file: the argument after the emulator's options.
std::string program_word() {
  const std::string command = read_file("/proc/self/cmdline").value_or("");
  const std::vector<std::string_view> words = split(command, '\0');
  for (size_t index = 1; index + 1 < words.size(); index += 2) {
    if (words[index] == "--") return std::string(words[index + 1]);
  }
  return "";
}

std::vector<int> ignored_signals() {
  std::vector<int> ignored;
  for (int number = 1; number <= SIGSYS; ++number) {
    if (is_ignored(number) && !exact::is_fault_signal(number)) ignored.push_back(number);
  }
  return ignored;
}

/// While QEMU holds a signal that it has yet to deliver, it blocks all others, even the two that
/// glibc reserves and lets no program block. An exec now would lose that signal and pass the mask
/// on. If we stand back, QEMU delivers the signal and the program makes its call again.
bool emulator_holds_signal() {
  constexpr unsigned kReservedSignal = 32;
  uint64_t mask = 0;
  ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
  return (mask >> (kReservedSignal - 1) & 1U) != 0;
}

}  // namespace

GuestProcess::GuestProcess(const Target& target, Settings settings, exact::CountersMapping shared,
                           bool starts_inside)
    : isa_(exact::isa_of(target)),
      starts_inside_(starts_inside),
      ignored_signals_(ignored_signals()),
      shared_(std::move(shared)),
      settings_(std::move(settings)),
      program_word_(program_word()),
      program_(real_path(program_word_).value_or("")),
      memory_(target.bits),
      pid_(::getpid()),
      blocks_(isa_, !settings_.function.empty(), edges_of(*shared_)),
      code_(isa_, code_options(*shared_, settings_.function), shared_->regions) {
  if (settings_.follows_calls) process_number_ = ++calls_of(*shared_)->processes;
  pid_t none = 0;
  shared_->code_files.process.compare_exchange_strong(none, pid_);
  if (shared_->code_files.process == pid_) shared_->code_files.count = 0;
  // After an exec these are the threads of the program before, which the kernel ended.
  release_all_slots(true);
}

void GuestProcess::note_code_file(uint64_t address) {
  exact::CodeFiles& files = shared_->code_files;
  if (files.process != pid_ || files.is_full() || files.find(address) != nullptr) return;
  const exact::Mapping mapping =
      memory_.mapping_at(address).value_or(exact::Mapping{address, address + 1});
  files.ranges.at(files.count++) = {
      mapping.start, mapping.end, mapping.offset,
      mapping.path.empty() ? 0 : shared_->code_paths.add(mapping.path)};
}

trace::Place GuestProcess::locate(std::span<const isa::RawInstruction> block) {
  if (!code_.needs_file(block)) return {};
  const uint64_t start = block.front().address;
  if (!code_.covers(start)) {
    if (const auto mapping = memory_.mapping_at(start)) {
      code_.map(mapping->start, mapping->end, mapping->path, mapping->offset);
      if (!mapping->path.empty()) shared_->modules.add(mapping->path);
    }
  }
  return code_.locate(block);
}

const trace::Block& GuestProcess::describe(std::span<isa::RawInstruction> instructions,
                                           const void* host_address) {
  const isa::RawInstruction& first = instructions.front();
  if (!first.bytes.empty()) memory_.calibrate(first.address, host_address);
  const std::lock_guard lock(mutex_);
  note_code_file(first.address);
  blocks_.drop_peeked_bytes(instructions);
  return blocks_.describe(instructions, locate(instructions));
}

void GuestProcess::take_slot(GuestThread& thread, bool wants_window) {
  exact::SharedCounters::Slot* const suited =
      wants_window ? claim_slot(*shared_, pid_, SlotWindow::kStride) : nullptr;
  thread.slot = suited != nullptr ? suited : claim_slot(*shared_, pid_);
  if (thread.slot == nullptr) ++shared_->slotless_threads;
  thread.counter.move_to(thread.slot != nullptr ? thread.slot->counts : thread.spare);
  thread.counter.record_overlap_in(shared_->overlaps, thread_counts_of(*shared_),
                                   trace::OverlapRecorder::Sampling::AtBoundaries);
  thread.has_window = suited != nullptr && first_slot.show(*suited);
  // Some CPUs miss their cache each time that a line is reached by another address than before.
  if (thread.has_window) thread.counter.reach_counts_at(first_slot.counts());
}

void GuestProcess::take_edge_recorder(GuestThread& thread, bool is_first) {
  const std::lock_guard lock(mutex_);
  if (is_first && logs_for_models()) {
    thread.edges = &first_edge_recorder.make(*edges_of(*shared_), Core{});
    log_ = thread.log = &first_model_log.make(*settings_.core, thread.counter, *thread.edges);
  } else if (is_first) {
    thread.edges = &first_edge_recorder.make(*edges_of(*shared_), *settings_.core);
  } else if (idle_edge_recorders_.empty()) {
    thread.edges = &later_edge_recorders_.emplace_back(*edges_of(*shared_), *settings_.core);
  } else {
    thread.edges = idle_edge_recorders_.back();
    idle_edge_recorders_.pop_back();
  }
  thread.edges->start_thread(is_first ? trace::Context::StartUp : trace::Context::Main);
  thread.edges->set_flags(false, thread.counter.scope().inside());
  thread.counter.record_edges_in(*thread.edges);
}

void GuestProcess::take_call_recorder(GuestThread& thread, bool is_first) {
  const std::lock_guard lock(mutex_);
  if (++threads_ > trace::CallRecorder::kMaxSeparateThreads && !idle_call_recorders_.empty()) {
    thread.calls = idle_call_recorders_.back();
    idle_call_recorders_.pop_back();
    thread.calls->reuse();
  } else {
    trace::CallTable& table = *calls_of(*shared_);
    const bool has_models = has_parts(*settings_.core);
    thread.calls = is_first ? &first_call_recorder.make(table, has_models)
                            : &later_call_recorders_.emplace_back(table, has_models);
    thread.calls->start_thread(process_number_, threads_);
  }
  thread.counter.record_calls_in(*thread.calls);
}

void GuestProcess::start_thread(GuestThread& thread, bool is_first) {
  if (!is_first) {
    ++shared_->new_threads;
  } else {
    ++shared_->programs_started;
    if (starts_inside_) thread.counter.scope().start_inside();
    // QEMU has by now put handlers of its own on these, which an exec would reset to the default.
    for (const int number : ignored_signals_) std::signal(number, SIG_IGN);
    pass_fatal_signals_to_qemu();
    if (!program_word_.empty()) ::prctl(PR_SET_NAME, file_name(program_word_).c_str());
  }
  take_slot(thread, is_first && (!settings_.core || logs_for_models()));
  if (settings_.core) take_edge_recorder(thread, is_first);
  if (settings_.follows_calls) take_call_recorder(thread, is_first);
}

void GuestProcess::end_thread(GuestThread& thread) {
  if (thread.slot != nullptr) release_slot(*thread.slot, pid_);
  if (thread.edges == nullptr || thread.log != nullptr) return;
  const std::lock_guard lock(mutex_);
  idle_edge_recorders_.push_back(thread.edges);
  if (thread.calls != nullptr && thread.calls != &first_call_recorder.get()) {
    idle_call_recorders_.push_back(thread.calls);
  }
}

void GuestProcess::after_fork_in_child(GuestThread* thread) {
  mutex_.unlock();
  pid_ = ::getpid();
  ++shared_->forks;
  idle_edge_recorders_.clear();
  idle_call_recorders_.clear();
  log_ = thread != nullptr ? thread->log : nullptr;
  if (thread == nullptr) return;
  if (thread->log != nullptr) thread->log->start_child();
  take_slot(*thread, thread->has_window);
  if (thread->calls == nullptr) return;
  threads_ = 1;
  thread->calls->start_child(process_number_ = ++calls_of(*shared_)->processes, *thread->calls);
  thread->counter.record_calls_in(*thread->calls);
}

void GuestProcess::end(const GuestThread* last) {
  if (ModelLog* const log = log_) log->catch_up();
  // Newer versions come here on a fatal signal too. Then harness judges the slots.
  if (last != nullptr && last->request.call == exact::SystemCall::Exit) release_all_slots(false);
}

void GuestProcess::die(GuestThread* thread, int signal) {
  shared_->crashes.note(pid_, signal);
  if (thread != nullptr && thread->log != nullptr) thread->log->catch_up();
  // QEMU delivers a signal between two blocks, unless an instruction has raised it.
  if (thread != nullptr && !exact::is_fault_signal(signal)) thread->counter.finish_block();
}

void GuestProcess::release_all_slots(bool may_be_cut_short) {
  for (exact::SharedCounters::Slot& slot : used_slots(*shared_)) {
    if (slot.owner != pid_) continue;
    if (may_be_cut_short) trace::mark_last_block_uncertain(slot.counts);
    release_slot(slot, pid_);
  }
}

void GuestProcess::begin_system_call(GuestThread& thread, int64_t number,
                                     const std::array<uint64_t, 4>& arguments) {
  if (thread.log != nullptr) thread.log->catch_up();
  thread.counter.finish_block();
  thread.counter.overlap().sample();
  thread.request.call = exact::classify_system_call(isa_, number);
  std::ranges::transform(arguments, thread.request.arguments.begin(),
                         [&](uint64_t word) { return memory_.address(word); });
  const auto& [first, second, third, fourth] = thread.request.arguments;
  switch (thread.request.call) {
    case exact::SystemCall::SetHandler:
      return note_handler(static_cast<int>(first), second);
    case exact::SystemCall::LeaveHandler:
      return thread.counter.leave_handler();
    case exact::SystemCall::Exec:
      return exec(thread, AT_FDCWD, first, second, third);
    case exact::SystemCall::ExecAt:
      return exec(thread, static_cast<int>(first), second, third, fourth);
    case exact::SystemCall::Clone:
      return thread.counter.overlap().note_start((first & CLONE_THREAD) == 0);
    case exact::SystemCall::Fork:
    case exact::SystemCall::Vfork:
      return thread.counter.overlap().note_start(true);
    case exact::SystemCall::Unmap:
      return note_remapping(first, second);
    case exact::SystemCall::Control:
      if (static_cast<int>(first) == -1 && static_cast<uint32_t>(second) == HARNESS_QUERY) {
        const auto answer = exact::answer_for(thread.counter.net_counts(), settings_.channel);
        memory_.write(third, &answer, sizeof answer);
      }
      return;
    default:
      return;
  }
}

void GuestProcess::end_system_call(GuestThread& thread, int64_t result) {
  thread.counter.overlap().sample();
  const auto [call, arguments] = std::exchange(thread.request, {});
  if (call == exact::SystemCall::Exec || call == exact::SystemCall::ExecAt)
    --shared_->uncounted_execs;
  if (call == exact::SystemCall::Map) {
    note_remapping(memory_.address(static_cast<uint64_t>(result)), arguments[1]);
  }
}

void GuestProcess::note_handler(int signal, uint64_t action) {
  constexpr uint64_t kIgnore = 1;  // SIG_IGN; SIG_DFL is 0
  // On every target the handler is the first member of the kernel's struct sigaction.
  const uint64_t handler = action != 0 ? memory_.word(action).value_or(0) : 0;
  if (handler <= kIgnore) return;
  const std::lock_guard lock(mutex_);
  blocks_.add_handler(handler, exact::is_fault_signal(signal));
}

void GuestProcess::note_remapping(uint64_t address, uint64_t length) {
  const std::lock_guard lock(mutex_);
  code_.unmap(address, address + length);
  if (shared_->code_files.process == pid_) shared_->code_files.forget(address, address + length);
}

/// Replaces this process with the right emulator for the requested program, plugin and all. Left
/// to itself, QEMU would run it on the real CPU, or fail to.
///
/// Returns if that cannot be done; QEMU then makes the call as it stands, and the program sees the
/// kernel's own answer.
void GuestProcess::exec_under_emulator(const std::string& path,
                                       const std::vector<std::string>& words,
                                       const Environment& variables, bool inside_function) {
  try {
    Executable program = resolve_executable(path, words, PlainText::Refuse);
    // The descriptor behind such a path may close on exec.
    if (program.path.starts_with("/proc/self/fd/") || program.path.starts_with("/dev/fd/")) {
      program.path = real_path(program.path).value_or("");
    }
    shared_->programs.add(real_path(program.path).value_or(program.path));
    const Target* const target = target_of(program);
    const Emulation* const emulation =
        target != nullptr ? find_by(settings_.emulations, &Emulation::target, target->name)
                          : nullptr;
    const Descriptor file = reopen_shared_counters(*shared_);
    // A set-user-ID program would lose its rights under an emulator.
    if (emulation == nullptr || program.privileged || program.path.empty() || !file ||
        ::access(settings_.plugin.c_str(), R_OK) != 0) {
      shared_->uncounted_programs.add(path);
      return;
    }
    const Launch launch = emulate(program, variables, *emulation, settings_.reverses_environment,
                                  exec_options(settings_, file.get(), inside_function));
    const std::vector<char*> arguments = exec_array(launch.arguments);
    const std::vector<char*> environment = exec_array(launch.environment);
    if (emulator_holds_signal()) return;
    ++shared_->execs;
    ::execve(launch.path.c_str(), arguments.data(), environment.data());
    --shared_->execs;
  } catch (const Error&) {
    return;  // the kernel will refuse it too
  }
}

void GuestProcess::exec(GuestThread& thread, int folder, uint64_t path, uint64_t arguments,
                        uint64_t environment) {
  std::optional<std::string> file = memory_.string(path);
  const auto words = memory_.strings(arguments);
  const auto variables = memory_.strings(environment);
  if (file && words && variables) {
    if (folder != AT_FDCWD && !file->starts_with('/')) {
      file = "/proc/self/fd/" + std::to_string(folder) + (file->empty() ? "" : "/" + *file);
    }
    if (file == "/proc/self/exe" || file == "/proc/" + std::to_string(pid_) + "/exe") {
      file = program_;
    }
    exec_under_emulator(*file, *words, *variables, thread.counter.scope().inside());
  }
  ++shared_->uncounted_execs;  // taken back if the call returns
}

}  // namespace harness::qemu
