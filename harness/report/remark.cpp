#include "harness/report/remark.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/report/grid.hpp"

namespace harness {
namespace {

/// In the order of Remark::Kind.
constexpr auto kRemarkLabels = std::to_array<std::pair<std::string_view, Style>>({
    {"Note:", Style::Faint},
    {"Unavailable:", Style::Faint},
    {"Warning:", Style::Caution},
    {"Failed:", Style::Bad},
    {"Most of it:", Style::Caution},
    {"Cannot judge:", Style::Bad},
});

Style label_style(const Remark& remark) {
  return kRemarkLabels.at(static_cast<size_t>(remark.kind)).second;
}

}  // namespace

Remarks remarks_of(Remark::Kind kind, const std::vector<std::string>& texts) {
  return transformed(texts, [&](const std::string& text) { return Remark{kind, text}; });
}

std::string label_of(const Remark& remark) {
  return std::string(kRemarkLabels.at(static_cast<size_t>(remark.kind)).first);
}

std::string render_text(const Remarks& remarks, const Painter& painter, std::string_view prefix) {
  std::string text;
  for (const Remark& remark : remarks) {
    text += fmt::format("{}{} {}\n", prefix,
                        painter.paint(lower_case(label_of(remark)), label_style(remark)),
                        printable(remark.text));
  }
  return text;
}

std::string render_markdown(const Remarks& remarks) {
  std::string text;
  for (const Remark& remark : remarks) {
    text += fmt::format("- {0}{1}{0} {2}\n", label_style(remark) == Style::Faint ? "" : "**",
                        label_of(remark), markdown_text(remark.text));
  }
  return text;
}

}  // namespace harness
