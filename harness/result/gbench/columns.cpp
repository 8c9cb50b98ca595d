#include "harness/result/gbench/columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "harness/result/event_list.hpp"
#include "harness/result/gbench/keys.hpp"

namespace harness::gbench {
namespace {

constexpr size_t kMaxCounters = 1'000;
constexpr size_t kMaxFigures = 1'000'000;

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

/// Whether it is written as "r1a8" or "cpu/event=0x3c/". A counter called "read" is not.
bool is_raw_event(const std::string& name) {
  const std::string base = parse_event(name).base;
  return base.ends_with('/') ||
         (base.starts_with('r') && parse_number<uint64_t>(base.substr(1), 16) &&
          base.find_first_of("0123456789") != std::string::npos);
}

}  // namespace

Columns::Columns(const Json& context, const Rows& rows, const std::string& path) : path_(path) {
  for (const auto& [key, value] : context.items()) {
    if (key.starts_with(kSourcePrefix) && value.is_string())
      declared_[key.substr(key.find('.') + 1)] = value.get<std::string>();
  }
  const std::string rule = text_at(context, "harness");
  if (!rule.empty()) usual_ = contains(rule, "exact") ? Source::Exact : Source::Measured;
  add_times(usual_ == Source::Exact);
  find_columns(rows);
  for (const auto& [name, text] : declared_) {
    if (text.starts_with(to_string(Source::Unavailable))) add_column(name, name);
  }
}

void Columns::check_size(size_t benchmarks) const {
  if (columns_.size() <= kMaxCounters && columns_.size() * benchmarks <= kMaxFigures) return;
  throw Error(quote(path_) + " has more than 1,000 counters, or than 1,000,000 for benchmarks " +
                  "times counters",
              "divide it with --benchmark_filter");
}

void Columns::add_times(bool is_of_engine) {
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
void Columns::add_column(const std::string& key, std::string name, Source source) {
  if (name == kTime) name = "harness-time";  // the library's time has that name
  Counter usual{.name = name, .source = source};
  if (const auto declared = declared_.find(key); declared != declared_.end()) {
    const std::string& text = declared->second;
    const std::string word = text.substr(0, text.find(':'));
    const std::string rest(trim(text.substr(std::min(word.size() + 1, text.size()))));
    const std::optional<Source> named = enumerator_named(word, Source::Unavailable);
    if (!named) refuse(path_, "gives " + quote(key) + " the unknown source " + quote(word));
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
  if (find_first(columns_, [&](const Column& each) { return each.usual.name == name; }) == nullptr)
    columns_.push_back({key, usual});
  check_size(1);
}

void Columns::find_columns(const Rows& rows) {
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
  for (const std::string& key : keys) {
    const std::string event = generic_event(key);
    const bool is_libpfms = key.starts_with("perf::") || std::ranges::none_of(key, [](char each) {
                              return each >= 'a' && each <= 'z';
                            });
    if (!event.empty() && is_libpfms && !declared_.contains(key)) {
      add_column(key, event, Source::Measured);
    } else if (declared_.contains(key) || described.contains(key) ||
               (usual_ && (!event.empty() || is_raw_event(key)))) {
      add_column(key, key, usual_.value_or(Source::Unavailable));
    } else {
      unknown_.push_back(key);
    }
  }
}

double Columns::scale_of(const Json& row, const Column& column, uint64_t iterations) const {
  const auto count = static_cast<double>(iterations);
  if (column.key != kRealTime && column.key != kCpuTime) return count;
  static const std::map<std::string, double> units = {
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const std::string unit = text_at(row, "time_unit");
  if (!units.contains(unit)) refuse(path_, "has a benchmark with the time_unit " + quote(unit));
  return count * units.at(unit);
}

Counter Columns::counter_of(const Column& column, const Rows& rows, uint64_t iterations) const {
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

}  // namespace harness::gbench
