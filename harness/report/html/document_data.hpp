#pragma once

#include "harness/report/document.hpp"
#include "harness/report/html/page_data.hpp"
#include "harness/result/result.hpp"

namespace harness::html {

/// Its text, or [text, style] if it has a style.
Data cell_data(const Cell& cell);

Data part_data(const Document::Part& part);

/// The value with its unit and the sign of its bound; "-" if there is none.
std::string counter_text(const Counter& counter);

/// "exact", "modelled, lower bound".
std::string source_text(const Counter& counter);

}  // namespace harness::html
