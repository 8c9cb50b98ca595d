#pragma once

#include <string>
#include <vector>

#include "harness/analysis/compare/comparison.hpp"

namespace harness {

struct PageOptions {
  std::vector<std::string> folders;  ///< to look in for sources and programs that have moved
  bool with_source = true;           ///< the text of sources, and disassembly
};

/// One HTML file that needs no other and no network, with every part that the runs have.
std::string render_html(const Comparison& comparison, const PageOptions& options);

}  // namespace harness
