#pragma once

#include <string>
#include <string_view>

#include "harness/base/file.hpp"

namespace harness {

/// A file that is replaced whole or not at all. Constructing it checks that it can be written and
/// leaves nothing on disk, so a bad path is found before a long measurement. A pipe, a device or
/// a name such as /dev/stdout is written in place.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path);
  void replace(std::string_view contents) const;

 private:
  std::string path_;
  std::string destination_;  // `path_` with links resolved
  Descriptor stream_;
};

/// A file that is written piece by piece. What it held stays until the first write.
class ReportFile {
 public:
  ReportFile(std::string path, bool append);
  void write(std::string_view text);

 private:
  std::string path_;
  bool append_;
  Descriptor file_;
};

}  // namespace harness
