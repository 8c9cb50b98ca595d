#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "harness/analysis/compare/comparable.hpp"
#include "harness/base/text.hpp"
#include "harness/report/grid.hpp"
#include "harness/report/stat/stat_formats.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/regions.hpp"
#include "harness/result/run_header.hpp"

namespace harness {
namespace {

std::string value_text(const CounterRow& row, int decimals) {
  if (!row.value) return row.supported ? "<not counted>" : "<not supported>";
  return fmt::format("{:.{}f}", *row.value, decimals);
}

/// A counter that never ran has 0, as in perf. An exact count has no running time at all.
std::string runtime_text(const CounterRow& row, const char* absent) {
  if (row.running_ns) return std::to_string(*row.running_ns);
  return row.value ? absent : "0";
}

std::string source_text(const CounterRow& row) {
  if (row.bound == Bound::None || !row.value) return std::string(to_string(row.source));
  return row.bound == Bound::Neither ? "approximate"
                                     : fmt::format("{}-bound", to_string(row.bound));
}

/// The totals, and then each region's counters under the name EVENT@REGION.
std::vector<std::pair<CounterRow, const RegionView*>> rows_of(const StatView& view) {
  std::vector<std::pair<CounterRow, const RegionView*>> rows;
  rows.reserve(view.counters.size());
  for (const CounterRow& row : view.counters) rows.emplace_back(row, nullptr);
  for (const CounterRow& row : view.memory) rows.emplace_back(row, nullptr);
  for (const RegionView& region : view.regions) {
    for (const CounterRow& row : region.counters) {
      rows.emplace_back(row, &region).first.name += "@" + region.name;
    }
  }
  return rows;
}

void describe_work(const Region& region, size_t index, RunHeader& header) {
  const auto set = [&](const std::string& key, uint64_t count) {
    header.set(key + "." + std::to_string(index), std::to_string(count));
  };
  set("calls", region.calls);
  if (region.outermost != region.calls) set("outermost", region.outermost);
  if (has_items(region)) set("items", region.items);
}

}  // namespace

/// A header takes no line of its own where a script would not expect one: in JSON, after perf's
/// first line, or in a pipe while all is well.
std::string render_perf(const Report& report, const RenderOptions& options) {
  const bool is_json = options.separator.empty();
  std::string text = options.first_line;
  for (size_t index = 0; index < report.counters.size(); ++index) {
    const StatView& view = report.counters[index];
    const Run* const run = view.interval_end ? nullptr : &report.result->runs[index];
    const std::string header = run != nullptr ? perf_header(*run, view) : "";
    const std::string rows =
        is_json ? render_perf_json(view, header) : render_perf_csv(view, options.separator);
    if (index == 0 && !text.empty()) {
      text += (run != nullptr ? " " : "") + header + "\n\n";
    } else if (run != nullptr && (options.is_file || !failure_of(*run).empty()) &&
               (!is_json || rows.empty())) {
      text += "# " + header + "\n";
    }
    text += rows;
  }
  return text;
}

std::string perf_header(const Run& run, const StatView& view) {
  const auto rows = rows_of(view);
  RunHeader header(run, rows.size());
  const RegionView* last = nullptr;
  size_t regions = 0;
  std::set<std::string> events;
  for (size_t index = 0; index < rows.size(); ++index) {
    const auto& [row, region] = rows[index];
    if (row.value && row.bound != Bound::None)
      header.set("source." + std::to_string(index), std::string(to_string(row.source)));
    const std::string event = row.name.substr(0, row.name.find('@'));
    if (are_alike(row.source, Source::Measured) && events.insert(event).second) {
      // Scripts pick a row with grep, which should not find the header too.
      if (!contains(row.native_event, event.substr(0, event.find(':'))))
        header.set("native." + std::to_string(index), row.native_event);
      header.set("note." + std::to_string(index), row.note);
    }
    if (region != std::exchange(last, region)) describe_work(*region->region, regions++, header);
  }
  if (!run.function.empty() && !run.functions.empty() && run.functions.front().calls)
    header.set("calls", std::to_string(*run.functions.front().calls));
  if (std::ranges::any_of(run.functions, &Function::has_inlined_calls))
    header.set("inlined_calls", "yes");
  return header.text();
}

std::string render_perf_csv(const StatView& view, std::string_view separator) {
  std::string text;
  for (const auto& [row, region] : rows_of(view)) {
    std::vector<std::string> fields;
    if (view.interval_end) fields.push_back(fmt::format("{:16.9f}", *view.interval_end));
    append(fields, {value_text(row, is_whole(row) ? 0 : 2), row.unit,
                    csv_field(row.name, false, separator)});
    if (view.repeated) {
      fields.push_back(row.error_percent ? fmt::format("{:.2f}%", *row.error_percent) : "");
    }
    const int decimals = row.metric && row.metric->is_percentage ? 2 : 3;
    append(fields, {runtime_text(row, ""), fmt::format("{:.2f}", row.percent_running),
                    row.metric ? fmt::format("{:.{}f}", row.metric->value, decimals) : "",
                    row.metric ? row.metric->unit : "", source_text(row)});
    text += join(fields, separator) + "\n";
  }
  return text;
}

std::string render_perf_json(const StatView& view, std::string_view header) {
  std::string text;
  for (const auto& [row, region] : rows_of(view)) {
    std::vector<std::string> members;
    const auto add = [&](std::string_view key, const std::string& value) {
      members.push_back(fmt::format("\"{}\" : {}", key, value));
    };
    if (view.interval_end) add("interval", fmt::format("{:.9f}", *view.interval_end));
    add("counter-value", json_string(value_text(row, 6)));
    add("unit", json_string(row.unit));
    add("event", json_string(row.name));
    if (view.repeated) {
      add("variance", row.error_percent ? fmt::format("{:.2f}", *row.error_percent) : "null");
    }
    add("event-runtime", runtime_text(row, "null"));
    add("pcnt-running", fmt::format("{:.2f}", row.percent_running));
    add("metric-value", row.metric ? fmt::format("{:.6f}", row.metric->value) : "null");
    add("metric-unit", json_string(row.metric ? row.metric->unit : ""));
    add("source", json_string(source_text(row)));
    if (region != nullptr) {
      add("region", json_string(region->name));
      add("calls", std::to_string(region->region->calls));
    }
    // The header grows with the regions, so a long list of them does not repeat it.
    if (!header.empty() && (text.empty() || region == nullptr || view.region_list.rows.empty()))
      add("run", json_string(header));
    text += "{" + join(members, ", ") + "}\n";
  }
  return text;
}

}  // namespace harness
