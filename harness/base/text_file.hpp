#pragma once

#include <string>

namespace harness {

/// Text as an editor or a spreadsheet saved it, made plain: UTF-8 with no byte-order mark and with
/// LF line ends. ICU recognises UTF-16 and UTF-32. Any other line is UTF-8 or Windows-1252.
std::string plain_text(std::string bytes);

/// plain_text() of a file. Throws Error, with `remedy`, if it cannot be read, and as soon as it is
/// seen to be beyond the limits in docs/input.md.
std::string read_text_file(const std::string& path, const std::string& remedy);

/// The same for a file that is open already; `path` is its name in messages.
std::string read_text(int descriptor, const std::string& path, const std::string& remedy);

}  // namespace harness
