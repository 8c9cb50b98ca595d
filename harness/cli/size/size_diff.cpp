#include <algorithm>

#include "harness/analysis/size/diff_limits.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/size/size_inputs.hpp"
#include "harness/cli/size/size_parts.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/size/diff_view.hpp"
#include "harness/report/size/size_formats.hpp"
#include "harness/result/result_file.hpp"

namespace harness::cli {
namespace {

void check_options(const SizeOptions& options) {
  if (!options.why.empty() || !options.functions.empty()) {
    throw Error("--why and --function are for one file", "name only one, or drop them");
  }
}

/// One for each file, or "". A single map is that of the only ELF file.
std::vector<std::string> maps_for(const std::vector<InputKind>& kinds, const SizeOptions& options) {
  std::vector<std::string> maps(kinds.size());
  if (options.maps.empty()) return maps;
  if (static_cast<size_t>(std::count(kinds.begin(), kinds.end(), InputKind::Object)) !=
      options.maps.size()) {
    throw Error("the maps and the ELF files differ in number",
                "give --map once for each ELF file, in their order");
  }
  auto next = options.maps.begin();
  for (size_t side = 0; side < kinds.size(); ++side) {
    if (kinds[side] == InputKind::Object) maps[side] = *next++;
  }
  return maps;
}

/// The last run with sizes: of a saved comparison, the new one.
SizeDetail saved_inventory(const std::string& path, int& revision) {
  const std::vector<Run> runs = read_result_file(path).runs;
  const auto has_sizes = [](const Run& run) { return run.size_detail != nullptr; };
  const auto last = std::find_if(runs.rbegin(), runs.rend(), has_sizes);
  if (last == runs.rend()) {
    throw Error(quote(path) + " holds no sizes by function",
                "save it with harness size FILE --save");
  }
  revision = last->revision;
  SizeDetail detail = *last->size_detail;
  if (std::count_if(runs.begin(), runs.end(), has_sizes) > 1) {
    detail.warnings.push_back("of its runs the last is used, " + quote(last->label));
  }
  return detail;
}

SizeDetail inventory_of(const std::string& file, InputKind kind, const std::string& map,
                        const SizeOptions& options) {
  if (kind == InputKind::Table) return read_table_file(file);
  if (kind == InputKind::Map) return inventory_with_map("", file, options);
  return map.empty() ? take_inventory(file, {.regions = options.regions})
                     : inventory_with_map(file, map, options);
}

Result runs_of(const SizeOptions& options) {
  const std::vector<InputKind> kinds = {kind_of_input(options.files[0]),
                                        kind_of_input(options.files[1])};
  const std::vector<std::string> maps = maps_for(kinds, options);
  Result result;
  for (size_t side = 0; side < kinds.size(); ++side) {
    const std::string& file = options.files[side];
    int revision = kRevision;
    result.runs.push_back(size_run(
        kinds[side] == InputKind::Result ? saved_inventory(file, revision)
                                         : inventory_of(file, kinds[side], maps[side], options),
        side == 1 && !options.report.label.empty() ? options.report.label : file,
        options.report.save_path.has_value()));
    result.runs.back().revision = revision;
  }
  return result;
}

SizeDiff diff_by(const Result& result, const std::string& by, const SizeOptions& options) {
  return diff_of(*result.runs[0].size_detail, *result.runs[1].size_detail,
                 {by, options.group_templates, options.keep_clones});
}

std::string report_of(const Result& result, const SizeDiff& diff, const SizeOptions& options,
                      const SizeOutput& output) {
  if (output.is_sheet()) {
    for (const std::string& warning : diff_warnings(result, diff)) {
      print_warning(warning);
    }
    return render_csv(diff_rows(diff, options.report.top.value_or(SIZE_MAX)));
  }
  return output.render(view_of(result, diff, options.report.top.value_or(kUsualRows)));
}

}  // namespace

int run_size_diff(const SizeOptions& options, const SizeOutput& output) {
  check_options(options);
  const Result result = runs_of(options);
  std::vector<SizeDiff> diffs;
  diffs.push_back(diff_by(result, options.by, options));
  const std::string report = report_of(result, diffs[0], options, output);
  const std::vector<Limit>& limits = options.limits;
  if (limits.empty()) return output.finish(result, report, nullptr);

  // What a limit names does not depend on what is shown.
  if (!options.by.empty()) diffs[0] = diff_by(result, "", options);
  if (std::any_of(limits.begin(), limits.end(),
                  [](const Limit& limit) { return limit.scope.has_value(); })) {
    for (const std::string by : {"section", "file", "library"}) {
      // A list that sums its variables does not say which files they are in.
      if (!diffs[0].has_list || (by == "file" && diffs[0].is_functions_only))
        diffs.push_back(diff_by(result, by, options));
    }
  }
  const DiffTrial trial = trial_of(result, diffs, limits);
  const Verdict verdict = apply_limits(trial.comparison, trial.limits);
  return output.finish(result, report, &verdict);
}

}  // namespace harness::cli
