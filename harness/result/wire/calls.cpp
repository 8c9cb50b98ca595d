#include "harness/result/wire/calls.hpp"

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
  if (report.is_announcement) return;
  if (report.is_whole || !earlier->is_whole) {
    *earlier = std::move(report);
  } else {
    earlier->is_outdated = true;
  }
}

void describe_ending(const CallRun& reports, Run& run) {
  for (const CallReport& report : reports) {
    if (report.is_announcement) mark_incomplete(run, kNoReport);
    if (report.is_outdated) {
      mark_incomplete(run, "the last report is damaged or cut short, so an earlier one is shown");
    } else if (report.end && report.end->number("more")) {
      mark_incomplete(run, "the program made no report at its exit, so an earlier one is shown");
    }
  }
  const auto first = std::ranges::find_if(
      reports, [](const CallReport& report) { return !report.begin.number("forked"); });
  if (run.exit_status || reports.empty()) return;
  if (first == reports.end()) return mark_incomplete(run, kNoReport);
  if (first->end) run.exit_status = first->end->status("exit");
}

}  // namespace harness
