#pragma once

#include <string>

#include "harness/report/report.hpp"

namespace harness {

/// One HTML file that needs no other file and no network, with every part that the runs have.
std::string render_html(const Report& report, const RenderOptions& options);

}  // namespace harness
