#pragma once

#include <map>
#include <set>
#include <string>

#include "harness/build/project/source_tree.hpp"

namespace harness::build {

/// Brings a kept copy of a tree up to date. Files are told apart by content, so one that is
/// replaced by an older file counts as changed, and one that is only touched does not.
class TreeCopy {
 public:
  /// Compares the tree with the copy `folder`, and changes nothing.
  TreeCopy(const SourceTree& tree, std::string folder);

  /// The paths, as in SourceTree::files, that are new, have changed or have gone.
  [[nodiscard]] const Words& changes() const { return changes_; }

  /// The file names of the new headers among those.
  [[nodiscard]] std::set<std::string> new_headers() const;

  /// Changed files get the present time, so that the build tool sees them as newer than its own.
  void update();

  /// Starts from an empty folder. Files keep their times, except that compiled ones are made older
  /// than any source: what the user's own build has left in the tree is then built again.
  void replace();

 private:
  struct Record {
    std::string stamp;
    std::string content;
    bool operator==(const Record&) const = default;
  };

  void copy(const std::string& path, bool keeps_time) const;
  void save() const;

  const SourceTree& tree_;
  std::string folder_;
  std::map<std::string, Record> before_;
  std::map<std::string, Record> after_;
  Words changes_;
};

/// Whether TreeCopy::replace has made the file old, and nothing has written to it since.
bool is_left_over(const std::string& path);

}  // namespace harness::build
