#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "backends/native/cpu_model.hpp"
#include "backends/native/host.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

/// The errno value with which the kernel refuses to let harness trace a child; 0 if it lets it.
int try_ptrace() {
  Pipe pipe = make_pipe();
  const pid_t child = ::fork();
  if (child < 0) throw_system_error("start a process");
  if (child == 0) {
    pipe.write.close();
    read_all(pipe.read.get());
    ::_exit(EXIT_SUCCESS);
  }
  const int refusal = ::ptrace(PTRACE_SEIZE, child, nullptr, nullptr) == 0 ? 0 : errno;
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
  return refusal;
}

int try_executable_memory() {
  const Descriptor file(::memfd_create("harness", MFD_CLOEXEC));
  void* const memory = ::mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return errno;
  ::munmap(memory, 1);
  return 0;
}

std::optional<Error> look_for_obstacle() {
  if (const int refusal = try_ptrace(); refusal != 0) {
    const std::string yama = read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("");
    return Error("ptrace is denied here (" + errno_text(refusal) + ")",
                 trim(yama) == "2" ? "sudo sysctl kernel.yama.ptrace_scope=1"
                                   : "run harness outside any debugger, and in a container with "
                                     "--cap-add SYS_PTRACE");
  }
  if (const int refusal = try_executable_memory(); refusal != 0) {
    return Error("shared memory cannot be executed here (" + errno_text(refusal) + ")",
                 "allow that in the security policy, or use --backend qemu");
  }
  if (real_path("/proc/self") != "/proc/" + std::to_string(::getpid())) {
    return Error("/proc does not show harness's processes", "mount it, or use --backend qemu");
  }
  return std::nullopt;
}

}  // namespace

std::optional<Error> obstacle() {
  static const std::optional<Error> found = look_for_obstacle();
  return found;
}

std::vector<Finding> diagnose() {
  if (const std::optional<Error> error = obstacle()) {
    return {{"native", Finding::State::Missing, error->cause(), error->remedy()}};
  }
  return {{"native", Finding::State::Works,
           "counts x86-64 programs exactly on this CPU, which they see as " +
               std::string(choose_cpu_model("").name)}};
}

}  // namespace harness::native
