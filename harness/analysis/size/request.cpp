#include "harness/analysis/size/request.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "harness/analysis/size/function_list.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/analysis/size/map_inventory.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/binary/map/link_map.hpp"
#include "harness/result/input/result_file.hpp"

namespace harness {
namespace {

/// Whatever is none of the others counts as an object, whose reader says what is wrong with it.
enum class InputKind { Object, Map, Table, Result };

/// By its contents, or failing that by its name.
InputKind kind_of_input(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
      ::access(path.c_str(), R_OK) == 0) {
    if (is_object_file(path)) return InputKind::Object;
    const std::string text = read_text_file(path, "name an ELF file, a map, a result or a table");
    if (trim(text).starts_with('{')) return InputKind::Result;
    if (is_link_map(text)) return InputKind::Map;
    if (is_function_table(text)) return InputKind::Table;
  }
  const std::string name = lower_case(path);
  if (name.ends_with(".map")) return InputKind::Map;
  return name.ends_with(".csv") || name.ends_with(".tsv") ? InputKind::Table : InputKind::Object;
}

/// Of any input but a saved result. `map` is that of an object, or empty.
SizeDetail read_inventory(const std::string& file, InputKind kind, const std::string& map,
                          const InventoryOptions& options) {
  if (kind == InputKind::Table)
    return read_function_table(read_text_file(file, "name a CSV file of functions"), file);
  if (kind == InputKind::Map && map.empty())
    return map_inventory(read_link_map(file), options.regions);
  return map.empty() ? take_inventory(file, options)
                     : mapped_inventory(file, read_link_map(map), options.regions);
}

SizeDetail only_saved_inventory(const std::string& path) {
  const Result result = read_result_file(path);
  if (result.runs.size() != 1 || !result.runs.front().size_detail) {
    throw Error(quote(path) + " is not the result of harness size for one file",
                "name an ELF file, or see harness compare");
  }
  return *result.runs.front().size_detail;
}

SizeAnalysis analyse_one(const SizeRequest& request) {
  const bool has_file = !request.files.empty();
  const std::string& file = has_file ? request.files.front() : request.maps.front();
  const InputKind kind = has_file ? kind_of_input(file) : InputKind::Map;
  const std::string map = has_file && !request.maps.empty() ? request.maps.front() : "";
  const bool is_map_alone = kind == InputKind::Map && map.empty();
  if (!request.why.empty() && map.empty() && !is_map_alone) {
    throw Error("--why needs the linker's map",
                "link with -Wl,-Map=FILE,--cref and give --map FILE");
  }
  if (is_map_alone && !request.functions.empty())
    throw Error("--function needs the code, which a map lacks", "name the ELF file too");
  if ((kind == InputKind::Result || kind == InputKind::Table) &&
      (!map.empty() || !request.functions.empty() || !request.regions.empty())) {
    throw Error(std::string("--map, --function and --region need the file itself, not ") +
                    (kind == InputKind::Result ? "a saved result" : "a list of functions"),
                "name the ELF file");
  }

  // Only a whole result and the error for a function that is gone show what was inlined.
  const bool inlined = request.is_whole || !request.functions.empty();
  SizeDetail inventory = kind == InputKind::Result
                             ? only_saved_inventory(file)
                             : read_inventory(file, kind, map,
                                              {.regions = request.regions,
                                               .inlined = inlined,
                                               .runtime_lines = inlined || request.by == "file"});
  if (kind == InputKind::Object && map.empty() && !is_linked(inventory) && !request.regions.empty())
    throw Error(quote(file) + " is not linked, so it lies in no region", "drop --region");

  SizeAnalysis analysis;
  analysis.result.runs.push_back(size_run(
      std::move(inventory), request.label.empty() ? file : request.label, request.is_whole));
  const SizeDetail& detail = *analysis.result.runs.front().size_detail;
  if (!request.why.empty()) {
    LinkMap parsed = read_link_map(is_map_alone ? file : map);
    if (!request.why_extract.empty()) read_why_extract(parsed, request.why_extract);
    analysis.why.emplace();
    for (const std::string& name : request.why)
      append(*analysis.why, explain(name, parsed, detail));
  } else if (!request.functions.empty()) {
    analysis.footprint = footprint_of(detail, request.functions);
  } else if (is_function_list(detail)) {
    check_division(detail, request.by);
  }
  return analysis;
}

/// One for each file, or "". A single map is that of the only ELF file.
std::vector<std::string> maps_for(const std::vector<InputKind>& kinds, const SizeRequest& request) {
  std::vector<std::string> maps(kinds.size());
  if (request.maps.empty()) return maps;
  if (std::ranges::count(kinds, InputKind::Object) != std::ssize(request.maps)) {
    throw Error("the maps and the ELF files differ in number",
                "give --map once for each ELF file, in their order");
  }
  auto next = request.maps.begin();
  for (size_t side = 0; side < kinds.size(); ++side) {
    if (kinds[side] == InputKind::Object) maps[side] = *next++;
  }
  return maps;
}

/// The last run with sizes: of a saved comparison, the new one.
SizeDetail last_saved_inventory(const std::string& path, int& revision) {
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

SizeDiff diff_by(const Result& result, const std::string& by, const SizeRequest& request) {
  return diff_of(*result.runs[0].size_detail, *result.runs[1].size_detail,
                 {by, request.group_templates, request.keep_clones});
}

SizeAnalysis analyse_two(const SizeRequest& request) {
  const std::vector<InputKind> kinds = transformed(request.files, kind_of_input);
  const std::vector<std::string> maps = maps_for(kinds, request);
  SizeAnalysis analysis;
  for (size_t side = 0; side < kinds.size(); ++side) {
    const std::string& file = request.files[side];
    int revision = kRevision;
    analysis.result.runs.push_back(
        size_run(kinds[side] == InputKind::Result
                     ? last_saved_inventory(file, revision)
                     : read_inventory(file, kinds[side], maps[side], {.regions = request.regions}),
                 side == 1 && !request.label.empty() ? request.label : file, request.is_whole));
    analysis.result.runs.back().revision = revision;
  }
  analysis.diff = diff_by(analysis.result, request.by, request);
  return analysis;
}

}  // namespace

SizeAnalysis analyse_sizes(const SizeRequest& request) {
  return request.files.size() == 2 ? analyse_two(request) : analyse_one(request);
}

DiffTrial trial_of(const SizeAnalysis& analysis, const SizeRequest& request) {
  const Result& result = analysis.result;
  if (!analysis.diff) return {arrange(result, {{""}, "", true}), request.limits};

  // What a limit names does not depend on what is shown.
  std::vector<SizeDiff> diffs;
  diffs.push_back(request.by.empty() ? *analysis.diff : diff_by(result, "", request));
  if (std::ranges::any_of(request.limits,
                          [](const Limit& limit) { return limit.scope.has_value(); })) {
    for (const std::string by : {"section", "file", "library"}) {
      // A list that sums its variables does not say which files they are in.
      if (!diffs[0].has_list || (by == "file" && diffs[0].is_functions_only))
        diffs.push_back(diff_by(result, by, request));
    }
  }
  return trial_of(result, diffs, request.limits);
}

}  // namespace harness
