#include "harness/report/document.hpp"

#include "harness/base/text.hpp"

namespace harness {

void note_more(size_t all, Document::Part& part) {
  if (all <= part.grid.rows.size()) return;
  part.notes.push_back(with_commas(all - part.grid.rows.size()) + " more; --all shows them");
}

std::string render_text(const Document::Part& part, const Painter& painter) {
  std::string text;
  if (!part.title.empty()) text += painter.paint(part.title, Style::Bold) + "\n";
  if (!part.grid.rows.empty()) text += render_grid(part.grid, painter);
  for (const std::string& note : part.notes)
    text += "  " + painter.paint(note, Style::Faint) + "\n";
  return text;
}

std::string render_text(const Document& document, const Painter& painter) {
  std::string text = painter.paint(document.title, Style::Bold);
  if (!document.method.empty()) text += painter.paint(" (" + document.method + ")", Style::Faint);
  text += "\n";
  for (const Document::Part& part : document.parts) text += "\n" + render_text(part, painter);
  if (!document.warnings.empty()) text += "\n";
  for (const std::string& warning : document.warnings) {
    text +=
        painter.paint("warning: ", Style::Caution) + painter.paint(warning, Style::Plain) + "\n";
  }
  return text;
}

std::string render_markdown(const Document::Part& part) {
  std::string text;
  if (!part.title.empty()) text += "\n### " + markdown_text(part.title) + "\n";
  if (!part.grid.rows.empty()) text += "\n" + render_markdown(part.grid);
  for (const std::string& note : part.notes) text += "\n" + markdown_text(note) + "\n";
  return text;
}

std::string render_markdown(const Document& document) {
  std::string text = "## " + markdown_text(document.title) + "\n";
  if (!document.method.empty()) text += "\n" + markdown_text(document.method) + "\n";
  for (const Document::Part& part : document.parts) text += render_markdown(part);
  for (const std::string& warning : document.warnings) {
    text += "\n**Warning:** " + markdown_text(warning) + "\n";
  }
  return text;
}

}  // namespace harness
