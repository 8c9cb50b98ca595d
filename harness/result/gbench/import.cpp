#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/gbench/columns.hpp"
#include "harness/result/gbench/gbench_json.hpp"
#include "harness/result/gbench/keys.hpp"
#include "harness/result/gbench/repair.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/run_header.hpp"

namespace harness::gbench {
namespace {

constexpr size_t kNamesShown = 5;

/// The rows of one benchmark.
struct Benchmark {
  std::string name;
  Rows repetitions;
  const Json* mean = nullptr;
  const Json* deviation = nullptr;
  std::optional<std::string> error;
  bool is_skipped = false;
};

/// Reads the rows of one run.
class BenchmarkReader {
 public:
  BenchmarkReader(const Json& context, const Rows& rows, const std::string& path)
      : rows_(rows), path_(path), columns_(context, rows, path) {}

  /// A report that the library wrote.
  Run read() && {
    run_.backend = kGbenchBackend;
    run_.engine = {{fact::kFramework, "Google Benchmark"}};
    const std::vector<Benchmark> benchmarks = benchmarks_of();
    columns_.check_size(benchmarks.size());
    if (!columns_.unknown().empty()) {
      warn(run_, "counters of unknown source and meaning are left out: " +
                     some_of(transformed(columns_.unknown(), quote), kNamesShown) +
                     "; for a cost per iteration, give the program "
                     "--benchmark_context=harness.NAME=measured");
    }
    std::vector<std::string> failed;
    std::vector<std::string> skipped;
    for (const Benchmark& each : benchmarks) {
      if (each.error) failed.push_back(quote(each.name) + " (" + printable(*each.error) + ")");
      if (each.is_skipped && !each.error) {
        skipped.push_back(quote(each.name));
      } else {
        run_.regions.push_back(region_of(each));
      }
    }
    if (!failed.empty())
      mark_incomplete(run_, "benchmarks reported errors: " + some_of(failed, kNamesShown));
    if (!skipped.empty()) warn(run_, "benchmarks were skipped: " + some_of(skipped, kNamesShown));
    if (benchmarks.empty()) mark_incomplete(run_, "its file has no benchmarks");
    run_.repeats = fewest_aggregated_.value_or(most_repetitions_);
    return std::move(run_);
  }

  /// One of the runs that export_gbench wrote.
  Run read(const RunHeader& header) && {
    columns_.check_size(rows_.size());
    const std::string* last = nullptr;
    for (const Json* row : rows_) {
      // The row of a count repeats the counters of the row of the time, if there is one before it.
      const Json& name = member(*row, kRegion);
      const std::string* const region = name.get_ptr<const std::string*>();
      if (row != rows_.front() && (region == nullptr || (last != nullptr && *last == *region)))
        continue;
      last = region;
      add_exported(*row, header);
    }
    header.apply(rows_.size(), run_);
    run_.label = header.get("label");
    return std::move(run_);
  }

 private:
  /// The library lets two benchmarks have one name, and tells them apart by their indexes.
  std::vector<Benchmark> benchmarks_of() const {
    std::vector<Benchmark> benchmarks;
    std::map<std::tuple<std::string, uint64_t, uint64_t>, size_t> places;
    std::map<std::string, int> copies;
    for (const Json* row : rows_) {
      const std::string aggregate = text_at(*row, "aggregate_name");
      if (!is_among(aggregate, {"", "mean", "stddev"})) continue;
      std::string name = text_at(*row, row->contains("run_name") ? "run_name" : "name");
      if (name.empty()) refuse(path_, "has a benchmark with no name");
      const auto [place, is_new] = places.try_emplace(
          {name, count_at(*row, "family_index"), count_at(*row, "per_family_instance_index")},
          benchmarks.size());
      if (is_new) {
        if (const int copy = ++copies[name]; copy > 1) name += "#" + std::to_string(copy);
        benchmarks.push_back({name});
      }
      Benchmark& benchmark = benchmarks[place->second];
      if (member(*row, "error_occurred") == true) benchmark.error = text_at(*row, "error_message");
      if (member(*row, "skipped") == true) benchmark.is_skipped = true;
      if (aggregate.empty()) benchmark.repetitions.push_back(row);
      if (aggregate == "mean") benchmark.mean = row;
      if (aggregate == "stddev") benchmark.deviation = row;
    }
    return benchmarks;
  }

  Region region_of(const Benchmark& benchmark) {
    // An aggregate has the number of repetitions in the place of the iterations.
    const bool is_aggregated = benchmark.repetitions.empty();
    if (is_aggregated && benchmark.mean == nullptr)
      refuse(path_, "has no mean of " + quote(benchmark.name));
    const Rows rows = is_aggregated ? std::vector{benchmark.mean} : benchmark.repetitions;
    const uint64_t iterations = count_at(*rows.front(), "iterations");
    if (iterations == 0 && !benchmark.error)
      refuse(path_, "has no iterations of " + quote(benchmark.name));
    const uint64_t threads = std::max<uint64_t>(count_at(*rows.front(), "threads"), 1);
    Region region{.name = benchmark.name,
                  .calls = threads,
                  .outermost = threads,
                  .threads = threads,
                  .items = is_aggregated ? 1 : iterations,
                  .item_calls = threads};
    for (const Column& column : columns_.known()) {
      if (benchmark.error) {
        region.counters.push_back({.name = column.usual.name,
                                   .unit = column.usual.unit,
                                   .reason = "the benchmark failed: " + *benchmark.error});
        continue;
      }
      Counter& counter =
          region.counters.emplace_back(columns_.counter_of(column, rows, region.items));
      if (!is_aggregated || !counter.value || benchmark.deviation == nullptr) continue;
      counter.deviation = amount_at(*benchmark.deviation, column.key);
      if (counter.deviation)
        *counter.deviation *= columns_.scale_of(*benchmark.deviation, column, 1);
      fewest_aggregated_ = std::min(fewest_aggregated_.value_or(SIZE_MAX), size_t{iterations});
    }
    most_repetitions_ = std::max(most_repetitions_, rows.size());
    return region;
  }

