#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/git/repository.hpp"

namespace harness::git {

/// The name of the working tree with its uncommitted changes.
inline constexpr std::string_view kWorkingTree = "WORKTREE";

struct Revision {
  std::string name;  ///< as it was typed, or else a short hash; no two are the same
  Commit commit;     ///< for the working tree, HEAD
  bool is_working_tree = false;
};

/// Whether the word is "A..B", and not "A...B" or one name.
bool is_range(std::string_view word);

/// The revisions that the words stand for, in order. "A..B" is the merge base of A and B, and then
/// each later first parent of B, up to B. "A...B" is their merge base and B, as for git diff.
/// Throws Error, with what to fetch, if the clone lacks any.
std::vector<Revision> resolve(const Repository& repository, const Words& words);

}  // namespace harness::git
