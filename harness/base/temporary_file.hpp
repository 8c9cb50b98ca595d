#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "harness/base/file.hpp"

namespace harness {

/// write_all(), for which the limit on a file's size (ulimit -f) is an error and not a fatal
/// signal.
bool write_within_limit(int descriptor, std::string_view bytes);

/// A new file that takes the place of `destination` once it is whole. Where the file system allows,
/// it has no name until then, so that not even SIGKILL leaves it behind.
class TemporaryFile {
 public:
  TemporaryFile(std::string destination, mode_t mode);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  /// False, with errno set, if it could not be made.
  explicit operator bool() const { return static_cast<bool>(file_); }
  [[nodiscard]] int descriptor() const { return file_.get(); }

  /// Puts it in its place and returns it, still open; or nothing, with errno set.
  Descriptor publish();

 private:
  template <typename Create>
  bool take_name(Create create);

  std::string destination_;
  std::string name_;  // empty if it has none
  Descriptor file_;
};

}  // namespace harness
