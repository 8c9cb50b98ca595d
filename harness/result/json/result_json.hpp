#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace harness {

inline constexpr int kResultVersion = 1;

/// The result file, as docs/reference/formats.md describes it.
std::string to_json(const Result& result);

/// `text` as a JSON string, quotes included. Invalid UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

/// The text that a JSON string spells, or nothing if it is malformed.
std::optional<std::string> parse_json_string(std::string_view quoted);

/// The inverse of to_json(), for the plain text of the file `path`. Unknown keys are skipped.
/// Throws Error, naming the place, for a value of the wrong type, and for a newer version.
Result result_from_json(std::string_view text, const std::string& path);

}  // namespace harness
