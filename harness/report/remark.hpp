#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/report/table.hpp"

namespace harness {

/// A sentence beside the tables, which every format shows after the label of its kind.
struct Remark {
  enum class Kind { Note, Unavailable, Warning, Failure, Culprits, Obstacle };
  Kind kind = Kind::Note;
  std::string text;
};

using Remarks = std::vector<Remark>;

Remarks remarks_of(Remark::Kind kind, const std::vector<std::string>& texts);

/// "Warning:", "Cannot judge:".
std::string label_of(const Remark& remark);

/// One line for each, after `prefix`. They are never wrapped, so that a log can be searched.
std::string render_text(const Remarks& remarks, const Painter& painter,
                        std::string_view prefix = "");

/// The items of a list.
std::string render_markdown(const Remarks& remarks);

}  // namespace harness
