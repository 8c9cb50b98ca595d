#pragma once

#include <map>
#include <string>
#include <vector>

#include "backends/runner/backend.hpp"
#include "harness/base/workspace.hpp"

namespace harness::measure {

/// Rewritten copies of some of the files that a Linux program loads, in a temporary folder.
class Copies {
 public:
  Copies(const Job& job, const Backend& backend, Workspace& workspace);

  /// The program and its libraries.
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

  /// Throws Error if the loader could not find a copy of that file.
  void check_usable(const std::string& path);

  /// Writes the copy of one of the files, and returns its path.
  std::string add(const std::string& path, std::string_view image);

  /// Has the loader take the copies of libraries. That of the program is the caller's to start.
  void redirect(Environment& environment) const;

  /// By the path of each copy.
  [[nodiscard]] const std::map<std::string, std::string>& originals() const { return originals_; }

 private:
  const std::string& folder();
  void note_search_path(const std::string& path);

  Workspace& workspace_;
  std::vector<std::string> files_;
  std::string folder_;
  std::map<std::string, std::string> originals_;
  std::vector<std::string> search_path_;
  std::vector<std::string> preloaded_;
};

}  // namespace harness::measure
