#include "harness/analysis/coverage.hpp"
#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/profile/profile_parts.hpp"

namespace harness::profile_view {

std::string remedy_for_lines(const Run& run) {
  bool has_source = false;
  bool has_marks = false;
  for (size_t index = 0; index < run.functions.size(); ++index) {
    const Profile::Body& body = run.profile->bodies[index];
    has_source = has_source || (body.is_user && !run.functions[index].file.empty());
    has_marks = has_marks || body.instructions_run || !body.ranges.empty();
  }
  std::vector<std::string> steps;
  if (!has_source) steps.emplace_back("build with -g");
  if (run.profile->is_probed && !has_marks) steps.emplace_back("instrument with --coverage");
  if (run.profile->samples) steps.emplace_back("profile without --sample");
  return steps.empty() ? "build with -g" : join(steps, " and ");
}

Document::Part coverage_part(const Run& run, size_t max_rows) {
  Document::Part part{"Coverage of your code, in this build",
                      {{{"functions", true},
                        {"", true},
                        {"lines", true},
                        {"", true},
                        {"branches", true},
                        {"", true},
                        {"file"}}}};
  const std::vector<Coverage> files = coverage_of(run);
  const auto add = [&](const Coverage& coverage, const Cell& name) {
    std::vector<Cell>& row = part.grid.rows.emplace_back();
    for (const Coverage::Part& each : {coverage.functions, coverage.lines, coverage.branches}) {
      row.push_back(
          {each.all != 0 ? with_commas(each.covered) + "/" + with_commas(each.all) : "-"});
      row.push_back({percent_text(each.covered, each.all), Style::Faint});
    }
    row.push_back(name);
  };
  for (const Coverage& file : files) {
    if (part.grid.rows.size() < max_rows)
      add(file, {file.file.empty() ? "[no source]" : file.file});
  }
  note_more(files.size(), part);
  const Coverage total = total_of(files);
  if (files.size() > 1) add(total, {"total", Style::Bold});
  std::vector<std::string> missed;
  for (size_t index = 0; index < run.functions.size() && missed.size() < max_rows; ++index) {
    const Profile::Body& body = run.profile->bodies[index];
    if (body.is_user && !body.covered.value_or(true))
      missed.push_back(brief_name(run.functions[index].name));
  }
  if (!missed.empty()) {
    const bool are_all = missed.size() == total.functions.all - total.functions.covered;
    part.notes.push_back("never ran: " + join(missed, ", ") + (are_all ? "" : ", ..."));
  }
  if (total.lines.unknown != 0) {
    part.notes.push_back("nothing is known of " + plural(total.lines.unknown, "more line"));
  }
  if (total.lines.all + total.lines.unknown == 0)
    part.notes.push_back("for lines, " + remedy_for_lines(run));
  return part;
}

}  // namespace harness::profile_view
