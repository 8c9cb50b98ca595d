#include "harness/analysis/profile/line_costs.hpp"

#include <algorithm>

#include "harness/base/lists.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::profile {
namespace {

void add_range(const Executed::AddressCost& entry, std::vector<Profile::CodeRange>& ranges) {
  if (ranges.empty() || ranges.back().end != entry.address || ranges.back().cost != entry.cost) {
    ranges.push_back({entry.address, entry.address, entry.cost});
  }
  ranges.back().end += std::max<uint64_t>(entry.length, 1);
}

void merge_lines(std::vector<Profile::LineCost>& lines) {
  const auto place = [](const Profile::LineCost& one) { return std::pair(one.file, one.line); };
  std::ranges::sort(lines, {}, place);
  size_t kept = 0;
  for (const Profile::LineCost& each : lines) {
    if (kept != 0 && place(lines[kept - 1]) == place(each)) {
      lines[kept - 1].cost += each.cost;
    } else {
      lines[kept++] = each;
    }
  }
  lines.resize(kept);
  lines.shrink_to_fit();
}

void add_inlined(uint32_t module, const DebugInfo& debug, const Executed& executed, Draft& draft) {
  const auto addresses = transformed(executed.costs, &Executed::AddressCost::address);
  std::vector<uint64_t> sums;  // up to each cost; made only if anything was inlined
  std::map<std::pair<uint32_t, std::string_view>, Profile::Inlined> found;
  debug.for_each_inlined(addresses, [&](const DebugInfo::InlinedCopy& copy) {
    if (sums.empty()) {
      sums.push_back(0);
      for (const Executed::AddressCost& entry : executed.costs)
        sums.push_back(sums.back() + entry.cost);
    }
    const auto [first, last] = executed.between(copy.start, copy.end);
    const uint64_t cost = sums[last] - sums[first];
    const auto host = cost != 0 ? draft.index.find(module, copy.start) : std::nullopt;
    if (!host) return;
    Profile::Inlined& inlined = found[{*host, copy.symbol}];
    inlined.file = draft.files.index_of(copy.file);
    inlined.line = copy.line;
    inlined.self += cost;
    if (!copy.is_in_itself) inlined.inclusive += cost;
    if (!copy.within.empty()) found[{*host, copy.within}].self -= cost;
  });
  for (auto& [key, inlined] : found) {
    if (inlined.inclusive == 0) continue;
    if (inlined.self > inlined.inclusive)
      inlined.self = 0;  // a copy sticks out of the one around it
    inlined.name = demangle(key.second);
    draft.profile.bodies[key.first].inlined.push_back(std::move(inlined));
  }
}

}  // namespace

void add_line_costs(uint32_t module, const Executed& executed, bool are_counts, Draft& draft) {
  const Module* const file = draft.index.module(module);
  std::optional<uint32_t> last;  // the function whose lines are not merged yet
  for (const Executed::AddressCost& entry : executed.costs) {
    const SourceLine location = draft.files.line_at(file, entry.address);
    const std::optional<uint32_t> function = draft.index.find(module, entry.address);
    const bool is_folded = function && !draft.profile.bodies[*function].folded.empty();
    if (location.file != Profile::kNone) {
      Profile::Line& line = draft.files[location];
      line.cost += entry.cost;
      if (are_counts && !is_folded) line.hits = std::max(line.hits.value_or(0), entry.cost);
    }
    if (!function) continue;
    if (last && last != function) merge_lines(draft.profile.bodies[*last].lines);
    last = function;
    Profile::Body& body = draft.profile.bodies[*function];
    add_range(entry, body.ranges);
    if (are_counts) body.instructions_run = body.instructions_run.value_or(0) + 1;
    if (location.file != Profile::kNone)
      body.lines.push_back({location.file, location.line, entry.cost});
  }
  if (last) merge_lines(draft.profile.bodies[*last].lines);
  if (file != nullptr && file->debug() != nullptr)
    add_inlined(module, *file->debug(), executed, draft);
}

void locate_functions(Draft& draft) {
  for (size_t index = 0; index < draft.functions.size(); ++index) {
    Function& function = draft.functions[index];
    const Module* const module = draft.index.module(draft.profile.bodies[index].module);
    if (module == nullptr || module->debug() == nullptr || !function.address) continue;
    const DebugInfo::Frame first = module->debug()->first_line_at(*function.address);
    if (first.line == 0) continue;
    function.file = draft.files.path(draft.files.index_of(first.file));
    function.line = first.line;
  }
}

}  // namespace harness::profile
