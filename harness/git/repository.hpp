#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/workspace.hpp"

/// A git repository, which is only ever read, and through the program git.
namespace harness::git {

struct Commit {
  std::string hash;
  std::string short_hash;
  std::string parent;  ///< the first; empty if the clone has none
  std::string date;    ///< when it was committed, in ISO 8601 and UTC
  std::string subject;
};

/// The real path of the top of the working tree that holds `path`, which need not exist; empty if
/// there is none. It does not run git.
std::string top_of(const std::string& path);

/// A hook's variables would lead git, and any build that runs git, to the hook's repository and
/// index whatever folder it is in. This removes them from our environment, so call it before any
/// thread starts.
void leave_hook();

class Repository {
 public:
  /// `top` is from top_of().
  Repository(std::string top, const Workspace& workspace)
      : top_(std::move(top)), workspace_(&workspace) {}

  [[nodiscard]] const std::string& top() const { return top_; }

  /// What git prints when it is run in the top folder. Throws Error if it fails.
  [[nodiscard]] std::string run(const Words& arguments, const Environment& variables = {}) const;

  /// The line that git prints, or nothing if its exit status is 1, which means "no". Throws Error
  /// for any other failure.
  [[nodiscard]] std::optional<std::string> ask(const Words& arguments) const;

  /// The commits that these arguments of rev-list choose.
  [[nodiscard]] std::vector<Commit> list(const Words& arguments) const;

  /// The commit that a user's name stands for, if there is one.
  [[nodiscard]] std::optional<Commit> find(const std::string& name) const;

  /// Whether a tracked file differs from HEAD's.
  [[nodiscard]] bool has_changes() const;

 private:
  [[nodiscard]] int status_of(const Words& arguments, const Environment& variables, int worst,
                              std::string& output) const;

  std::string top_;
  const Workspace* workspace_;
};

}  // namespace harness::git
