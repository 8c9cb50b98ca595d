#include "harness/base/file.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "harness/base/error.hpp"

namespace harness {

void Descriptor::close() {
  if (number_ < 0) return;
  const int saved = errno;
  ::close(std::exchange(number_, -1));
  errno = saved;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

size_t bytes_waiting(int descriptor) {
  int bytes = 0;
  return ::ioctl(descriptor, FIONREAD, &bytes) == 0 ? static_cast<size_t>(std::max(bytes, 0)) : 0;
}

std::optional<std::string> read_all(int descriptor) {
  constexpr size_t kLargest = size_t{1} << 31U;  // some input never ends
  std::string text;
  std::array<char, 4096> buffer{};
  for (;;) {
    const ssize_t got = ::read(descriptor, buffer.data(), buffer.size());
    if (got == 0) return text;
    if (got > 0 && text.size() >= kLargest) {
      errno = EFBIG;
      return std::nullopt;
    }
    if (got > 0) {
      text.append(buffer.data(), static_cast<size_t>(got));
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
}

std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  return read_all(file.get());
}

std::optional<std::string> read_start(const std::string& path, size_t size) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string start(size, '\0');
  const ssize_t got = file ? ::pread(file.get(), start.data(), size, 0) : -1;
  return got < 0 ? std::nullopt : std::optional(start.substr(0, static_cast<size_t>(got)));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor, bytes.data(), bytes.size());
    if (put >= 0) {
      bytes.remove_prefix(static_cast<size_t>(put));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code failed;
  for (std::filesystem::directory_iterator entry(path, failed), end; !failed && entry != end;
       entry.increment(failed)) {
    names.push_back(entry->path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<std::string> real_path(const std::string& path) {
  std::error_code failed;
  std::string resolved = std::filesystem::canonical(path, failed);
  if (failed) return std::nullopt;
  return resolved;
}

std::string identity_of(const std::string& path) {
  return real_path(path).value_or(real_path(folder_of(path)).value_or("") + "/" + file_name(path));
}

std::string absolute_path(const std::string& path) {
  return path.starts_with('/') ? path : real_path(".").value_or(".") + "/" + path;
}

bool file_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

}  // namespace harness
