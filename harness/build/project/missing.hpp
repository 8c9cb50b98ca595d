#pragma once

#include <string>
#include <string_view>

#include "harness/base/error.hpp"
#include "harness/build/project/source_tree.hpp"

/// The reading of a failed build's output.
namespace harness::build {

/// The one line for a step that failed. It names a missing dependency and its remedy, if the output
/// shows one, and otherwise the first error. `step` is "configure" or "build".
Error explain_failure(std::string_view output, const std::string& step, const Target& target,
                      const SourceTree& tree);

/// The part of the output that is worth showing.
std::string failure_messages(std::string_view output);

}  // namespace harness::build
