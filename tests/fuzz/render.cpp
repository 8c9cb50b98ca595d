#include "tests/fuzz/render.hpp"

#include <array>

#include "harness/analysis/size/diff.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/formats/format.hpp"
#include "harness/report/html/page.hpp"
#include "harness/report/memory/memory_view.hpp"
#include "harness/report/profile/profile_view.hpp"
#include "harness/report/size/size_view.hpp"
#include "harness/report/stat/stat_formats.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/profile.hpp"
#include "tests/fuzz/targets.hpp"

namespace harness::fuzz {
namespace {

constexpr size_t kShownRows = 5;
constexpr size_t kShownWidth = 80;

void require_safe(std::string_view text) {
  require(text.find('\x1b') == std::string_view::npos, "no escape code reaches the terminal");
}

void require_round_trip(const Result& result) {
  const auto again = [](const std::string& text) {
    try {
      return to_json(result_from_json(text, "saved"));
    } catch (const Error& error) {
      require(false, std::string("what is saved can be read: ") + error.what());
      throw;
    }
  };
  // The first reading may fill in what a run that was made in memory left to its default.
  const std::string saved = again(to_json(result));
  require(again(saved) == saved, "a result is the same after saving and reading");
}

void show_run(const Run& run, size_t choice) {
  const Painter painter(false);
  const Result alone{{run}};
  const StatView view = view_of(run);
  require_safe(render_text(view, painter));
  render_perf_csv(view, ",");
  render_perf_json(view);
  if (run.size_detail) show_inventory(*run.size_detail, choice);
  if (run.memory_detail) {
    require_safe(render_text(memory_document(run, kShownRows), painter, kShownWidth));
    render_csv(memory_report(alone, kShownRows).rows());
  }
  if (!run.profile) return;
  require_safe(render_text(profile_document(run, {}), painter, kShownWidth));
  render_csv(profile_rows(run, {}));
  for (const Format* format : formats_for(all_result_parts())) {
    try {
      if (format->kind == Format::Kind::Export) format->render({.result = &alone}, {});
    } catch (const Error&) {
      require(format->needs != ResultPart::Profile, "only coverage or a timeline may be missing");
    }
  }
}

void show_comparison(const Result& result) {
  const Comparison comparison = arrange(result, {.is_gated = true});
  const CompareView view = view_of(comparison, Charset::Unicode);
  require_safe(render_text(view, Painter(false), kShownWidth));
  render_markdown(view);
  const std::vector<Limit> limits = {parse_limit("instructions=+1%"), parse_limit("flash=1K")};
  const Verdict verdict = apply_limits(comparison, limits);
  require_safe(render_text(view_of(verdict, Charset::Ascii), Painter(false)));
  render_csv(rows_of(comparison, verdict));
}

void show_difference(const SizeDetail& detail) {
  SizeDetail fewer = detail;
  fewer.items.resize(fewer.items.size() / 2);
  const Result both{{size_run(fewer, "old"), size_run(detail, "new")}};
  const SizeDiff diff = diff_of(fewer, detail, {.group_templates = true});
  require_safe(render_text(view_of(both, diff, kShownRows), Painter(false), kShownWidth));
}

}  // namespace

void show_result(const Result& result, size_t choice) {
  if (result.runs.empty()) return;
  constexpr size_t kWays = 4;
  switch (choice % kWays) {
    case 0:
      return require_round_trip(result);
    case 1:
      return show_comparison(result);
    case 2:
      render_html({.result = &result, .with_source = false}, {});
      return;
    default:
      for (const Run& run : result.runs) show_run(run, choice / kWays);
  }
}

void show_inventory(const SizeDetail& detail, size_t choice) {
  constexpr std::array kGroupings = {Grouping::Section, Grouping::Function, Grouping::Variable,
                                     Grouping::File, Grouping::Library};
  constexpr size_t kWays = 4;
  switch (choice % kWays) {
    case 0:
      return require_round_trip({{size_run(detail, "size")}});
    case 1:
      return show_difference(detail);
    case 2:
      return require_safe(render_text(overview_of(detail, {}), Painter(false), kShownWidth));
    default:
      const Grouping by = kGroupings.at(choice / kWays % kGroupings.size());
      const std::vector<SizeRow> rows = break_down(detail, by, kShownRows);
      render_markdown(view_of(detail, by, rows));
      render_csv(csv_rows_of(detail, rows));
  }
}

void require_sums(const SizeDetail& detail) {
  std::vector<uint64_t> sums(detail.sections.size());
  for (const SizeItem& item : detail.items) sums.at(item.section) += item.size;
  for (size_t index = 0; index < sums.size(); ++index) {
    require(sums[index] == detail.sections[index].size, "a section's items sum to its size");
  }
}

}  // namespace harness::fuzz
