#include "harness/result/perf/import.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/perf/lines.hpp"
#include "harness/result/run_header.hpp"

namespace harness {
namespace {

using Lines = std::span<const PerfLine>;

/// "cycles:u" for "cpu_core/cycles/u" and "cpu_atom/cycles:u/"; else the name as it is.
std::string without_core_pmu(const std::string& event) {
  const std::vector<std::string_view> parts = split(event, '/');
  const std::string_view pmu = parts.front();
  const bool is_core = pmu == "cpu" || starts_with_any(pmu, {"cpu_", "armv", "apple_"});
  if (parts.size() != 3 || !is_core || contains(parts[1], "=")) return event;
  const std::string_view modifiers = parts[2].substr(parts[2].starts_with(':') ? 1 : 0);
  return std::string(parts[1]) + (modifiers.empty() ? "" : ":") + std::string(modifiers);
}

bool is_clock(std::string_view event) {
  return event.starts_with("task-clock") || event.starts_with("cpu-clock");
}

void apply_source(const std::string& words, Counter& counter) {
  for (const Source source : {Source::Scaled, Source::Exact, Source::Modelled}) {
    if (contains(words, to_string(source))) counter.source = source;
  }
  for (const Bound bound : {Bound::Lower, Bound::Upper, Bound::Neither}) {
    if (contains(words, to_string(bound))) counter.bound = bound;
  }
}

Counter counter_of(const PerfLine& line, const std::string& name) {
  if (!line.supported) {
    return unsupported(name, "the file says <not supported>",
                       "count it on a machine whose PMU has it");
  }
  if (!line.value) {
    return {.name = name,
            .reason = "the file says <not counted>, or that it ran 0% of the time",
            .remedy = "count fewer events at once"};
  }
  Counter counter{.name = name,
                  .value = line.value,
                  .source = line.percent_running < 100 ? Source::Scaled : Source::Measured,
                  .unit = line.unit,
                  .native_event = line.native_event,
                  .note = line.note};
  // perf printed its clocks in msec before it named the unit.
  if (line.unit == "msec" ||
      (line.unit.empty() && is_clock(name) && std::floor(*line.value) != *line.value)) {
    counter.value = std::round(*line.value * 1e6);
  }
  if (line.unit == "msec" || is_clock(name)) counter.unit = kNanoseconds;
  if (line.error_percent) counter.deviation = *counter.value * *line.error_percent / 100;
  apply_source(line.source, counter);
  return counter;
}

/// One event on each kind of core. perf scales each count of a process up to its whole run, so
/// their mean by running time is the total. Counts of whole CPUs each ran throughout, and add up.
Counter merge_cores(const std::vector<const PerfLine*>& lines, const std::string& name) {
  double percent = 0;
  double sum = 0;
  double weighted = 0;
  std::vector<std::string> counted;
  PerfLine total = *lines.front();
  for (const PerfLine* line : lines) {
    if (!line->value) continue;
    const std::optional<double> error = std::max(total.error_percent, line->error_percent);
    total = *line;
    total.error_percent = error;
    percent += line->percent_running;
    sum += *line->value;
    weighted += *line->value * line->percent_running;
    counted.push_back(line->event);
  }
  if (counted.size() > 1) {
    constexpr double kRounding = 0.5;
    total.value = percent > 100 + kRounding || percent == 0 ? sum : std::round(weighted / percent);
    total.percent_running = 0;
    if (std::ranges::all_of(lines,
                            [](const PerfLine* line) { return line->percent_running >= 100; })) {
      total.percent_running = 100;
    }
  }
  Counter counter = counter_of(total, name);
  if (total.event != name) counter.native_event = join(counted, " + ");
  return counter;
}

/// `harness stat -x` writes a region's counters as EVENT@REGION.
void place(Counter counter, bool is_ours, Run& run) {
  constexpr std::array<std::pair<std::string_view, KnownCounter>, 3> kTimes = {
      {{"duration_time", known::kElapsed},
       {"user_time", known::kUserTime},
       {"system_time", known::kSystemTime}}};
  std::vector<Counter>* list = &run.counters;
  for (const auto& [event, time] : kTimes) {
    if (parse_event(counter.name).base != event) continue;
    counter.name = time.name;
    counter.unit = time.unit;
    list = &run.times;
  }
  if (const size_t mark = counter.name.find('@'); is_ours && mark != std::string::npos) {
    const std::string name = counter.name.substr(mark + 1);
    if (run.regions.empty() || run.regions.back().name != name)
      run.regions.push_back({.name = name});
    counter.name.resize(mark);
    list = &run.regions.back().counters;
  }
  const std::string name = counter.name;
  for (int copy = 2; find_counter(*list, counter.name) != nullptr; ++copy) {
    counter.name = name + "#" + std::to_string(copy);
  }
  list->push_back(std::move(counter));
}

void check_counts(Lines lines, const std::string& path) {
  constexpr size_t kMaxCounters = 20'000;
  constexpr size_t kMaxCopies = 100;
  const std::string remedy = "give each run its own file, or use perf stat --append -o FILE";
  if (lines.size() > kMaxCounters) {
    reject_perf_line(path, lines[kMaxCounters].number,
                     "is beyond the " + plural(kMaxCounters, "counter") + " of one run", remedy);
  }
  std::map<std::string, size_t> copies;
  for (const PerfLine& line : lines) {
    if (++copies[without_core_pmu(line.event)] <= kMaxCopies) continue;
    reject_perf_line(path, line.number,
                     "has " + quote(line.event) + " more than 100 times in one run", remedy);
  }
}

Run run_of(Lines lines, const std::string& path) {
  const bool is_ours = lines.empty() || !lines.front().source.empty();
  Run run{.backend = is_ours ? "" : std::string(kPerfStatBackend)};
  std::vector<std::pair<std::string, std::vector<const PerfLine*>>> events;
  for (const PerfLine& line : lines) {
    const std::string name = without_core_pmu(line.event);
    const auto first = name != line.event ? events.begin() : events.end();
    auto same = std::find_if(first, events.end(), [&](const auto& event) {
      return event.first == name && std::ranges::none_of(event.second, [&](const PerfLine* other) {
               return other->event == line.event || other->event == name;
             });
    });
    if (same == events.end()) same = events.insert(same, {name, {}});
    same->second.push_back(&line);
  }
  for (const auto& [name, parts] : events) {
    Counter counter = merge_cores(parts, name);
    if (counter.value > 0x1p64 || counter.deviation > 0x1p64) {
      reject_perf_line(path, parts.front()->number, "has a count or a variance beyond 64 bits");
    }
    place(std::move(counter), is_ours, run);
  }
  return run;
}

/// Lines that belong together: a run of harness's with its header, or any number of runs without.
struct Section {
  std::string header;
  std::vector<PerfLine> lines;
};

/// With --append, each run follows a line "# started on", which may hold the header.
std::vector<Section> sections_of(std::string_view text, std::vector<PerfLine> lines) {
  std::vector<Section> sections(1);
  size_t room = SIZE_MAX;  // of the last section
  const auto start = [&](std::string_view header) {
    sections.push_back({std::string(header)});
    room = header.empty() ? SIZE_MAX : RunHeader(header).rows();
  };
  size_t number = 0;
  auto line = lines.begin();
  for (const std::string_view row : split(text, '\n')) {
    ++number;
    const size_t tag = row.find(kRunHeaderTag);
    if (tag != std::string_view::npos && row.find("# ") < tag) {
      start(row.substr(tag));
    } else if (contains(row, "# started on ")) {
      start("");
    }
    for (; line != lines.end() && line->number == number; ++line) {
      if (room == 0 || (!line->header.empty() && line->header != sections.back().header))
        start(line->header);
      sections.back().lines.push_back(std::move(*line));
      --room;
    }
  }
  return sections;
}

/// The source field of a bound names the bound, so the header has the source.
Run run_of(Section section, const std::string& path) {
  const RunHeader header(section.header);
  std::map<std::string, size_t> first_rows;  // of each event that has a value
  for (size_t index = 0; index < section.lines.size(); ++index) {
    PerfLine& line = section.lines[index];
    if (line.source.empty())
      reject_perf_line(path, line.number, "is cut short before its source", "write the file again");
    line.source += header.get("source." + std::to_string(index));
    if (!line.value) continue;
    const size_t first =
        first_rows.try_emplace(line.event.substr(0, line.event.find('@')), index).first->second;
    line.native_event = header.get("native." + std::to_string(first));
    line.note = header.get("note." + std::to_string(first));
  }
  check_counts(section.lines, path);
  Run run = run_of(section.lines, path);
  header.apply(section.lines.size(), run);
  if (const auto calls = parse_number<uint64_t>(header.get("calls")))
    run.functions.push_back({.name = run.function,
                             .calls = calls,
                             .has_inlined_calls = !header.get("inlined_calls").empty()});
  // The variance field is the error of the mean, and a counter has the deviation of the samples.
  const auto widen = [&](std::vector<Counter>& counters) {
    for (Counter& counter : counters) {
      if (counter.deviation) *counter.deviation *= std::sqrt(static_cast<double>(run.repeats));
    }
  };
  widen(run.counters);
  widen(run.times);
  for (size_t index = 0; index < run.regions.size(); ++index) {
    Region& region = run.regions[index];
    const auto number_of = [&](const std::string& key) {
      return parse_number<uint64_t>(header.get(key + "." + std::to_string(index)));
    };
    region.calls = number_of("calls").value_or(0);
    region.outermost = number_of("outermost").value_or(region.calls);
    region.items = number_of("items").value_or(0);
    region.item_calls = region.items != 0 ? region.calls : 0;
    widen(region.counters);
  }
  return run;
}

/// How many lines one run has, if `lines` are the same events over and over.
size_t period_of(Lines lines) {
  for (size_t period = 1; period < lines.size(); ++period) {
    if (lines.size() % period == 0 &&
        std::equal(
            lines.begin() + static_cast<ptrdiff_t>(period), lines.end(), lines.begin(),
            [](const PerfLine& one, const PerfLine& other) { return one.event == other.event; })) {
      return period;
    }
  }
  return lines.size();
}

}  // namespace

void reject_perf_line(const std::string& path, size_t number, const std::string& problem,
                      const std::string& remedy) {
  throw Error("line " + std::to_string(number) + " of " + quote(path) + " " + problem, remedy);
}

void reject_perf_part(const std::string& path, size_t number, bool is_interval) {
  reject_perf_line(path, number,
                   is_interval ? "has the count of one interval, not a total"
                               : "has the count of one CPU, thread or control group, not a total",
                   is_interval ? "run perf stat without -I"
                               : "run perf stat without -A, -G and the --per- options");
}

std::vector<Run> import_perf_stat(std::string_view text, const std::string& path) {
  std::vector<PerfLine> lines =
      contains(text, "\"counter-value\"") ? read_perf_json(text, path) : read_perf_csv(text, path);
  for (PerfLine& line : lines) {
    if (line.percent_running == 0) line.value.reset();  // too short a time to scale from
    if (is_clock(line.event) && !line.unit.empty() && line.unit != "msec" &&
        line.unit != kNanoseconds) {
      reject_perf_line(path, line.number, "has a clock in " + quote(line.unit) + ", not in msec");
    }
    if (line.value > 0 && line.value < 1e-9) {  // a ratio to it would overflow
      reject_perf_line(path, line.number, "has a count that is too small to be one");
    }
  }
  std::vector<Run> runs;
  for (Section& section : sections_of(text, std::move(lines))) {
    if (!section.header.empty()) {
      runs.push_back(run_of(std::move(section), path));
      continue;
    }
    const Lines all = section.lines;
    const size_t period = period_of(all);
    check_counts(all.first(period), path);
    for (size_t start = 0; start < all.size(); start += period) {
      runs.push_back(run_of(all.subspan(start, period), path));
    }
  }
  return runs;
}

}  // namespace harness
