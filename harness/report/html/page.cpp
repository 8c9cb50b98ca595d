#include "harness/report/html/page.hpp"

#include <fmt/format.h>

#include "harness/report/history/history_view.hpp"
#include "harness/report/html/assets.hpp"
#include "harness/report/html/parts.hpp"
#include "harness/report/stat/stat_view.hpp"

namespace harness {
namespace html {
namespace {

/// The markup holds none of the user's text. The script inserts that later, as text nodes.
constexpr std::string_view kPage =
    R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{}'; )"
    R"(script-src '{}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>harness report</title>
<style>{}</style>
</head>
<body>
<noscript>This page needs JavaScript. For one that does not, use harness report --format md.</noscript>
<script type="application/json" id="data">{}</script>
<script>{}</script>
</body>
</html>
)";

/// A part of the page is shown where its member, here or in whole_data(), is not null.
Data side_data(const Report& report, const Side& side) {
  const Run& run = *side.run;
  return Data::object({{"name", side.name},
                       {"method", run.backend.empty() ? "" : method_of(run)},
                       {"about", about_data(side)},
                       {"regions", regions_data(run)},
                       {"profile", profile_data(run, report)},
                       {"size", size_data(run)},
                       {"sizeChanges", size_changes_data(comparison_of(report), side)},
                       {"memory", memory_data(run)}});
}

Data whole_data(const Report& report) {
  if (report.history != nullptr) {
    return Data::object({{"runs", Data::row({})},
                         {"history", history_data(*report.history)},
                         {"verdict", verdict_data(report.verdict)},
                         {"warnings", history_warnings(*report.history)},
                         {"failures", Data::row({})}});
  }
  const Comparison& comparison = comparison_of(report);
  const CompareView view = view_of(comparison, Charset::Unicode, true);
  const auto side = [&](const Side& each) { return side_data(report, each); };
  return Data::object({{"runs", Data::list(comparison.sides, side)},
                       {"comparison", comparison_data(view)},
                       {"verdict", verdict_data(report.verdict)},
                       {"mix", mix_data(comparison)},
                       {"warnings", view.warnings},
                       {"failures", view.failures}});
}

}  // namespace
}  // namespace html

std::string render_html(const Report& report, const RenderOptions& /*options*/) {
  const html::PageAsset style = html::page_style();
  const html::PageAsset script = html::page_script();
  return fmt::format(html::kPage, style.hash, script.hash, style.text,
                     html::whole_data(report).json(), script.text);
}

}  // namespace harness
