#include <algorithm>
#include <map>
#include <optional>

#include "harness/base/text.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/gbench/gbench_json.hpp"
#include "harness/result/gbench/keys.hpp"
#include "harness/result/json/writer.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/regions.hpp"
#include "harness/result/run_header.hpp"

namespace harness::gbench {
namespace {

/// A region, or the total of a run that has none.
struct Subject {
  std::string name;
  const Region* region = nullptr;
  std::vector<Counter> counters;
};

const Counter* available(const std::vector<Counter>& counters, std::string_view name) {
  const Counter* const counter = find_counter(counters, name);
  return counter != nullptr && counter->value ? counter : nullptr;
}

/// The count that dashboards get to chart: the instructions, or else the first.
const Counter* charted_count(const std::vector<Counter>& counters) {
  const Counter* first = nullptr;
  for (const Counter& counter : counters) {
    if (!counter.value || !counter.unit.empty()) continue;
    if (is_event(counter.name, kInstructions)) return &counter;
    if (first == nullptr) first = &counter;
  }
  return first;
}

Subject total_of(const std::string& name, const Run& run) {
  Subject total{name, nullptr, run.counters};
  if (!run.function.empty()) return total;  // the times are not the function's
  for (Counter time : run.times) {
    if (is(time, known::kElapsed)) time.name = kTime;
    total.counters.push_back(std::move(time));
  }
  const Counter* const user = available(run.times, known::kUserTime.name);
  const Counter* const system = available(run.times, known::kSystemTime.name);
  if (user != nullptr && system != nullptr) {
    total.counters.push_back({.name = kCpuTime,
                              .value = *user->value + *system->value,
                              .source = user->source,
                              .unit = kNanoseconds});
  }
  return total;
}

class ReportWriter {
 public:
  void add_run(const std::string& name, const Run& run, bool is_alone) {
    ++number_;
    natives_.clear();
    const size_t before = rows_.size();
    if (run.regions.empty()) add_rows(total_of(name, run), run);
    for (const Region& region : run.regions)
      add_rows({is_alone ? region.name : name + "/" + region.name, &region, region.counters}, run);
    RunHeader header(run, rows_.size() - before);
    header.set("label", run.label);
    for (const auto& [event, native] : natives_) header.set("native." + event, native);
    context_.emplace_back(kRun + ("." + std::to_string(number_)), header.text());
  }

  std::string text() && {
    JsonWriter writer;
    Json report;
    report["context"] = std::move(context_);
    report["benchmarks"] = writer.list(rows_.size(), [&](size_t index) { return rows_[index]; });
    return writer.text_of(report);
  }

 private:
  /// The context has the source with which a counter first comes, and a row has any other.
  void add_counter(const Counter& counter, const std::string& key, double iterations, Json& row) {
    const bool is_time = key == kRealTime || key == kCpuTime;
    const auto [usual, is_new] =
        sources_.try_emplace(key, is_time ? Source::Measured : counter.source);
    if (is_new && !is_time) {
      std::vector<std::string> remarks = {counter.reason, counter.remedy};
      std::erase(remarks, "");
      context_.emplace_back(kSourcePrefix + key, std::string(to_string(counter.source)) +
                                                     (remarks.empty() ? "" : ": ") +
                                                     join(remarks, "; "));
    }
    if (counter.source != usual->second || !counter.value) row[key_of(key, counter.source)] = 1;
    if (!counter.value) return;
    row[key] = *counter.value / iterations;
    if (counter.bound != Bound::None) row[key_of(key, counter.bound)] = 1;
    if (counter.deviation) row[deviation_key(key)] = *counter.deviation / iterations;
    natives_.try_emplace(counter.name, counter.native_event);
  }

  /// Dashboards chart only times. So a count gets a row of its own, whose name says what it is.
  void add_rows(const Subject& subject, const Run& run) {
    const Region* const region = subject.region;
    const uint64_t count = region == nullptr    ? 1
                           : has_items(*region) ? region->items
                                                : std::max<uint64_t>(region->outermost, 1);
    const auto iterations = static_cast<double>(count);
    Json row = {{"name", ""},
                {"run_name", ""},
                {"run_type", "iteration"},
                {"repetitions", 1},
                {"repetition_index", 0},
                {"threads", region != nullptr ? std::max<uint64_t>(region->threads, 1) : 1},
                {"iterations", count},
                {kRealTime, nullptr},
                {kCpuTime, nullptr},
                {"time_unit", "ns"},
                {kRun, number_}};
    if (region != nullptr)
      row.update({{kRegion, region->name}, {kCalls, region->calls}, {kItems, has_items(*region)}});
    for (const Counter& counter : subject.counters) {
      if (!is_peak(counter) && counter.name != kTime && counter.name != kCpuTime)
        add_counter(counter, counter.name, iterations, row);
    }
    const auto finish = [&](Json copy, const std::string& name, std::vector<std::string> remarks) {
      copy["name"] = copy["run_name"] = name;
      if (!run.complete || run.exit_status.value_or(0) != 0)
        remarks.emplace_back("the run failed or is incomplete");
      if (!remarks.empty()) copy["label"] = join(remarks, "; ");
      rows_.push_back(std::move(copy));
    };
    if (const Counter* const time = available(subject.counters, kTime)) {
      Json timed = row;
      add_counter(*time, kRealTime, iterations, timed);
      std::vector<std::string> remarks;
      if (const Counter* const cpu = available(subject.counters, kCpuTime)) {
        add_counter(*cpu, kCpuTime, iterations, timed);
      } else {
        timed[kCpuTime] = *time->value / iterations;
        timed[key_of(kCpuTime, Source::Unavailable)] = 1;
        remarks.emplace_back("cpu_time repeats real_time");
      }
      finish(std::move(timed), subject.name, remarks);
    }
    if (const Counter* const charted = charted_count(subject.counters)) {
      row[kRealTime] = row[kCpuTime] = *charted->value / iterations;
      row[kCharted] = charted->name;
      const bool is_modelled =
          charted->source == Source::Modelled && !charted->name.starts_with("modelled-");
      const std::string what = (is_modelled ? "modelled-" : "") + charted->name;
      finish(std::move(row), subject.name + " [" + what + "]",
             {"real_time and cpu_time hold " + what + ", not nanoseconds"});
    }
  }

  // Bencher requires the list of caches.
  Json::object_t context_ = {
      {"executable", "harness"}, {"caches", Json::array()}, {"json_schema_version", 1}};
  std::vector<Json> rows_;
  std::map<std::string, Source> sources_;
  size_t number_ = 0;                           // of the run that is being written, from 1
  std::map<std::string, std::string> natives_;  // of its counters
};

}  // namespace
}  // namespace harness::gbench

namespace harness {

std::string export_gbench(const std::vector<std::pair<std::string, const Run*>>& runs) {
  gbench::ReportWriter writer;
  for (const auto& [name, run] : runs) writer.add_run(name, *run, runs.size() == 1);
  return std::move(writer).text();
}

}  // namespace harness
