#include "harness/analysis/profile/collected_profiles.hpp"

#include <algorithm>

#include "harness/analysis/profile/probed_profile.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {

Result profiles_of(const CollectedLog& log, const ProbeTable& table, const std::string& image) {
  Result result;
  const bool are_paired = log.runs.size() == log.calls.size();
  for (size_t index = 0; index < log.calls.size(); ++index) {
    if (!is_from(log.calls[index], table.identity)) continue;
    Run& run = result.runs.emplace_back(are_paired ? log.runs[index] : Run{});
    run.label = log.label;
    if (index + 1 == log.calls.size() && !log.shortfall.empty())
      mark_incomplete(run, log.shortfall);
    add_profile(run, log.calls[index], table, image);
  }
  if (log.calls.empty())
    throw Error("the log has no report of calls",
                "run the instrumented image, or drop --elf for its regions");
  if (result.runs.empty()) {
    throw Error("the report is not from " + quote(image) + ", but from another instrumented image",
                "name the very file that ran");
  }
  if (std::ranges::none_of(result.runs, [](const Run& run) { return run.profile != nullptr; })) {
    const Counter& calls = result.runs.back().counters.front();
    throw Error("there is no profile: " + calls.reason, calls.remedy);
  }
  if (const size_t others = log.calls.size() - result.runs.size(); others != 0) {
    warn(result.runs.back(),
         "the log also has " + plural(others, "run") + " of another instrumented image");
  }
  if (!are_paired && !log.runs.empty())
    warn(result.runs.back(), "the log also has regions, which collect shows without --elf");
  return result;
}

}  // namespace harness
