#pragma once

#include <string>

#include "harness/report/markup.hpp"

/// Text tables that fit the width of a page.
namespace harness {

/// Names and paths that are too long are shortened.
std::string render_shortened(Grid grid, const Painter& painter, size_t width);

/// The last column holds sentences, which are wrapped. The headings are left out.
std::string render_wrapped(const Grid& grid, const Painter& painter, size_t width);

}  // namespace harness
