#pragma once

#include <string>
#include <vector>

#include "harness/report/markup.hpp"

namespace harness {

/// A report of titled tables.
struct Document {
  struct Part {
    std::string title;
    Grid grid;  ///< it may have no rows
    std::vector<std::string> notes;
  };

  std::string title;
  std::string method;
  std::vector<Part> parts;
  std::vector<std::string> warnings;
};

/// Says how many of `all` rows the part lacks, if it lacks any.
void note_more(size_t all, Document::Part& part);

std::string render_text(const Document::Part& part, const Painter& painter);
std::string render_markdown(const Document::Part& part);

std::string render_text(const Document& document, const Painter& painter);
std::string render_markdown(const Document& document);

}  // namespace harness
