#include "harness/report/profile/exports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/report/profile/profile_parts.hpp"
#include "harness/result/profile.hpp"

namespace harness {
namespace {

std::string frame_text(const std::string& name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ':');
  return text;
}

/// lcov ends a name at a comma, and takes two of one name for one function.
std::string lcov_functions(const std::vector<std::pair<const Function*, bool>>& functions) {
  std::map<std::string, std::pair<uint32_t, uint64_t>> by_symbol;
  for (const auto& [function, is_covered] : functions) {
    std::string symbol = printable(function->symbol.empty() ? function->name : function->symbol);
    std::ranges::replace(symbol, ',', ' ');
    auto& [line, calls] = by_symbol[symbol];
    line = function->line;
    calls += std::max<uint64_t>(function->calls.value_or(0), is_covered ? 1 : 0);
  }
  std::string places;
  std::string counts;
  size_t entered = 0;
  for (const auto& [symbol, facts] : by_symbol) {
    places += fmt::format("FN:{},{}\n", facts.first, symbol);
    counts += fmt::format("FNDA:{},{}\n", facts.second, symbol);
    if (facts.second != 0) ++entered;
  }
  return places + counts + fmt::format("FNF:{}\nFNH:{}\n", by_symbol.size(), entered);
}

/// Empty if no line of the file is known.
std::string lcov_lines(const Profile::File& file) {
  std::string branches;
  std::string lines;
  size_t ways_found = 0;
  size_t ways_taken = 0;
  size_t lines_found = 0;
  size_t lines_run = 0;
  for (const Profile::Line& line : file.lines) {
    if (!line.is_user || !line.hits) continue;
    lines += fmt::format("DA:{},{}\n", line.number, *line.hits);
    ++lines_found;
    if (*line.hits != 0) ++lines_run;
    for (size_t branch = 0; branch < line.branches.size(); ++branch) {
      const std::vector<uint64_t>& ways = line.branches[branch];
      const bool was_reached = std::ranges::any_of(ways, std::identity());
      for (size_t way = 0; way < ways.size(); ++way, ++ways_found) {
        branches += fmt::format("BRDA:{},{},{},{}\n", line.number, branch, way,
                                was_reached ? std::to_string(ways[way]) : "-");
        if (ways[way] != 0) ++ways_taken;
      }
    }
  }
  if (lines.empty()) return "";
  return branches + fmt::format("BRF:{}\nBRH:{}\n", ways_found, ways_taken) + lines +
         fmt::format("LF:{}\nLH:{}\n", lines_found, lines_run);
}

std::string lcov_records(const Run& run) {
  std::map<std::string, std::vector<std::pair<const Function*, bool>>> functions;
  for (size_t index = 0; index < run.functions.size(); ++index) {
    const Profile::Body& body = run.profile->bodies[index];
    if (body.is_user && body.covered)
      functions[run.functions[index].file].emplace_back(&run.functions[index], *body.covered);
  }
  std::string text;
  for (const Profile::File& file : run.profile->files) {
    const std::string lines = lcov_lines(file);
    if (lines.empty()) continue;
    text += "TN:\nSF:" + printable(file.path) + "\n" + lcov_functions(functions[file.path]) +
            lines + "end_of_record\n";
  }
  return text;
}

}  // namespace

std::vector<const Run*> profiled_runs(const Report& report) {
  std::vector<const Run*> runs;
  for (const Run& run : report.result->runs) {
    if (run.profile) runs.push_back(&run);
  }
  if (runs.empty())
    throw Error("this format needs a profile", "save one with harness profile --save");
  return runs;
}

std::string render_folded(const Report& report, const RenderOptions& /*options*/) {
  const std::vector<const Run*> runs = profiled_runs(report);
  std::string text;
  for (const Run* run : runs) {
    const std::vector<Profile::Node>& tree = run->profile->tree;
    std::vector<std::string> names;
    for (const Function& function : run->functions) names.push_back(frame_text(function.name));
    for (const Profile::Node& node : tree) {
      if (node.self == 0) continue;
      std::vector<uint32_t> chain = {node.function};
      for (uint32_t above = node.parent; above != Profile::kNone; above = tree[above].parent) {
        chain.push_back(tree[above].function);
      }
      if (runs.size() > 1) text += frame_text(run->label) + ";";
      for (size_t index = chain.size(); index-- > 0;)
        text += names[chain[index]] + (index != 0 ? ";" : " ");
      text += std::to_string(node.self) + "\n";
    }
  }
  return text;
}

std::string render_lcov(const Report& report, const RenderOptions& /*options*/) {
  const std::vector<const Run*> runs = profiled_runs(report);
  std::string text;
  for (const Run* run : runs) text += lcov_records(*run);
  if (!text.empty()) return text;
  throw Error(
      "the profile has no coverage of lines",
      report.is_one_thread ? "drop --thread" : profile_view::remedy_for_lines(*runs.front()));
}

}  // namespace harness
