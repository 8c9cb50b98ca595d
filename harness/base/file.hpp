#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace harness {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  void close();

 private:
  int number_ = -1;
};

/// Both ends close on exec.
struct Pipe {
  Descriptor read;
  Descriptor write;
};
Pipe make_pipe();

/// How many bytes wait to be read in a pipe, a socket or a terminal; 0 if that cannot be known.
size_t bytes_waiting(int descriptor);

/// Everything up to end of file, or nothing (with errno set) if it cannot be read.
std::optional<std::string> read_all(int descriptor);
std::optional<std::string> read_file(const std::string& path);

/// At most `size` bytes, likewise. It does not wait for a pipe's writer.
std::optional<std::string> read_start(const std::string& path, size_t size);

/// Writes all of `bytes`; false (with errno set) if it could not.
bool write_all(int descriptor, std::string_view bytes);

/// The sorted names in a folder; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

/// The absolute path with links resolved, or nothing if there is no such file.
std::optional<std::string> real_path(const std::string& path);

/// The same text for every path to one file, which need not exist yet.
std::string identity_of(const std::string& path);

/// `path` from the root, with its links left as they are.
std::string absolute_path(const std::string& path);

bool file_exists(const std::string& path);
std::string file_name(std::string_view path);
std::string folder_of(std::string_view path);

}  // namespace harness
