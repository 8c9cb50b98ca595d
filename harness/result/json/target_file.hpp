#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/result/target.hpp"

/// The user's own targets (docs/reference/extending.md).
namespace harness {

/// Adds the targets in the plain text of the file `path`. Throws Error for a mistake in it.
void add_targets(std::string_view text, const std::string& path, std::vector<Target>& targets);

/// The built-in targets, then those of the user's files. Throws Error for a mistake in one.
std::vector<const Target*> known_targets();

/// Throws Error, with the known names, if there is no such target.
const Target& target_named(std::string_view name);

/// How programs are built for one of the emulated boards.
struct BoardFlags {
  std::vector<std::string> compile;
  std::vector<std::string> link;
};

/// The row `board` of boards.json in `folder`. Throws Error if that cannot be read.
BoardFlags read_board_flags(const std::string& folder, const std::string& board);

}  // namespace harness
