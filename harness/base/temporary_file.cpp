#include "harness/base/temporary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

namespace harness {

bool write_within_limit(int descriptor, std::string_view bytes) {
  sigset_t limit;
  sigset_t before;
  ::sigemptyset(&limit);
  ::sigaddset(&limit, SIGXFSZ);
  ::pthread_sigmask(SIG_BLOCK, &limit, &before);
  const bool is_written = write_all(descriptor, bytes);
  const int number = errno;
  const timespec at_once{};
  if (!is_written) ::sigtimedwait(&limit, nullptr, &at_once);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = number;
  return is_written;
}

/// Finds a name beside the destination that nothing else has.
template <typename Create>
bool TemporaryFile::take_name(Create create) {
  const std::string stem = folder_of(destination_) + "/.harness-" + std::to_string(::getpid());
  for (int attempt = 0;; ++attempt) {
    name_ = stem + "-" + std::to_string(attempt);
    if (create(name_.c_str())) return true;
    name_.clear();
    if (errno != EEXIST) return false;
  }
}

TemporaryFile::TemporaryFile(std::string destination, mode_t mode)
    : destination_(std::move(destination)) {
  constexpr int kFlags = O_WRONLY | O_CLOEXEC;
  // Only through /proc can it be given a name later.
  if (file_exists("/proc/self/fd")) {
    file_ = Descriptor(::open(folder_of(destination_).c_str(), kFlags | O_TMPFILE, mode));
  }
  if (file_) return;
  take_name([&](const char* name) {
    file_ = Descriptor(::open(name, kFlags | O_CREAT | O_EXCL, mode));
    return static_cast<bool>(file_);
  });
}

TemporaryFile::~TemporaryFile() {
  const int number = errno;
  if (!name_.empty()) ::unlink(name_.c_str());
  errno = number;
}

Descriptor TemporaryFile::publish() {
  const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
  const auto link = [&](const char* name) {
    return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  if (name_.empty() && !take_name(link)) return {};
  if (std::rename(name_.c_str(), destination_.c_str()) != 0) return {};
  name_.clear();
  return std::move(file_);
}

}  // namespace harness
