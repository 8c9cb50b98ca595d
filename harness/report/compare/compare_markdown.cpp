#include "harness/report/compare/compare_view.hpp"

namespace harness {
namespace {

std::string figure_text(const Figure& figure) {
  std::string text = figure.value.text + figure.value_marks;
  if (!figure.interval.empty()) text += " " + figure.interval;
  if (figure.ratio.text.empty()) return text;
  return text + " (" + figure.ratio.text + figure.ratio_marks +
         (figure.is_noise ? ", noise)" : ")");
}

/// The mix is a table of its own. Empty if there are no such columns.
std::string table_of(const ScopeView& scope, bool is_mix) {
  Grid grid{{{"run"}}};
  for (const ScopeView::Row& row : scope.rows) grid.rows.push_back({{row.name}});
  for (const FigureColumn& column : scope.columns) {
    if ((column.group == FigureColumn::Group::Mix) != is_mix) continue;
    if (is_mix) grid.headings.front().text = "share of instructions (" + column.source + ")";
    grid.headings.push_back({column.title + (is_mix ? "" : " (" + column.source + ")"), true});
    for (size_t index = 0; index < scope.rows.size(); ++index) {
      const Cell& absence = scope.rows[index].absence;
      const bool says_absence = grid.headings.size() == 2 && !absence.text.empty();
      grid.rows[index].push_back(says_absence ? absence : Cell{figure_text(column.figures[index])});
    }
  }
  return grid.headings.size() == 1 ? "" : render_markdown(grid) + "\n";
}

/// Each item starts with `lead`, so that no label can start a list or a heading of its own.
std::string list_of(const std::string& lead, const std::vector<std::string>& texts) {
  std::string list;
  for (const std::string& text : texts) list += "- " + lead + " " + markdown_text(text) + "\n";
  return list;
}

std::string paragraph(const std::string& text) { return text.empty() ? "" : text + "\n"; }

}  // namespace

std::string render_markdown(const CompareView& view) {
  std::string text = paragraph(render_markdown(remarks_of(Remark::Kind::Failure, view.failures)) +
                               render_markdown(remarks_of(Remark::Kind::Warning, view.warnings)));
  for (const ScopeView& scope : view.scopes) {
    text += "### " + markdown_text(scope.title) + "\n\n" + table_of(scope, false) +
            table_of(scope, true);
  }
  for (const Document::Part& part : view.changes) text += render_markdown(part).substr(1) + "\n";
  if (!view.key.empty()) text += markdown_text(view.key) + "\n\n";
  for (const Footnote& note : view.footnotes) text += list_of(note.mark, {note.text});
  return text + list_of("Method:", view.methods) + list_of("Note:", view.notes);
}

std::string render_markdown(const GateView& view) {
  return "## " + markdown_text(view.headline.text) + "\n\n" +
         paragraph(view.rows.rows.empty() ? "" : render_markdown(view.rows)) +
         paragraph(render_markdown(view.remarks));
}

}  // namespace harness
