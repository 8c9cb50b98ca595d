#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace harness {

/// The runs in a saved result, in a log with the wire format, in Google Benchmark's JSON, or in the
/// output of `perf stat -x` or `-j`. The path "-" is standard input. Throws Error for anything
/// else, and for no runs at all.
Result read_result_file(const std::string& path);

/// The same for the bytes of the file `path`.
Result read_result(std::string_view bytes, const std::string& path);

}  // namespace harness
