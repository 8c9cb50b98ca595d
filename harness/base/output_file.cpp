#include "harness/base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/temporary_file.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr mode_t kNewFileMode = 0666;

[[noreturn]] void cannot_write(const std::string& path, int number) {
  const char* remedy = "choose a path that you can write to";
  if (number == ENOENT) remedy = "create its folder or choose another path";
  if (number == EISDIR) remedy = "give a file name";
  if (number == ENOSPC || number == EDQUOT) remedy = "free some space or choose another path";
  if (number == EFBIG) remedy = "raise the limit on the size of files (ulimit -f)";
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
  struct stat status{};
  if (!own && (::stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode))) return {};
  Descriptor stream(own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0)
                        : ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  if (!stream) cannot_write(path, errno);
  return stream;
}

/// Throws unless `destination` is writable or absent; returns whether it exists.
bool check_existing(const std::string& path, const std::string& destination) {
  if (path.empty()) cannot_write(path, EISDIR);
  if (::access(destination.c_str(), W_OK) == 0) return true;
  if (errno != ENOENT) cannot_write(path, errno);
  return false;
}

/// The new file, still open; or nothing, with errno set and the old one as it was.
Descriptor replace_whole(const std::string& destination, std::string_view contents) {
  TemporaryFile draft(destination, kNewFileMode);
  if (!draft) return {};
  struct stat old{};
  if (::stat(destination.c_str(), &old) == 0) ::fchmod(draft.descriptor(), old.st_mode & ALLPERMS);
  if (!write_within_limit(draft.descriptor(), contents) || ::fsync(draft.descriptor()) != 0) {
    return {};
  }
  return draft.publish();
}

/// Adds all of `text`, or to a regular file none of it.
void add_whole(const std::string& path, int descriptor, std::string_view text) {
  struct stat before{};
  const bool is_regular = ::fstat(descriptor, &before) == 0 && S_ISREG(before.st_mode);
  if (write_within_limit(descriptor, text)) return;
  const int number = errno;
  if (is_regular && ::ftruncate(descriptor, before.st_size) == 0) {
    ::lseek(descriptor, 0, SEEK_END);
  }
  cannot_write(path, number);
}

}  // namespace

AtomicFile::AtomicFile(std::string path)
    : path_(std::move(path)),
      destination_(real_path(path_).value_or(path_)),
      stream_(open_stream(path_)) {
  if (stream_) return;
  check_existing(path_, destination_);
  if (!TemporaryFile(destination_, kNewFileMode)) cannot_write(path_, errno);
}

void AtomicFile::replace(std::string_view contents) const {
  if (stream_) return add_whole(path_, stream_.get(), contents);
  if (!replace_whole(destination_, contents)) cannot_write(path_, errno);
}

ReportFile::ReportFile(std::string path, bool append)
    : path_(std::move(path)), append_(append), file_(open_stream(path_)) {
  if (file_ || check_existing(path_, path_)) return;
  if (!TemporaryFile(path_, kNewFileMode)) cannot_write(path_, errno);
}

void ReportFile::write(std::string_view text) {
  if (!file_ && !append_) {
    file_ = replace_whole(real_path(path_).value_or(path_), text);
    if (file_) return;
    // A file that is mounted on its own, or lies in another's folder, can only be written in place.
    const bool is_fixed = errno == EBUSY || errno == EACCES || errno == EPERM || errno == EROFS;
    if (!is_fixed) cannot_write(path_, errno);
  }
  if (!file_) {
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (append_ ? O_APPEND : O_TRUNC);
    file_ = Descriptor(::open(path_.c_str(), flags, kNewFileMode));
    if (!file_) cannot_write(path_, errno);
  }
  add_whole(path_, file_.get(), text);
}

}  // namespace harness
