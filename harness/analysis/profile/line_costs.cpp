#include "harness/analysis/profile/line_costs.hpp"

#include <algorithm>

#include "harness/binary/symbol_name.hpp"

namespace harness::profile {
namespace {

void add_stretch(const Executed::Spot& spot, std::vector<Profile::Stretch>& stretches) {
  if (stretches.empty() || stretches.back().end != spot.address ||
      stretches.back().cost != spot.cost) {
    stretches.push_back({spot.address, spot.address, spot.cost});
  }
  stretches.back().end += std::max<uint64_t>(spot.length, 1);
}

void add_inlined(uint32_t module, const DebugInfo& debug, const Executed& executed, Draft& draft) {
  std::vector<uint64_t> sums = {0};
  std::vector<uint64_t> addresses;
  for (const Executed::Spot& spot : executed.spots) {
    sums.push_back(sums.back() + spot.cost);
    addresses.push_back(spot.address);
  }
  std::map<std::pair<uint32_t, std::string_view>, Profile::Inlined> found;
  debug.for_each_inlined(addresses, [&](const DebugInfo::InlinedCopy& copy) {
    const auto [first, last] = executed.between(copy.start, copy.end);
    const uint64_t cost = sums[last] - sums[first];
    const auto host = cost != 0 ? draft.index.find(module, copy.start) : std::nullopt;
    if (!host) return;
    Profile::Inlined& inlined = found[{*host, copy.symbol}];
    inlined.file = draft.files.place_of(copy.file);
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
  std::map<std::pair<uint32_t, SourceLine>, uint64_t> own_lines;
  for (const Executed::Spot& spot : executed.spots) {
    const SourceLine place = draft.files.line_at(file, spot.address);
    const std::optional<uint32_t> function = draft.index.find(module, spot.address);
    const bool is_folded = function && !draft.profile.bodies[*function].folded.empty();
    if (place.file != Profile::kNone) {
      Profile::Line& line = draft.files[place];
      line.cost += spot.cost;
      if (are_counts && !is_folded) line.hits = std::max(line.hits.value_or(0), spot.cost);
    }
    if (!function) continue;
    Profile::Body& body = draft.profile.bodies[*function];
    add_stretch(spot, body.stretches);
    if (are_counts) body.instructions_run = body.instructions_run.value_or(0) + 1;
    if (place.file != Profile::kNone) own_lines[{*function, place}] += spot.cost;
  }
  for (const auto& [key, cost] : own_lines) {
    draft.profile.bodies[key.first].lines.push_back({key.second.file, key.second.line, cost});
  }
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
    function.file = draft.files.path(draft.files.place_of(first.file));
    function.line = first.line;
  }
}

}  // namespace harness::profile
