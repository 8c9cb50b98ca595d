
#include "harness/analysis/size/function_list.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness {
namespace {

Grouping grouping_of(const std::string& by) {
  return by == "section"    ? Grouping::Section
         : by == "variable" ? Grouping::Variable
         : by == "file"     ? Grouping::File
         : by == "library"  ? Grouping::Library
                            : Grouping::Function;
}

Document size_document(const SizeAnalysis& analysis, const std::string& by,
                       std::optional<size_t> top) {
  constexpr size_t kDefaultSizeRows = 30;
  const size_t rows = top.value_or(kDefaultSizeRows);
  if (analysis.diff) return view_of(analysis.result, *analysis.diff, rows);
  const SizeDetail& detail = *analysis.result.runs.front().size_detail;
  if (analysis.why) return view_of(detail, *analysis.why, top.value_or(kDefaultRows));
  Document document;
  if (const std::optional<Footprint>& footprint = analysis.footprint) {
    document = view_of(detail, *footprint, largest_of(detail, *footprint, rows));
  } else if (by.empty() && !is_function_list(detail)) {
    document = overview_of(detail, top);
  } else {
    document = view_of(detail, grouping_of(by), break_down(detail, grouping_of(by), rows));
  }
  // A whole list is likely to be searched, so its names are not shortened much.
  constexpr size_t kWholeListWidth = 200;
  if (top == SIZE_MAX) document.min_width = kWholeListWidth;
  return document;
}

Grid size_rows(const SizeAnalysis& analysis, Grouping by, size_t top) {
  if (analysis.diff) return diff_rows(*analysis.diff, top);
  if (analysis.why) return why_rows(*analysis.why);
  const SizeDetail& detail = *analysis.result.runs.front().size_detail;
  if (analysis.footprint) return csv_rows_of(detail, largest_of(detail, *analysis.footprint, top));
  std::vector<SizeRow> rows = break_down(detail, by, top);
  if (by == Grouping::Function && !has_only_functions(detail) && !is_guessed(detail, "size"))
    close_table(rows);
  return csv_rows_of(detail, rows);
}

std::vector<std::string> size_warnings(const SizeAnalysis& analysis) {
  if (analysis.diff) return diff_warnings(analysis.result, *analysis.diff);
  if (analysis.why) return {};
  std::vector<std::string> warnings = analysis.result.runs.front().size_detail->warnings;
  if (!analysis.footprint) return warnings;
  for (std::string& hole : holes_of(*analysis.footprint)) warnings.push_back(std::move(hole));
  return warnings;
}

}  // namespace

Report size_report(const SizeAnalysis& analysis, const SizeRequest& request,
                   std::optional<size_t> top) {
  Report report{
      .result = &analysis.result, .shows_comparison = false, .warnings = size_warnings(analysis)};
  report.documents = [&analysis, by = request.by, top] {
    std::vector<Document> documents;
    documents.push_back(size_document(analysis, by, top));
    return documents;
  };
  report.rows = [&analysis, by = grouping_of(request.by), top] {
    return size_rows(analysis, by, top.value_or(SIZE_MAX));
  };
  return report;
}

}  // namespace harness
