#include "harness/analysis/profile/executed.hpp"

#include <algorithm>

namespace harness::profile {

void Executed::merge() {
  std::ranges::sort(spots, {}, &Spot::address);
  std::vector<Spot> merged;
  for (const Spot& spot : spots) {
    if (merged.empty() || merged.back().address != spot.address) {
      merged.push_back(spot);
    } else {
      merged.back().cost += spot.cost;
    }
  }
  std::erase_if(merged, [](const Spot& spot) { return spot.cost == 0 || spot.cost > INT64_MAX; });
  spots = std::move(merged);
}

std::pair<size_t, size_t> Executed::between(uint64_t start, uint64_t end) const {
  const auto place = [&](uint64_t address) {
    return static_cast<size_t>(std::ranges::lower_bound(spots, address, {}, &Spot::address) -
                               spots.begin());
  };
  return {place(start), place(end)};
}

std::vector<Executed> executed_in(const Recording& recording,
                                  const std::map<uint32_t, uint32_t>& places, size_t count) {
  std::vector<Executed> modules(count);
  const std::vector<EdgeCount>& passages = recording.total.value().profile.edges;
  std::vector<uint64_t> counts;  // corrections are negative, and wrap
  for (size_t index = 0; index < passages.size(); ++index) {
    const EdgeCount& passage = passages[index];
    const CodeBlock& block = recording.code[passage.block];
    counts.resize(block.lengths.size());
    for (size_t place = passage.first; place < counts.size(); ++place) {
      counts[place] += static_cast<uint64_t>(passage.count);
    }
    if (passage.from != EdgeCount::kNoBlock && passage.count > 0) {
      const CodeBlock& from = recording.code[passage.from];
      const uint64_t last = from.address + from.bytes.size() - from.lengths.back() - from.bias;
      const uint64_t next = block.module == from.module ? block.address - block.bias : kElsewhere;
      modules[places.at(from.module)].edges[{last, next}] += static_cast<uint64_t>(passage.count);
    }
    if (index + 1 < passages.size() && passages[index + 1].block == passage.block) continue;
    uint64_t address = block.address - block.bias;
    for (size_t place = 0; place < counts.size(); address += block.lengths[place++]) {
      modules[places.at(block.module)].spots.push_back(
          {address, counts[place], block.lengths[place]});
    }
    counts.clear();
  }
  for (Executed& module : modules) module.merge();
  return modules;
}

}  // namespace harness::profile
