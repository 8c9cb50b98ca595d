#pragma once

#include <optional>
#include <string>

#include "harness/base/checksum.hpp"

/// Files in cache_folder(), with a folder for each `kind`. A cache that is missing, damaged or
/// read-only is no error.
namespace harness {

std::optional<std::string> read_cached(const std::string& kind, const Checksum& key);

/// It also drops the entries of that kind that have been unused for longest.
void write_cached(const std::string& kind, const Checksum& key, const std::string& bytes);

}  // namespace harness
