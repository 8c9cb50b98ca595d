#pragma once

#include <functional>
#include <string>

#include "harness/base/file.hpp"
#include "harness/git/revision.hpp"

namespace harness::git {

/// A folder of our own that holds the files of one revision at a time. It is the same folder for
/// every revision and every command, so that no path differs between two builds, and a file keeps
/// its time of change for as long as it stays the same.
class Checkout {
 public:
  /// Waits while another harness uses the folder, and first calls `on_wait`. The repository must
  /// outlast this.
  Checkout(const Repository& repository, Workspace& workspace,
           const std::function<void()>& on_wait);

  /// The real path that stands for the top of the working tree.
  [[nodiscard]] const std::string& top() const { return top_; }

  /// Returns the submodules that stay empty, because they are not set up in the working tree
  /// either. Throws Error if the files cannot be had.
  Words switch_to(const Revision& revision) const;

 private:
  /// `prefix` is empty, or the path of a submodule and a slash.
  void read_commit(const std::string& git_folder, const std::string& hash,
                   const std::string& prefix, Words& absent) const;
  void copy_working_tree(Words& absent) const;

  const Repository& repository_;
  const Workspace& workspace_;
  std::string home_;  // of the files, their indexes and the lock
  std::string top_;
  Descriptor lock_;
};

}  // namespace harness::git
