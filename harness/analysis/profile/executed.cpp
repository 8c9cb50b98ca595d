#include "harness/analysis/profile/executed.hpp"

#include <algorithm>

namespace harness::profile {

void Executed::merge() {
  std::ranges::sort(costs, {}, &AddressCost::address);
  size_t kept = 0;
  for (const AddressCost& entry : costs) {
    if (kept != 0 && costs[kept - 1].address == entry.address) {
      costs[kept - 1].cost += entry.cost;
    } else {
      costs[kept++] = entry;
    }
  }
  costs.resize(kept);
  std::erase_if(costs,
                [](const AddressCost& entry) { return entry.cost == 0 || entry.cost > INT64_MAX; });
}

std::pair<size_t, size_t> Executed::between(uint64_t start, uint64_t end) const {
  const auto position = [&](uint64_t address) {
    return static_cast<size_t>(std::ranges::lower_bound(costs, address, {}, &AddressCost::address) -
                               costs.begin());
  };
  return {position(start), position(end)};
}

std::vector<Executed> executed_in(const Recording& recording,
                                  const std::map<uint32_t, uint32_t>& module_indices,
                                  size_t count) {
  std::vector<Executed> modules(count);
  const std::vector<EdgeCount>& edges = recording.total.value().profile.edges;
  std::vector<uint64_t> counts;  // corrections are negative, and wrap
  for (size_t index = 0; index < edges.size(); ++index) {
    const EdgeCount& edge = edges[index];
    const CodeBlock& block = recording.code[edge.block];
    counts.resize(block.lengths.size());
    for (size_t position = edge.first; position < counts.size(); ++position) {
      counts[position] += static_cast<uint64_t>(edge.count);
    }
    if (edge.from != EdgeCount::kNoBlock && edge.count > 0) {
      const CodeBlock& from = recording.code[edge.from];
      const uint64_t last = from.address + from.bytes.size() - from.lengths.back() - from.bias;
      const uint64_t next = block.module == from.module ? block.address - block.bias : kElsewhere;
      modules[module_indices.at(from.module)].edges.push_back(
          {last, next, static_cast<uint64_t>(edge.count)});
    }
    if (index + 1 < edges.size() && edges[index + 1].block == edge.block) continue;
    uint64_t address = block.address - block.bias;
    for (size_t position = 0; position < counts.size(); address += block.lengths[position++]) {
      modules[module_indices.at(block.module)].costs.push_back(
          {address, counts[position], block.lengths[position]});
    }
    counts.clear();
  }
  for (Executed& module : modules) {
    module.merge();
    std::ranges::sort(module.edges, {}, &Executed::Edge::from);
  }
  return modules;
}

}  // namespace harness::profile
