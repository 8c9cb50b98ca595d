#include <algorithm>

#include "harness/base/text.hpp"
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
  Grid grid{{{scope.subject.empty() ? "run" : scope.subject}}};
  for (const ScopeView::Row& row : scope.rows) grid.rows.push_back({{row.name}});
  for (const FigureColumn& column : scope.columns) {
    if ((column.group == FigureColumn::Group::Mix) != is_mix) continue;
    if (is_mix) grid.headings.front().text = "share of instructions (" + column.source + ")";
    const std::string title = (column.series.empty() ? "" : column.series + ": ") + column.title;
    grid.headings.push_back(
        {title + (is_mix || column.source.empty() ? "" : " (" + column.source + ")"), true});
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

/// The lines that fit `room`, and then a paragraph that counts the others.
std::string first_lines(std::string_view text, size_t room) {
  if (text.size() <= room) return std::string(text);
  const size_t end = text.rfind('\n', room) + 1;
  const auto lines = static_cast<uint64_t>(std::ranges::count(text.substr(end), '\n'));
  return std::string(text.substr(0, end)) + "\nA comment has no room for " +
         plural(lines, "more line") + "; --all shows them.\n";
}

}  // namespace

std::string render_markdown(const CompareView& view) {
  std::string text = paragraph(render_markdown(remarks_of(Remark::Kind::Failure, view.failures)) +
                               render_markdown(remarks_of(Remark::Kind::Warning, view.warnings)));
  for (const ScopeView& scope : view.scopes) {
    text += "### " + markdown_text(scope.title) + "\n\n" + table_of(scope, false) +
            table_of(scope, true);
    if (!scope.rest.empty()) text += markdown_text(scope.rest) + "\n\n";
  }
  for (const Document::Part& part : view.changes) text += render_markdown(part).substr(1) + "\n";
  if (!view.key.empty()) text += markdown_text(view.key) + "\n\n";
  for (const Footnote& note : view.footnotes) text += list_of(note.mark, {note.text});
  return text + list_of("Method:", view.methods) + list_of("Note:", view.notes);
}

std::string render_markdown(const GateView& view) {
  return "## " + markdown_text(view.headline.text) + "\n" + render_markdown(view.checks) +
         render_markdown(view.blame) + "\n" + paragraph(render_markdown(view.remarks));
}

std::string fit_to_comment(std::string markdown) {
  constexpr size_t kRoom = 65'000;  // of 65,536, so that a job can add a heading
  constexpr size_t kLeastBlock = 1'000;
  if (markdown.size() <= kRoom) return markdown;
  for (size_t most = kRoom;; most -= most / 8) {
    std::string text;
    for (size_t start = 0; start < markdown.size();) {
      const size_t end = std::min(markdown.find("\n\n", start), markdown.size() - 1) + 1;
      text += first_lines(std::string_view(markdown).substr(start, end - start), most);
      start = end;
    }
    if (text.size() <= kRoom) return text;
    if (most < kLeastBlock) return first_lines(text, kRoom);
  }
}

}  // namespace harness
