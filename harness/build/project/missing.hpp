#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/base/error.hpp"
#include "harness/build/project/source_tree.hpp"

/// The reading of a failed build's output.
namespace harness::build {

/// The dependency whose lack the output shows, with the remedy; or what a script has refused to do.
std::optional<Error> find_missing(std::string_view output, const Target& target,
                                  const SourceTree& tree);

/// Why a project that has configured may lack its benchmarks, by the text of its CMakeCache.txt: an
/// option for them is off, or a package for them was looked for in vain.
std::optional<Error> why_no_benchmarks(std::string_view cache, const Target& target);

/// The first error in the output, as one line.
std::string first_error_line(std::string_view output);

/// The part of the output that is worth showing.
std::string failure_messages(std::string_view output);

}  // namespace harness::build
