#include "harness/model/wire_calls.hpp"

#include <algorithm>

namespace harness {

void add_call_report(CallReport report, std::vector<CallRun>& runs) {
  const WireRecord& begin = report.begin;
  const auto is_its_run = [&](const CallRun& run) {
    const WireRecord& first = run.front().begin;
    if (first.text("probed") != begin.text("probed")) return false;
    return begin.number("report")
               ? &run == &runs.back() && first.number("report") < begin.number("report")
               : first.text("run") == begin.text("run");
  };
  const auto run = std::find_if(runs.rbegin(), runs.rend(), is_its_run);
  if (run == runs.rend()) return runs.emplace_back().push_back(std::move(report));
  const auto earlier = std::ranges::find_if(
      *run, [&](const CallReport& other) { return other.begin.stream == begin.stream; });
  if (earlier == run->end()) return run->push_back(std::move(report));
  if (report.is_whole || !earlier->is_whole) *earlier = std::move(report);
}

}  // namespace harness
