#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/result/json/file.hpp"

namespace harness::gbench {

struct Document {
  Json json;
  bool is_cut_short = false;
};

/// Parses each report in the text. What the library writes need not be JSON: it has NaN and
/// Infinity, which become null, it has the benchmarks' own output between its rows, and it lacks
/// its end after a crash. Throws Error for any other fault.
std::vector<Document> parse_reports(std::string_view text, const std::string& path);

}  // namespace harness::gbench
