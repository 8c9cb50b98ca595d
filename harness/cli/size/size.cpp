#include <algorithm>
#include <array>

#include "harness/analysis/size/function_list.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/size/size_inputs.hpp"
#include "harness/cli/size/size_parts.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/size/size_formats.hpp"
#include "harness/result/result_file.hpp"

namespace harness::cli {
namespace {

Grouping grouping_of(const std::string& by) {
  return by == "section"    ? Grouping::Section
         : by == "variable" ? Grouping::Variable
         : by == "file"     ? Grouping::File
         : by == "library"  ? Grouping::Library
                            : Grouping::Function;
}

SizeDetail saved_inventory(const std::string& path, const SizeOptions& options) {
  if (!options.maps.empty() || !options.functions.empty() || !options.regions.empty()) {
    throw Error("--map, --function and --region need the file itself, not a saved result",
                "name the ELF file");
  }
  const Result result = read_result_file(path);
  if (result.runs.size() != 1 || !result.runs.front().size_detail) {
    throw Error(quote(path) + " is not the result of harness size for one file",
                "name an ELF file, or see harness compare");
  }
  return *result.runs.front().size_detail;
}

SizeDetail inventory_of(const std::string& file, const std::string& map,
                        const SizeOptions& options) {
  const InputKind kind = kind_of_input(file);
  if (kind == InputKind::Result) return saved_inventory(file, options);
  if (kind == InputKind::Table) {
    if (!options.maps.empty() || !options.functions.empty() || !options.regions.empty()) {
      throw Error("--map, --function and --region need the file itself, not a list of functions",
                  "name the ELF file");
    }
    return read_table_file(file);
  }
  if (!map.empty()) return inventory_with_map(file, map, options);
  // Only a saved result and the error for a function that is gone show what was inlined.
  const bool inlined = options.report.save_path || !options.functions.empty();
  SizeDetail detail = take_inventory(file, {.regions = options.regions,
                                            .inlined = inlined,
                                            .runtime_lines = inlined || options.by == "file"});
  if (!is_linked(detail) && !options.regions.empty()) {
    throw Error(quote(file) + " is not linked, so it lies in no region", "drop --region");
  }
  return detail;
}

/// A sheet has no room for sentences, so they go to standard error.
std::string render_sheet(const SizeDetail& detail, std::vector<SizeRow> rows,
                         const std::vector<std::string>& remarks) {
  for (const auto* list : {&detail.warnings, &remarks}) {
    for (const std::string& line : *list) print_warning(line);
  }
  const Grid grid = sheet_of(detail, std::exchange(rows, {}));
  return render_csv(grid);
}

std::string report_of(const SizeDetail& detail, const SizeOptions& options,
                      const SizeOutput& output) {
  const bool is_sheet = output.is_sheet();
  const size_t top = options.report.top.value_or(is_sheet ? SIZE_MAX : kUsualRows);
  constexpr size_t kWidestWhole = 200;  // what is searched is not to be shortened much
  const size_t width = top == SIZE_MAX ? kWidestWhole : 0;
  if (!options.functions.empty()) {
    const Footprint footprint = footprint_of(detail, options.functions);
    const std::vector<SizeRow> rows = largest_of(detail, footprint.items, top, "symbol");
    return is_sheet ? render_sheet(detail, rows, holes_of(footprint))
                    : output.render(view_of(detail, footprint, rows), width);
  }
  if (is_function_list(detail)) check_division(detail, options.by);
  if (options.by.empty() && !is_sheet && !is_function_list(detail))
    return output.render(overview_of(detail, options.report.top), width);
  const Grouping by = grouping_of(options.by);
  std::vector<SizeRow> rows = break_down(detail, by, top);
  if (!is_sheet) return output.render(view_of(detail, by, rows), width);
  if (by == Grouping::Function && !has_only_functions(detail) && !is_guessed(detail, "size"))
    close_table(rows);
  return render_sheet(detail, std::move(rows), {});
}

}  // namespace

int run_size(const Arguments& arguments) {
  const std::optional<SizeOptions> parsed = parse_size_options(arguments);
  if (!parsed) return EXIT_SUCCESS;
  const SizeOptions& options = *parsed;
  const SizeOutput output(options);
  if (options.files.size() == 2) return run_size_diff(options, output);

  std::string file = options.files.empty() ? "" : options.files.front();
  std::string map = options.maps.empty() ? "" : options.maps.front();
  if (map.empty() && is_map_file(file)) std::swap(file, map);
  if (map.empty() && !options.why.empty()) {
    throw Error("--why needs the linker's map",
                "link with -Wl,-Map=FILE,--cref and give --map FILE");
  }
  if (file.empty() && !options.functions.empty()) {
    throw Error("--function needs the code, which a map lacks", "name the ELF file too");
  }
  std::string label = options.report.label;
  if (label.empty()) label = file.empty() ? map : file;
  Result result;
  result.runs.push_back(
      size_run(inventory_of(file, map, options), label, options.report.save_path.has_value()));
  const SizeDetail& detail = *result.runs.front().size_detail;
  return output.finish(result, options.why.empty() ? report_of(detail, options, output)
                                                   : explain_why(detail, map, options, output));
}

}  // namespace harness::cli
