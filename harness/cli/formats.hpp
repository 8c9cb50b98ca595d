#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/syntax.hpp"

namespace harness::cli {

/// The names of a command's formats. The first is the default.
using Formats = std::vector<std::string>;

inline Formats table_formats() { return {"text", "md", "csv"}; }

inline Formats all_formats() {
  return {"text", "md", "csv", "html", "callgrind", "folded", "lcov", "trace"};
}

bool has_format(const Formats& formats, const std::string& format);

/// --format.
Option format_option(const Formats& formats, std::string& format);

/// That which was `asked` for, or else that which the name of the file suggests. Warns if the name
/// promises another.
std::string choose_format(const Formats& formats, const std::string& asked,
                          const std::optional<std::string>& path);

}  // namespace harness::cli
