#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"

namespace harness::cli {

/// `harness COMMAND --help`.
std::string render_help(const Command& command);

/// `harness --help`.
std::string render_overview(const std::vector<Command>& commands);

/// `harness __syntax`, from which packaging/generate makes the manual page and the reference: a
/// line for each thing that the help says, with its kind and its fields between tabs.
std::string render_syntax_table(const std::vector<Command>& commands);

}  // namespace harness::cli