  void add_exported(const Json& row, const RunHeader& header) {
    const uint64_t iterations = count_at(row, "iterations");
    if (iterations == 0) refuse(path_, "has no iterations of " + quote(text_at(row, "name")));
    std::vector<Counter> counters;
    for (const Column& column : columns_.known()) {
      const bool is_time = column.key == kRealTime || column.key == kCpuTime;
      const bool is_unavailable = row.contains(key_of(column.key, Source::Unavailable));
      if (is_time ? row.contains(kCharted) || is_unavailable
                  : !row.contains(column.key) && !is_unavailable) {
        continue;
      }
      Counter& counter = counters.emplace_back(columns_.counter_of(column, {&row}, iterations));
      counter.native_event = header.get("native." + counter.name);
      counter.deviation = amount_at(row, deviation_key(column.key));
      if (counter.deviation) *counter.deviation *= columns_.scale_of(row, column, iterations);
    }
    if (!row.contains(kRegion)) {
      for (Counter& counter : counters) {
        if (counter.name == kTime) counter.name = known::kElapsed.name;
        const bool is_time = is_among(counter.name, {"elapsed", "user", "system"});
        if (counter.name != kCpuTime) (is_time ? run_.times : run_.counters).push_back(counter);
      }
      return;
    }
    const bool has_items = member(row, kItems) == true;
    const uint64_t calls = count_at(row, kCalls);
    run_.regions.push_back({.name = text_at(row, kRegion),
                            .calls = calls,
                            .outermost = has_items ? calls : iterations,
                            .threads = count_at(row, "threads"),
                            .items = has_items ? iterations : 0,
                            .item_calls = has_items ? calls : 0,
                            .counters = std::move(counters)});
  }

  const Rows& rows_;
  const std::string& path_;
  Columns columns_;
  std::optional<size_t> fewest_aggregated_;
  size_t most_repetitions_ = 1;
  Run run_;
};

/// The report does not name the CPU, but its caches tell most models apart.
Facts machine_of(const Json& context) {
  std::vector<std::string> sizes;
  for (const Json& cache : member(context, "caches"))
    sizes.push_back(size_text(count_at(cache, "size")));
  if (sizes.empty()) return {};
  return {{fact::kCpu, "a CPU with caches of " + join(sizes, ", ")}};
}

std::vector<Run> runs_in(const Json& report, const std::string& path) {
  const Json& context = member(report, "context");
  const Json& rows = member(report, "benchmarks");
  if (!context.is_object() || !rows.is_array()) return {};
  if (amount_at(context, "json_schema_version") > 1) {
    throw Error(quote(path) + " has a later schema than version 1 of Google Benchmark's JSON",
                "use a newer harness");
  }
  std::map<uint64_t, Rows> by_run;  // the library's own rows are under 0
  for (const Json& row : rows) {
    if (!row.is_object()) refuse(path, "has a benchmark that is no object");
    by_run[count_at(row, kRun)].push_back(&row);
  }
  std::map<uint64_t, std::string> headers;
  for (const auto& [key, value] : context.items()) {
    if (!key.starts_with(kRun) || !value.is_string()) continue;
    if (const auto number = parse_number<uint64_t>(key.substr(key.find('.') + 1)))
      headers[*number] = value.get<std::string>();
  }
  std::vector<Run> runs;
  for (const auto& [number, header] : headers) {
    runs.push_back(BenchmarkReader(context, by_run[number], path).read(RunHeader(header)));
    by_run.erase(number);
  }
  if (by_run.size() > (by_run.contains(0) ? 1 : 0)) {
    throw Error(quote(path) + " has benchmarks of a run that its context lacks",
                "write it again with --format gbench");
  }
  if (runs.empty() || by_run.contains(0)) {
    Run& run = runs.emplace_back(BenchmarkReader(context, by_run[0], path).read());
    run.machine = machine_of(context);
    if (const std::string file = text_at(context, "executable"); !file.empty())
      run.build = {{"path", file}};
  }
  return runs;
}

}  // namespace
}  // namespace harness::gbench

namespace harness {

std::vector<Run> import_gbench(std::string_view text, const std::string& path) {
  if (!contains(text, "\"context\"") || !contains(text, "\"benchmarks\"")) return {};
  std::vector<Run> runs;
  for (const gbench::Document& report : gbench::parse_reports(text, path)) {
    for (Run& run : gbench::runs_in(report.json, path)) {
      if (report.is_cut_short)
        mark_incomplete(run, "its file is cut short, as when the program crashes");
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace harness
