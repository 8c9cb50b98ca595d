#include "harness/base/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness {

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  return environment;
}

std::optional<std::string> lookup(const Environment& environment, std::string_view name) {
  for (const std::string& entry : environment) {
    if (entry.starts_with(name) && entry[name.size()] == '=') return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void set_variable(Environment& environment, const std::string& entry) {
  const std::string prefix = entry.substr(0, entry.find('=') + 1);
  std::erase_if(environment, [&](const std::string& old) { return old.starts_with(prefix); });
  environment.push_back(entry);
}

std::optional<std::string> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return file_exists(name) || errno == EACCES ? std::optional(name) : std::nullopt;
  }
  const std::string search = lookup(current_environment(), "PATH").value_or("/usr/bin:/bin");
  std::optional<std::string> not_executable;
  for (const std::string_view folder : split(search, ':')) {
    std::string path = std::string(folder.empty() ? "." : folder) + "/" + name;
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (::access(path.c_str(), X_OK) == 0) return path;
    if (!not_executable) not_executable = path;
  }
  return not_executable;
}

std::vector<char*> exec_array(const std::vector<std::string>& strings) {
  auto pointers = transformed(strings, [](auto& text) { return const_cast<char*>(text.c_str()); });
  pointers.push_back(nullptr);
  return pointers;
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::string signal_name(int number) {
  const char* const name = ::sigabbrev_np(number);
  return name != nullptr ? std::string("SIG") + name : "signal " + std::to_string(number);
}

bool is_ignored(int number) {
  struct sigaction action{};
  ::sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

std::vector<int> allowed_cpus() {
  cpu_set_t set{};
  std::vector<int> cpus;
  if (::sched_getaffinity(0, sizeof set, &set) != 0) return cpus;
  for (size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

bool pin_to(const std::vector<int>& cpus) {
  cpu_set_t set{};
  for (const int cpu : cpus) CPU_SET(static_cast<size_t>(cpu), &set);
  return ::sched_setaffinity(0, sizeof set, &set) == 0;
}

std::optional<Captured> capture(const std::vector<std::string>& arguments, std::string_view input) {
  Pipe given = make_pipe();
  if (!write_all(given.write.get(), input)) return std::nullopt;
  given.write.close();
  Pipe output = make_pipe();
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, output.write.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.write.get(), STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, given.read.get(), STDIN_FILENO);
  pid_t pid = 0;
  const int failed = ::posix_spawnp(&pid, arguments.front().c_str(), &actions, nullptr,
                                    exec_array(arguments).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (failed != 0) return std::nullopt;

  output.write.close();
  Captured captured{.output = read_all(output.read.get()).value_or("")};
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  captured.status = shell_status(status);
  return captured;
}

}  // namespace harness
