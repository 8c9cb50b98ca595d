#include "harness/measure/compare/program_input.hpp"

#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/measure/compare/inputs.hpp"

namespace harness::measure {
namespace {

bool has_unread_pipe() {
  struct stat status{};
  if (::fstat(STDIN_FILENO, &status) != 0) return false;
  if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) return false;
  // Its writer has only just been started. One that never writes, as in some CI systems, must not
  // hold us up.
  constexpr int kPatienceMs = 50;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return ::poll(&input, 1, kPatienceMs) > 0 && bytes_waiting(STDIN_FILENO) > 0;
}

}  // namespace

std::string read_program_input(const std::string& source) {
  if (!source.empty() && source != "-") return contents_of(source);
  struct stat status{};
  ::fstat(STDIN_FILENO, &status);
  if (source.empty() && !S_ISREG(status.st_mode)) return "";
  const off_t place = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  const std::optional<std::string> bytes = read_all(STDIN_FILENO);
  if (!bytes && !source.empty()) refuse_unreadable(source, errno);
  ::lseek(STDIN_FILENO, place, SEEK_SET);
  return bytes.value_or("");
}

InputFile::InputFile(const std::string& source, const std::string& bytes,
                     const Workspace& workspace)
    : path_(workspace.path() + "/input") {
  if (!source.empty() || !has_unread_pipe()) {
    write_new_file(path_, bytes);
    return;
  }
  write_new_file(path_, "\n");
  watch_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (::inotify_add_watch(watch_.get(), path_.c_str(), IN_ACCESS) < 0) refuse_pipe();
}

void InputFile::check_unread() const {
  pollfd accesses{.fd = watch_.get(), .events = POLLIN};
  if (watch_ && ::poll(&accesses, 1, 0) > 0) refuse_pipe();
}

void refuse_pipe() {
  throw Error(
      "data is waiting in the pipe on standard input, and the programs would not receive it",
      "pass it on with --input -, or give --input /dev/null");
}

}  // namespace harness::measure
