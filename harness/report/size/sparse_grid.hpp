#pragma once

#include <algorithm>

#include "harness/report/markup.hpp"

namespace harness {

/// Removes the columns that have no text in any row.
inline void drop_empty_columns(Grid& grid) {
  for (size_t column = grid.headings.size(); column-- > 0;) {
    if (std::any_of(grid.rows.begin(), grid.rows.end(),
                    [&](const std::vector<Cell>& row) { return !row[column].text.empty(); })) {
      continue;
    }
    const auto offset = static_cast<std::ptrdiff_t>(column);
    grid.headings.erase(grid.headings.begin() + offset);
    for (std::vector<Cell>& row : grid.rows) row.erase(row.begin() + offset);
  }
}

}  // namespace harness
