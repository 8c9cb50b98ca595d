#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/compare/limit.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/report_output.hpp"
#include "harness/result/size_detail.hpp"

namespace harness::cli {

/// The rows of a table, unless --top is given.
inline constexpr size_t kUsualRows = 30;

struct SizeOptions {
  Arguments files;                ///< one, or OLD and NEW; none if a map is given alone
  std::vector<std::string> maps;  ///< --map, once for each file
  std::vector<std::string> why;   ///< --why
  std::string why_extract;        ///< --why-extract
  std::string by;  ///< "section", "function", "variable", "file", "library"; empty for the default
  std::vector<std::string> functions;  ///< --function
  std::vector<SizeRegion> regions;     ///< --region
  bool group_templates = false;        ///< --group-templates
  bool keep_clones = false;            ///< --keep-clones, of two files
  std::vector<Limit> limits;           ///< --limit
  ReportOptions report;
};

/// Nothing if the help was asked for, and printed. Throws Error for bad usage.
std::optional<SizeOptions> parse_size_options(const Arguments& arguments);

}  // namespace harness::cli
