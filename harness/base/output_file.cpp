#include "harness/base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr mode_t kNewFileMode = 0666;

[[noreturn]] void cannot_write(const std::string& path, int number) {
  const char* remedy = "choose a path that you can write to";
  if (number == ENOENT) remedy = "create its folder or choose another path";
  if (number == EISDIR) remedy = "give a file name";
  if (number == ENOSPC || number == EDQUOT) remedy = "free some space or choose another path";
  throw Error("cannot write " + quote(path) + ": " + errno_text(number), remedy);
}

/// Opens `path` if it is something that must be written in place: one of this process's own
/// descriptors (whose offset has to be shared), a pipe or a device.
Descriptor open_stream(const std::string& path) {
  std::optional<int> own;
  if (path == "/dev/stdout") own = STDOUT_FILENO;
  if (path == "/dev/stderr") own = STDERR_FILENO;
  for (const std::string_view prefix : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(prefix)) own = parse_number<int>(path.substr(prefix.size()));
  }
  struct stat status {};
  if (!own && (::stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode))) return {};
  Descriptor stream(own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0)
                        : ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  if (!stream) cannot_write(path, errno);
  return stream;
}

/// Creates a file beside `destination` that no other process has, and sets `name` to it.
Descriptor create_beside(const std::string& destination, std::string& name) {
  for (int attempt = 0;; ++attempt) {
    name = folder_of(destination) + "/.harness-" + std::to_string(::getpid()) + "-" +
           std::to_string(attempt);
    Descriptor file(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode));
    if (file || errno != EEXIST) return file;
  }
}

/// Throws unless `destination` is writable or absent; returns whether it exists.
bool check_existing(const std::string& path, const std::string& destination) {
  if (path.empty()) cannot_write(path, EISDIR);
  if (::access(destination.c_str(), W_OK) == 0) return true;
  if (errno != ENOENT) cannot_write(path, errno);
  return false;
}

void check_folder(const std::string& path, const std::string& destination) {
  std::string trial;
  if (!create_beside(destination, trial)) cannot_write(path, errno);
  ::unlink(trial.c_str());
}

}  // namespace

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)),
      destination_(real_path(path_).value_or(path_)),
      stream_(open_stream(path_)) {
  if (stream_) return;
  check_existing(path_, destination_);
  check_folder(path_, destination_);
}

void AtomicFile::replace(std::string_view contents) const {
  if (stream_) {
    if (!write_all(stream_.get(), contents)) cannot_write(path_, errno);
    return;
  }
  std::string temporary;
  const Descriptor file = create_beside(destination_, temporary);
  if (!file) cannot_write(path_, errno);
  struct stat old {};
  if (::stat(destination_.c_str(), &old) == 0) ::fchmod(file.get(), old.st_mode & ALLPERMS);
  if (!write_all(file.get(), contents) || ::fsync(file.get()) != 0 ||
      std::rename(temporary.c_str(), destination_.c_str()) != 0) {
    const int number = errno;
    ::unlink(temporary.c_str());
    cannot_write(path_, number);
  }
}

ReportFile::ReportFile(std::string path, bool append)
    : path_(std::move(path)), append_(append), file_(open_stream(path_)) {
  if (!file_ && !check_existing(path_, path_)) check_folder(path_, path_);
}

void ReportFile::write(std::string_view text) {
  if (!file_) {
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (append_ ? O_APPEND : O_TRUNC);
    file_ = Descriptor(::open(path_.c_str(), flags, kNewFileMode));
  }
  if (!file_ || !write_all(file_.get(), text)) cannot_write(path_, errno);
}

}  // namespace harness
