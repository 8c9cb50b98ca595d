#pragma once

#include <string>
#include <string_view>

#include "harness/binary/libraries.hpp"

namespace harness {

inline constexpr std::string_view kGoogleBenchmark = "Google Benchmark";

/// The name of a benchmark library that chooses its amount of work by the clock, if the program or
/// one of its libraries has one, and otherwise empty. The files may be stripped.
std::string_view framework_of(const std::string& program, const LibrarySearch& search);

}  // namespace harness
