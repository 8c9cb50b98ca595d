#include "harness/report/formats/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/report/html/page.hpp"
#include "harness/report/profile/exports.hpp"
#include "harness/report/stat/stat_formats.hpp"
#include "harness/result/gbench/gbench_json.hpp"

#if HARNESS_LLVM
#define HARNESS_WITH_LLVM(renderer) renderer
#else
#define HARNESS_WITH_LLVM(renderer) nullptr
#endif

namespace harness {
namespace {

using Kind = Format::Kind;

std::string render_gbench(const Report& report, const RenderOptions& /*options*/) {
  return export_gbench(transformed(comparison_of(report).sides, [](const Side& side) {
    return std::pair(side.name, side.run);
  }));
}

constexpr auto kFormats = std::to_array<Format>({
    {"text", "tables for a terminal", Kind::Prose, render_text},
    {"md", "GitHub's Markdown", Kind::Prose, render_markdown, {}, "markdown"},
    {"csv", "one table for scripts and spreadsheets", Kind::Table, render_csv},
    {"html", "one page that opens offline", Kind::Page, HARNESS_WITH_LLVM(render_html), {}, "htm"},
    {"gbench", "Google Benchmark's JSON, for dashboards", Kind::Export, render_gbench,
     ResultPart::Counts},
    {"callgrind", "for KCachegrind and callgrind_annotate", Kind::Export,
     HARNESS_WITH_LLVM(render_callgrind), ResultPart::Profile, "", "callgrind.out"},
    {"folded", "call stacks for flame graph tools", Kind::Export, HARNESS_WITH_LLVM(render_folded),
     ResultPart::Profile},
    {"lcov", "coverage for genhtml", Kind::Export, HARNESS_WITH_LLVM(render_lcov),
     ResultPart::Coverage, "info"},
    {"trace", "a timeline for Perfetto", Kind::Export, HARNESS_WITH_LLVM(render_trace),
     ResultPart::Timeline},
});

constexpr Format kPerf{.kind = Kind::Perf, .render = render_perf};

bool fits(const Format& format, const ResultParts& parts) {
  return format.render != nullptr && (!format.needs || parts.contains(*format.needs));
}

/// What is missing, and how to get it.
std::string_view missing_text(ResultPart part, const ResultParts& parts) {
  if (part == ResultPart::Counts) return "counts or times, which harness stat and compare make";
  if (!parts.contains(ResultPart::Profile))
    return "a profile, which harness profile and collect --elf make";
  return part == ResultPart::Coverage
             ? "coverage: profile without --sample, or instrument with --coverage"
             : "a timeline: instrument the program with --timeline N";
}

}  // namespace

ResultParts result_parts_of(const std::vector<Run>& runs) {
  const auto has_profile = [](const Run& run) { return run.profile != nullptr; };
  return std::ranges::any_of(runs, has_profile) ? all_result_parts()
                                                : ResultParts{ResultPart::Counts};
}

ResultParts result_parts_of(const ProbeTable& table) {
  ResultParts parts = all_result_parts();
  if (!table.has_coverage) parts.erase(ResultPart::Coverage);
  return parts;
}

std::vector<const Format*> formats_for(const ResultParts& parts) {
  std::vector<const Format*> formats;
  for (const Format& format : kFormats) {
    if (fits(format, parts)) formats.push_back(&format);
  }
  return formats;
}

std::string format_names(const ResultParts& parts) {
  std::vector<std::string> names;
  for (const Format* format : formats_for(parts)) names.emplace_back(format->name);
  return join(names, ", ");
}

const Format* find_format(std::string_view name) {
  const std::string wanted = lower_case(name);
  return find_first(kFormats, [&](const Format& format) {
    return !wanted.empty() && (wanted == format.name || wanted == format.other_extension);
  });
}

const Format* format_of_file(const std::string& path) {
  const std::string name = file_name(path);
  if (const size_t dot = name.rfind('.'); dot != std::string::npos) {
    if (const Format* const format = find_format(name.substr(dot + 1))) return format;
  }
  return find_first(kFormats, [&](const Format& format) {
    return !format.file_prefix.empty() && name.starts_with(format.file_prefix);
  });
}

void check_fit(const Format& format, const ResultParts& parts) {
  if (fits(format, parts)) return;
  throw Error(fmt::format("the format {} needs {}", format.name,
                          format.render == nullptr ? "a harness that is built with LLVM"
                                                   : missing_text(*format.needs, parts)),
              "choose one of " + format_names(parts));
}

const Format& perf_format() { return kPerf; }

}  // namespace harness
