#pragma once

#include <string_view>

#include "harness/report/figures.hpp"
#include "harness/report/table.hpp"

namespace harness {

/// Whether the descriptor is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

/// Colours on a terminal only, and not if NO_COLOR is set.
Painter painter_for(int descriptor);

Charset locale_charset();

/// COLUMNS, or else the width of the descriptor's terminal, or else one that suits a log or a file.
size_t page_width(int descriptor);

/// Writes to standard output. Throws Error if that fails.
void print(std::string_view text);

/// Writes to standard error, where a failure cannot be reported.
void print_to_stderr(std::string_view text);

/// One line on standard error.
void print_warning(std::string_view text);

}  // namespace harness
