#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/size/diff_limits.hpp"
#include "harness/analysis/size/footprint.hpp"
#include "harness/analysis/size/why.hpp"
#include "harness/result/result.hpp"

/// All that `harness size` does between its options and its report.
namespace harness {

struct SizeRequest {
  /// One, or the old and the new: ELF files, archives, maps, lists of functions or saved results.
  /// There are none if a map is given alone.
  std::vector<std::string> files;
  std::vector<std::string> maps;  ///< --map, once for each ELF file
  std::vector<std::string> why;
  std::string why_extract;
  std::string by;  ///< "section", "function", "variable", "file", "library"; empty for the default
  std::vector<std::string> functions;
  std::vector<SizeRegion> regions;
  bool group_templates = false;
  bool keep_clones = false;
  std::vector<Limit> limits;
  std::string label;      ///< of the last run; if empty, its file
  bool is_whole = false;  ///< whether the result needs every detail, as when it is saved
};

struct SizeAnalysis {
  Result result;                       ///< a run for each file
  std::optional<SizeDiff> diff;        ///< of two files
  std::optional<Footprint> footprint;  ///< for --function
  std::optional<std::vector<WhyAnswer>> why;
};

/// Throws Error if a file cannot be read, or lacks what the request needs.
SizeAnalysis analyse_sizes(const SizeRequest& request);

/// What apply_limits needs to judge the limits of the request. It refers to `analysis`.
DiffTrial trial_of(const SizeAnalysis& analysis, const SizeRequest& request);

}  // namespace harness
