// The JSON of Chrome's "Trace Event Format", which Perfetto opens too.

#include <fmt/core.h>

#include "harness/base/text.hpp"
#include "harness/model/profile.hpp"
#include "harness/model/result_json.hpp"
#include "harness/report/profile/exports.hpp"

namespace harness {

std::string render_trace(const std::vector<const Run*>& runs) {
  std::vector<std::string> events;
  const auto name = [&](const char* kind, size_t process, size_t thread, const std::string& text) {
    events.push_back(
        fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", kind,
                    process, thread, json_string(text)));
  };
  for (size_t process = 1; process <= runs.size(); ++process) {
    const Run& run = *runs[process - 1];
    const Profile::Timeline& timeline = run.profile->timeline;
    const std::string& metric = run.profile->metrics.front().name;
    name("process", process, 0,
         run.label + (metric == "ns" ? "" : " (each ns is one of " + metric + ")"));
    size_t thread = 0;
    for (const Profile::Track& track : timeline.tracks) {
      // Regions need not nest with calls, so they have a track of their own.
      name("thread", process, thread += 2, track.name);
      name("thread", process, thread + 1, track.name + ", regions");
      for (const Profile::Span& span : track.spans) {
        const uint64_t length = span.end - span.start;
        events.push_back(fmt::format(
            R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03}}})",
            json_string(span.is_region ? timeline.regions[span.subject]
                                       : run.functions[span.subject].name),
            span.is_region ? "region" : "function", process, thread + (span.is_region ? 1 : 0),
            span.start / 1000, span.start % 1000, length / 1000, length % 1000));
      }
    }
  }
  return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + join(events, ",\n") + "\n]}\n";
}

}  // namespace harness
