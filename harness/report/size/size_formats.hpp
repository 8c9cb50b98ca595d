#pragma once

#include <string>

#include "harness/report/size/size_view.hpp"

namespace harness {

/// Sentences are wrapped, and long names shortened in the middle, to fit `width`.
std::string render_text(SizeView view, const Painter& painter, size_t width);

/// GitHub's Markdown.
std::string render_markdown(const SizeView& view);

}  // namespace harness
