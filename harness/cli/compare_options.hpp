#pragma once

#include <optional>

#include "harness/cli/output.hpp"
#include "harness/measure/compare/request.hpp"

namespace harness::cli {

struct CompareOptions : measure::CompareRequest {
  bool progress = true;
  OutputOptions output{.parts = all_result_parts()};  ///< a saved result may hold a profile
};

/// Nothing if help was asked for. Throws Error for bad usage.
std::optional<CompareOptions> parse_compare_options(const Arguments& arguments);

}  // namespace harness::cli
