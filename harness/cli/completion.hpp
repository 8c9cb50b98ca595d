#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"

namespace harness::cli {

/// `harness __complete WORD...`, which the scripts in packaging/ ask. The words follow "harness" up
/// to the cursor, without quotes; the last is the one being typed. The answer's first line is one
/// of
///
///     words N      the other lines each have a word, a tab and a description
///     files N
///     folders N
///     programs N   commands on PATH, and files
///     command N    the words from the Nth, counted from 0, are another program's command line
///
/// In the first four, N characters at the start of the last word, such as "--format=", stay.
std::string complete(const std::vector<Command>& commands, Arguments words);

}  // namespace harness::cli
