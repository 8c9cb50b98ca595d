#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/gbench/gbench_json.hpp"
#include "harness/result/gbench/keys.hpp"
#include "harness/result/gbench/repair.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/run_header.hpp"

namespace harness::gbench {
namespace {

constexpr const char* kReportRemedy = "write it again with --benchmark_out=FILE";
constexpr size_t kMaxCounters = 1'000;
constexpr size_t kMaxFigures = 1'000'000;
constexpr size_t kNamesShown = 5;

/// Null if the key is not there.
const Json& member(const Json& object, const std::string& key) {
  static const Json absent;
  const auto found = object.find(key);
  return found != object.end() ? *found : absent;
}

std::string text_at(const Json& object, const std::string& key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

/// Nothing unless it is a number that a count or a time can be.
std::optional<double> amount_at(const Json& object, const std::string& key) {
  const Json& value = member(object, key);
  if (!value.is_number() || value < 0 || value >= 0x1p64) return std::nullopt;
  return value.get<double>();
}

uint64_t count_at(const Json& object, const std::string& key) {
  return static_cast<uint64_t>(amount_at(object, key).value_or(0));
}

bool is_library_key(std::string_view key) {
  return key.starts_with("harness_") ||
         is_among(key, {"family_index", "per_family_instance_index", "repetitions", "threads",
                        "repetition_index", "iterations", kRealTime, kCpuTime, "bytes_per_second",
                        "items_per_second"});
}

/// "cycles" for "cycles.scaled", "cycles.lower_bound" and so on; empty for any other key.
std::string subject_of(const std::string& key) {
  const size_t dot = key.rfind('.');
  if (dot == std::string::npos) return "";
  const std::string word = key.substr(dot + 1);
  const bool is_remark = enumerator_named(word, Source::Unavailable) ||
                         is_among(word, {"lower_bound", "upper_bound", "approximate", "stddev"});
  return is_remark ? key.substr(0, dot) : "";
}

/// perf's spelling of one of its generic events, which `name` has in any case; else empty.
std::string generic_event(std::string_view name) {
  if (name.starts_with("perf::")) name.remove_prefix(name.find(':') + 2);
  for (const std::string_view list :
       {default_events(), detailed_events(1), detailed_events(2),
        std::string_view("cache-misses,cache-references,ref-cycles,cpu-clock,minor-faults,"
                         "major-faults,alignment-faults,emulation-faults")}) {
    for (const std::string_view event : split(list, ',')) {
      if (is_event(name, event)) return std::string(event);
    }
  }
  return "";
}

/// A counter of the file, and what holds for it in a row that says nothing else.
struct Column {
  std::string key;
  Counter usual;
};

/// The rows of one benchmark.
struct Benchmark {
  std::string name;
  std::vector<const Json*> repetitions;
  const Json* mean = nullptr;
  const Json* deviation = nullptr;
  std::optional<std::string> error;
  bool is_skipped = false;
};

/// Reads the rows of one run.
class BenchmarkReader {
 public:
  BenchmarkReader(const Json& context, const std::string& path) : path_(path) {
    for (const auto& [key, value] : context.items()) {
      if (key.starts_with(kSourcePrefix) && value.is_string())
        declared_[key.substr(key.find('.') + 1)] = value.get<std::string>();
    }
    const std::string rule = text_at(context, "harness");
    if (!rule.empty()) usual_ = contains(rule, "exact") ? Source::Exact : Source::Measured;
  }

  /// A report that the library wrote.
  Run read(const std::vector<const Json*>& rows) && {
    run_.backend = kGbenchBackend;
    run_.engine = {{fact::kFramework, "Google Benchmark"}};
    const std::vector<Benchmark> benchmarks = benchmarks_of(rows);
    add_times(usual_ == Source::Exact);
    find_columns(rows);
    for (const auto& [name, text] : declared_) {
      if (text.starts_with(to_string(Source::Unavailable))) add_column(name, name);
    }
    check_size(benchmarks.size());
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
  Run read(const std::vector<const Json*>& rows, const RunHeader& header) && {
    add_times(false);
    find_columns(rows);
    check_size(rows.size());
    const std::string* last = nullptr;
    for (const Json* row : rows) {
      // The row of a count repeats the counters of the row of the time, if there is one before it.
      const Json& name = member(*row, kRegion);
      const std::string* const region = name.get_ptr<const std::string*>();
      if (row != rows.front() && (region == nullptr || (last != nullptr && *last == *region)))
        continue;
      last = region;
      add_exported(*row, header);
    }
    header.apply(rows.size(), run_);
    run_.label = header.get("label");
    return std::move(run_);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(quote(path_) + " " + problem, kReportRemedy);
  }

  void check_size(size_t benchmarks) const {
    if (columns_.size() <= kMaxCounters && columns_.size() * benchmarks <= kMaxFigures) return;
    throw Error(quote(path_) + " has more than 1,000 counters, or than 1,000,000 for benchmarks " +
                    "times counters",
                "divide it with --benchmark_filter");
  }

  /// The library lets two benchmarks have one name, and tells them apart by their indexes.
  std::vector<Benchmark> benchmarks_of(const std::vector<const Json*>& rows) const {
    std::vector<Benchmark> benchmarks;
    std::map<std::tuple<std::string, uint64_t, uint64_t>, size_t> places;
    std::map<std::string, int> copies;
    for (const Json* row : rows) {
      const std::string aggregate = text_at(*row, "aggregate_name");
      if (!is_among(aggregate, {"", "mean", "stddev"})) continue;
      std::string name = text_at(*row, row->contains("run_name") ? "run_name" : "name");
      if (name.empty()) refuse("has a benchmark with no name");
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

  void add_times(bool is_of_engine) {
    for (const auto& [key, name] : {std::pair(kRealTime, kTime), {kCpuTime, kCpuTime}}) {
      Counter time{.name = name, .source = Source::Measured};
      if (is_of_engine) {
        time = unsupported(name, "the benchmarks ran under an exact engine, which slows them",
                           "run them by themselves");
      }
      time.unit = kNanoseconds;
      columns_.push_back({key, time});
    }
  }

  /// `source` is for a counter that the context does not name.
  void add_column(const std::string& key, std::string name, Source source = Source::Unavailable) {
    if (name == kTime) name = "harness-time";  // the library's time has that name
    Counter usual{.name = name, .source = source};
    if (const auto declared = declared_.find(key); declared != declared_.end()) {
      const std::string& text = declared->second;
      const std::string word = text.substr(0, text.find(':'));
      const std::string rest(trim(text.substr(std::min(word.size() + 1, text.size()))));
      const std::optional<Source> named = enumerator_named(word, Source::Unavailable);
      if (!named) refuse("gives " + quote(key) + " the unknown source " + quote(word));
      usual.source = *named;
      const size_t remedy = rest.find("; ");
      if (*named != Source::Unavailable) {
        usual.note = rest;
      } else {
        usual = unsupported(name, rest.substr(0, remedy),
                            remedy != std::string::npos ? rest.substr(remedy + 2) : "");
      }
    }
    if (contains(key, "-clock") || is_among(name, {"harness-time", "user", "system"}))
      usual.unit = kNanoseconds;
    if (find_first(columns_, [&](const Column& each) { return each.usual.name == name; }) ==
        nullptr)
      columns_.push_back({key, usual});
    check_size(1);
  }

  /// The file does not say whether a counter is a total, a mean or a rate. So only those are read
  /// that are known to be harness's or libpfm's, which are means over the iterations.
  void find_columns(const std::vector<const Json*>& rows) {
    std::vector<std::string> keys;
    std::set<std::string> seen;
    std::set<std::string> described;
    for (const Json* row : rows) {
      if (row->contains("big_o") || row->contains("rms")) continue;
      for (const auto& [key, value] : row->get_ref<const Json::object_t&>()) {
        if (!value.is_number() && !value.is_null()) continue;
        const std::string subject = subject_of(key);
        const bool is_ours = usual_.has_value() || declared_.contains(subject);
        const std::string& name = subject.empty() || !is_ours ? key : subject;
        if (name != key) described.insert(name);
        if (!is_library_key(name) && subject != kCpuTime && subject != kRealTime &&
            seen.insert(name).second) {
          keys.push_back(name);
        }
      }
    }
    std::vector<std::string> unknown;
    for (const std::string& key : keys) {
      const std::string event = generic_event(key);
      const bool is_libpfms = key.starts_with("perf::") || std::ranges::none_of(key, [](char each) {
                                return each >= 'a' && each <= 'z';
                              });
      if (!event.empty() && is_libpfms && !declared_.contains(key)) {
        add_column(key, event, Source::Measured);
      } else if (declared_.contains(key) || described.contains(key) || (usual_ && !event.empty())) {
        add_column(key, key, usual_.value_or(Source::Unavailable));
      } else {
        unknown.push_back(quote(key));
      }
    }
    if (unknown.empty()) return;
    warn(run_,
         "counters of unknown source and meaning are left out: " + some_of(unknown, kNamesShown) +
             "; for a cost per iteration, give the program "
             "--benchmark_context=harness.NAME=measured");
  }

  /// What makes a total over `iterations` of a row's figure.
  [[nodiscard]] double scale_of(const Json& row, const Column& column, uint64_t iterations) const {
    const auto count = static_cast<double>(iterations);
    if (column.key != kRealTime && column.key != kCpuTime) return count;
    static const std::map<std::string, double> units = {
        {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    const std::string unit = text_at(row, "time_unit");
    if (!units.contains(unit)) refuse("has a benchmark with the time_unit " + quote(unit));
    return count * units.at(unit);
  }

  /// The mean of the rows' totals, with the least certain of their sources.
  [[nodiscard]] Counter counter_of(const Column& column, const std::vector<const Json*>& rows,
                                   uint64_t iterations) const {
    Counter counter = column.usual;
    const std::string& key = column.key;
    for (const Json* row : rows) {
      for (const Source source :
           {Source::Exact, Source::Measured, Source::Scaled, Source::Modelled}) {
        if (amount_at(*row, key_of(key, source)) > 0 && source != counter.source)
          counter = {.name = counter.name, .source = source, .unit = counter.unit};
      }
    }
    if (counter.source == Source::Unavailable && !counter.reason.empty()) return counter;
    for (const Json* row : rows) {
      const bool is_partial = amount_at(*row, key_of(key, Source::Unavailable)) > 0;
      const std::optional<double> value = amount_at(*row, key);
      const double total = value ? *value * scale_of(*row, column, iterations) : 0;
      if (!value || total >= 0x1p64 || (total > 0 && total < 1e-9) ||
          counter.source == Source::Unavailable) {
        return {.name = counter.name,
                .unit = counter.unit,
                .reason = row->contains(key) ? "the benchmark's value is no count and no time"
                          : is_partial       ? "the benchmark could not count it"
                                             : "the benchmark does not report it"};
      }
      // A whole count was divided by the iterations, and should not come back with a remainder.
      const bool is_whole = std::abs(total - std::round(total)) < total * 1e-14;
      counter.samples.push_back(is_whole ? std::round(total) : total);
      if (is_partial) counter.bound = combine(counter.bound, Bound::Lower);  // some threads lack it
      for (const Bound bound : {Bound::Lower, Bound::Upper, Bound::Neither}) {
        if (amount_at(*row, key_of(key, bound)) > 0) counter.bound = combine(counter.bound, bound);
      }
    }
    const auto count = static_cast<double>(rows.size());
    const double mean = std::reduce(counter.samples.begin(), counter.samples.end()) / count;
    double squares = 0;
    for (const double sample : counter.samples) squares += (sample - mean) * (sample - mean);
    counter.value = mean;
    if (rows.size() > 1) counter.deviation = std::sqrt(squares / (count - 1));
    if (rows.size() == 1) counter.samples.clear();
    return counter;
  }

  Region region_of(const Benchmark& benchmark) {
    // An aggregate has the number of repetitions in the place of the iterations.
    const bool is_aggregated = benchmark.repetitions.empty();
    if (is_aggregated && benchmark.mean == nullptr)
      refuse("has no mean of " + quote(benchmark.name));
    const std::vector<const Json*> rows =
        is_aggregated ? std::vector{benchmark.mean} : benchmark.repetitions;
    const uint64_t iterations = count_at(*rows.front(), "iterations");
    if (iterations == 0 && !benchmark.error)
      refuse("has no iterations of " + quote(benchmark.name));
    const uint64_t threads = std::max<uint64_t>(count_at(*rows.front(), "threads"), 1);
    Region region{.name = benchmark.name,
                  .calls = threads,
                  .outermost = threads,
                  .threads = threads,
                  .items = is_aggregated ? 1 : iterations,
                  .item_calls = threads};
    for (const Column& column : columns_) {
      if (benchmark.error) {
        region.counters.push_back({.name = column.usual.name,
                                   .unit = column.usual.unit,
                                   .reason = "the benchmark failed: " + *benchmark.error});
        continue;
      }
      Counter& counter = region.counters.emplace_back(counter_of(column, rows, region.items));
      if (!is_aggregated || !counter.value || benchmark.deviation == nullptr) continue;
      counter.deviation = amount_at(*benchmark.deviation, column.key);
      if (counter.deviation) *counter.deviation *= scale_of(*benchmark.deviation, column, 1);
      fewest_aggregated_ = std::min(fewest_aggregated_.value_or(SIZE_MAX), size_t{iterations});
    }
    most_repetitions_ = std::max(most_repetitions_, rows.size());
    return region;
  }

  void add_exported(const Json& row, const RunHeader& header) {
    const uint64_t iterations = count_at(row, "iterations");
    if (iterations == 0) refuse("has no iterations of " + quote(text_at(row, "name")));
    std::vector<Counter> counters;
    for (const Column& column : columns_) {
      const bool is_time = column.key == kRealTime || column.key == kCpuTime;
      const bool is_unavailable = row.contains(key_of(column.key, Source::Unavailable));
      if (is_time ? row.contains(kCharted) || is_unavailable
                  : !row.contains(column.key) && !is_unavailable) {
        continue;
      }
      Counter& counter = counters.emplace_back(counter_of(column, {&row}, iterations));
      counter.native_event = header.get("native." + counter.name);
      counter.deviation = amount_at(row, deviation_key(column.key));
      if (counter.deviation) *counter.deviation *= scale_of(row, column, iterations);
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

  const std::string& path_;
  std::map<std::string, std::string> declared_;  // what the context says of each counter
  std::optional<Source> usual_;                  // if the program has harness/gbench.hpp
  std::vector<Column> columns_;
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
  std::map<uint64_t, std::vector<const Json*>> by_run;  // the library's own rows are under 0
  for (const Json& row : rows) {
    if (!row.is_object())
      throw Error(quote(path) + " has a benchmark that is no object", kReportRemedy);
    by_run[count_at(row, kRun)].push_back(&row);
  }
  std::map<uint64_t, std::string> headers;
  for (const auto& [key, value] : context.items()) {
    if (!key.starts_with(kRun) || !value.is_string()) continue;
    if (const auto number = parse_number<uint64_t>(key.substr(key.find('.') + 1)))
      headers[*number] = value.get<std::string>();
  }
  std::vector<Run> runs;
  const BenchmarkReader reader(context, path);
  for (const auto& [number, header] : headers) {
    runs.push_back(BenchmarkReader(reader).read(by_run[number], RunHeader(header)));
    by_run.erase(number);
  }
  if (by_run.size() > (by_run.contains(0) ? 1 : 0)) {
    throw Error(quote(path) + " has benchmarks of a run that its context lacks",
                "write it again with --format gbench");
  }
  if (runs.empty() || by_run.contains(0)) {
    Run& run = runs.emplace_back(BenchmarkReader(reader).read(by_run[0]));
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
  for (const gbench::Document& report : gbench::parse_reports(text, path, gbench::kReportRemedy)) {
    for (Run& run : gbench::runs_in(report.json, path)) {
      if (report.is_cut_short)
        mark_incomplete(run, "its file is cut short, as when the program crashes");
      runs.push_back(std::move(run));
    }
  }
  return runs;
}

}  // namespace harness
