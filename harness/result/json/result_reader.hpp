#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace harness {

/// The inverse of to_json(), for the plain text of the file `path`. Unknown keys are skipped.
/// Throws Error, naming the place, for a value of the wrong type, and for a newer version.
Result result_from_json(std::string_view text, const std::string& path);

}  // namespace harness
