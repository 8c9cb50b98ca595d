#pragma once

#include <string>

#include "harness/report/report.hpp"

/// The formats that show the tables of any report.
namespace harness {

std::string render_text(const Report& report, const RenderOptions& options);
std::string render_markdown(const Report& report, const RenderOptions& options);
std::string render_csv(const Report& report, const RenderOptions& options);

}  // namespace harness
