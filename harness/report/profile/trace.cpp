// The JSON of Chrome's "Trace Event Format", which Perfetto opens too.

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/report/profile/exports.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/profile.hpp"

namespace harness {
namespace {

/// One of a viewer's threads. It can show only spans that nest.
struct TraceLane {
  std::vector<const Profile::Span*> spans;
  std::vector<uint64_t> open_ends;

  bool take(const Profile::Span& span) {
    while (!open_ends.empty() && open_ends.back() <= span.start) open_ends.pop_back();
    if (!open_ends.empty() && open_ends.back() < span.end) return false;
    open_ends.push_back(span.end);
    spans.push_back(&span);
    return true;
  }
};

std::vector<TraceLane> trace_lanes(const Profile::Track& track, bool of_regions) {
  std::vector<TraceLane> lanes;
  for (const Profile::Span& span : track.spans) {
    if (span.is_region != of_regions) continue;
    if (std::ranges::none_of(lanes, [&](TraceLane& lane) { return lane.take(span); }))
      lanes.emplace_back().take(span);
  }
  return lanes;
}

std::string trace_microseconds(uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

class TraceWriter {
 public:
  void add(const Run& run) {
    ++process_;
    const Profile::Metric& metric = run.profile->metrics.front();
    name("process",
         fmt::format("{} ({}{})", run.label, to_string(metric.source),
                     metric.name == kNanoseconds ? "" : "; each ns is one of " + metric.name));
    for (const Profile::Track& track : run.profile->timeline.tracks) {
      add_lanes(run, trace_lanes(track, false), track.name);
      add_lanes(run, trace_lanes(track, true), track.name + ", regions");
      if (track.lost == 0 || track.spans.empty()) continue;
      event('i', fmt::format("{} is full: {} lost", track.name, plural(track.lost, "later span")),
            fmt::format(R"("s":"t","ts":{},"args":{{"lost":{}}})",
                        trace_microseconds(track.spans.back().start), track.lost));
    }
  }

  [[nodiscard]] std::string text() const {
    return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + join(events_, ",\n") + "\n]}\n";
  }

 private:
  void event(char phase, std::string_view title, const std::string& rest) {
    events_.push_back(fmt::format(R"({{"ph":"{}","name":{},"pid":{},"tid":{},{}}})", phase,
                                  json_string(title), process_, thread_, rest));
  }

  void name(const std::string& kind, const std::string& title) {
    event('M', kind + "_name", fmt::format(R"("args":{{"name":{}}})", json_string(title)));
  }

  void add_lanes(const Run& run, const std::vector<TraceLane>& lanes, const std::string& title) {
    for (const TraceLane& lane : lanes) {
      ++thread_;
      name("thread", title);
      for (const Profile::Span* span : lane.spans) add_span(run, *span);
    }
  }

  void add_span(const Run& run, const Profile::Span& span) {
    const Profile& profile = *run.profile;
    const bool is_too_short = !span.is_region && profile.bodies[span.subject].is_too_short;
    event(
        'X',
        span.is_region ? profile.timeline.regions[span.subject] : run.functions[span.subject].name,
        fmt::format(R"("cat":"{}","ts":{},"dur":{}{})", span.is_region ? "region" : "function",
                    trace_microseconds(span.start), trace_microseconds(span.end - span.start),
                    is_too_short ? R"(,"args":{"self":"too short"})" : ""));
  }

  std::vector<std::string> events_;
  size_t process_ = 0;
  size_t thread_ = 0;  // viewers want these to differ between processes too
};

}  // namespace

std::string render_trace(const Report& report, const RenderOptions& /*options*/) {
  std::vector<const Run*> runs = profiled_runs(report);
  std::erase_if(runs, [](const Run* run) { return run->profile->timeline.tracks.empty(); });
  if (runs.empty()) {
    throw Error("the profile has no timeline",
                "instrument the program with --timeline N, and a clock that runs");
  }
  TraceWriter writer;
  for (const Run* run : runs) writer.add(*run);
  return writer.text();
}

}  // namespace harness
