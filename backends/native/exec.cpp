// What the Tracer does at an exec. A program for another target is handed to an emulator.

#include <elf.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include <cstring>

#include "backends/exact/shared/program_strings.hpp"
#include "backends/native/tracer.hpp"
#include "harness/base/error.hpp"

namespace harness::native {
namespace {

/// Under a tracer such a program would not get its privileges.
bool gains_privileges(const Executable& program) {
  return program.privileged ||
         ::getxattr(program.path.c_str(), "security.capability", nullptr, 0) > 0;
}

/// Lays out the arguments of execve, in memory that the program sees at `address`.
class ExecArguments {
 public:
  explicit ExecArguments(uint64_t address) : address_(address) {}

  uint64_t add(const std::string& text) { return add({text.c_str(), text.size() + 1}, 1); }
  uint64_t add(const std::vector<std::string>& list) {
    std::vector<uint64_t> pointers;
    pointers.reserve(list.size() + 1);
    for (const std::string& text : list) pointers.push_back(add(text));
    pointers.push_back(0);
    return add({reinterpret_cast<const char*>(pointers.data()), pointers.size() * sizeof(uint64_t)},
               sizeof(uint64_t));
  }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  uint64_t add(std::string_view bytes, size_t alignment) {
    bytes_.append(-bytes_.size() % alignment, '\0');
    bytes_ += bytes;
    return address_ + bytes_.size() - bytes.size();
  }

  uint64_t address_;
  std::string bytes_;
};

}  // namespace

void Tracer::before_exec(Thread& thread) {
  Tracee& tracee = thread.tracee;
  const user_regs_struct call = tracee.registers();
  if (thread.memory) thread.memory->flush();
  const bool is_at = static_cast<int>(call.rax) == SYS_execveat;
  const auto read = [&](auto... what) { return tracee.read(what...); };
  const std::optional<std::string> path = exact::read_string(read, is_at ? call.rsi : call.rdi);
  const auto words = exact::read_strings(read, is_at ? call.rdx : call.rsi, sizeof(uint64_t));
  std::optional<Executable> program;
  try {
    if (path && words && thread.state != Thread::State::ExecingEmulator) {
      program =
          resolve_executable(tracee.path_for(is_at ? static_cast<int>(call.rdi) : AT_FDCWD, *path),
                             *words, PlainText::Refuse);
    }
  } catch (const Error&) {
    program.reset();  // the kernel will refuse it too
  }
  if (program) {
    check_at_end(thread);
    recorder_.shared.programs.add(real_path(program->path).value_or(program->path));
  }
  if (program && (gains_privileges(*program) || program->machine != EM_X86_64)) {
    const auto variables = exact::read_strings(read, is_at ? call.r10 : call.rdx, sizeof(uint64_t));
    if (gains_privileges(*program) || !variables ||
        !exec_emulator(thread, {*program, *variables})) {
      recorder_.shared.uncounted_programs.add(*path);
      ++recorder_.shared.uncounted_execs;
      return detach(thread);
    }
  }
  skip_exit(thread);
  tracee.resume();
}

/// Changes the thread's call into an exec of an emulator that uses the same shared counters.
bool Tracer::exec_emulator(Thread& thread, exact::Handover handover) {
  Tracee& tracee = thread.tracee;
  const uint64_t gadget = thread.space->gadget();
  thread.recorder->flush();
  // The arguments go at the start of the block log, which is empty and fills from its end.
  const uint64_t address = thread.place.address + offsetof(Context, block_log);
  const auto put = [&](const ExecArguments& arguments) {
    const std::string& bytes = arguments.bytes();
    if (bytes.size() > sizeof(Context::block_log) / 2) return false;
    std::memcpy(thread.place.context->block_log.data(), bytes.data(), bytes.size());
    return true;
  };
  ExecArguments arguments(address);
  arguments.add(exact::path_of(recorder_.shared));
  put(arguments);

  const uint64_t mask = tracee.signal_mask();
  tracee.set_signal_mask(UINT64_MAX);
  const int64_t file = tracee.call(gadget, SYS_open, {address, O_RDWR});
  handover.inside_function = thread.recorder->counter().scope().inside();
  handover.counters_descriptor = static_cast<int>(file);
  handover.channel = settings_.channel;
  handover.core = settings_.recording.models.core;
  const std::optional<Launch> launch =
      file >= 0 ? settings_.emulate(handover, recorder_.shared) : std::nullopt;
  user_regs_struct call = tracee.registers();
  if (launch) {
    call.rax = SYS_execve;
    call.rdi = arguments.add(launch->path);
    call.rsi = arguments.add(launch->arguments);
    call.rdx = arguments.add(launch->environment);
  }
  const bool is_ready = launch && put(arguments);
  if (is_ready) {
    tracee.registers() = call;
    thread.state = Thread::State::ExecingEmulator;
  } else if (file >= 0) {
    tracee.call(gadget, SYS_close, {static_cast<uint64_t>(file)});
  }
  tracee.set_signal_mask(mask);
  return is_ready;
}

}  // namespace harness::native
