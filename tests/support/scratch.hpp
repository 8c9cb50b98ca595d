#pragma once

#include <string>
#include <string_view>

namespace harness::test {

/// A path below the checkout or the build folder.
std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

/// A temporary folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Creates the file and its folders, and returns its path.
  std::string write(const std::string& name, std::string_view contents) const;
  std::string write_executable(const std::string& name, std::string_view contents) const;

 private:
  std::string folder_;
};

}  // namespace harness::test
