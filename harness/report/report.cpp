#include "harness/report/report.hpp"

namespace harness {

const Comparison& comparison_of(const Report& report) {
  if (!report.comparison) report.comparison = arrange(*report.result, {});
  return *report.comparison;
}

Report counters_report(const Result& result) {
  Report report{.result = &result, .warnings = warnings_of(result)};
  for (const Run& run : result.runs) report.counters.push_back(view_of(run));
  return report;
}

std::vector<std::string> warnings_of(const Result& result) {
  std::vector<std::string> warnings;
  for (const Run& run : result.runs)
    warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
  return warnings;
}

}  // namespace harness
