// Tarjan's algorithm, without recursion since a chain of calls may be of any length.

#include "harness/analysis/stack/components.hpp"

#include <algorithm>

namespace harness::stack {

std::vector<std::vector<size_t>> components_of(const Graph& graph, std::span<const size_t> roots) {
  constexpr size_t kUnseen = 0;
  constexpr size_t kPlaced = SIZE_MAX;
  struct Visit {
    size_t node;
    size_t height;  // of `open` with this node on top
    size_t next_edge = 0;
  };
  std::vector<std::vector<size_t>> components;
  std::vector<size_t> lowest(graph.size(), kUnseen);
  std::vector<size_t> open;
  std::vector<Visit> visits;
  const auto enter = [&](size_t node) {
    open.push_back(node);
    lowest[node] = open.size();
    visits.push_back({node, open.size()});
  };
  for (const size_t root : roots) {
    if (lowest[root] == kUnseen) enter(root);
    while (!visits.empty()) {
      Visit& visit = visits.back();
      const std::vector<Edge>& edges = graph[visit.node].edges;
      if (visit.next_edge < edges.size()) {
        const size_t callee = edges[visit.next_edge].callee;
        if (lowest[callee] == kUnseen) {
          enter(callee);
        } else {
          lowest[visit.node] = std::min(lowest[visit.node], lowest[callee]);
          ++visit.next_edge;
        }
        continue;
      }
      if (lowest[visit.node] == visit.height) {
        components.emplace_back(open.begin() + static_cast<ptrdiff_t>(visit.height - 1),
                                open.end());
        open.resize(visit.height - 1);
        for (const size_t member : components.back()) lowest[member] = kPlaced;
      }
      visits.pop_back();
    }
  }
  return components;
}

}  // namespace harness::stack
