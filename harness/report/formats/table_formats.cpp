
#include "harness/base/text.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/formats/format.hpp"
#include "harness/report/stat/stat_formats.hpp"

namespace harness {
namespace {

std::vector<Document> documents_of(const Report& report) {
  return report.documents ? report.documents() : std::vector<Document>();
}

std::string render_counters(std::vector<StatView> views, const RenderOptions& options) {
  std::string text = options.first_line.empty() ? "" : options.first_line + "\n\n";
  for (StatView& view : views) {
    std::erase_if(view.remarks,
                  [&](const Remark& remark) { return is_among(remark.text, options.announced); });
    text += render_text(view, options.painter);
  }
  return text;
}

}  // namespace

std::string render_text(const Report& report, const RenderOptions& options) {
  std::vector<std::string> parts;
  if (!report.counters.empty()) {
    parts.push_back(render_counters(report.counters, options));
  } else if (report.shows_comparison) {
    parts.push_back(render_text(view_of(comparison_of(report), options.charset, options.shows_all),
                                options.painter, options.width));
  }
  for (Document& document : documents_of(report))
    parts.push_back(render_text(std::move(document), options.painter, options.width));
  if (report.verdict != nullptr) {
    parts.push_back(
        render_text(view_of(*report.verdict, options.charset, options.shows_all), options.painter));
  }
  return join(parts, "\n");
}

std::string render_markdown(const Report& report, const RenderOptions& options) {
  std::string comment;
  if (report.verdict != nullptr)
    comment = render_markdown(view_of(*report.verdict, Charset::Unicode, options.shows_all));
  if (report.shows_comparison)
    comment += render_markdown(view_of(comparison_of(report), Charset::Unicode, options.shows_all));
  if (!options.shows_all) comment = fit_to_comment(std::move(comment));
  const std::vector<std::string> parts = transformed(
      documents_of(report), [](const Document& document) { return render_markdown(document); });
  return comment + (report.shows_comparison && !parts.empty() ? "\n" : "") + join(parts, "\n");
}

std::string render_csv(const Report& report, const RenderOptions& /*options*/) {
  if (report.rows) return render_csv(report.rows());
  return render_csv(
      rows_of(comparison_of(report), report.verdict != nullptr ? *report.verdict : Verdict{}));
}

}  // namespace harness
