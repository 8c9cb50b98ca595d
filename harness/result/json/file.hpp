#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

/// For the model's own files only: the header is slow to compile.
namespace harness {

using Json = nlohmann::ordered_json;

/// Parses the plain text of the file `path`, which may have comments. Throws Error, with the line
/// and `remedy`, if it is malformed, nested too deeply or has a key twice. Where it
/// `allows_twins`, a search for such a key finds the first.
Json parse_json(std::string_view text, const std::string& path, const std::string& remedy,
                bool allows_twins = false);

/// The same, but most lists and objects in a long list stay in the text, since a tree takes ten
/// times its room. A binary value stands in for each.
Json parse_outline(std::string_view text, const std::string& path, const std::string& remedy);

/// What such a value stands for.
Json parse_deferred(const Json& element, std::string_view text, const std::string& path,
                    const std::string& remedy);

/// Throws Error if the document says that it is not of `format`, or is newer than `version`.
void check_format(const Json& document, std::string_view format, int version,
                  const std::string& path);

}  // namespace harness
