#include "harness/analysis/stack/worst_paths.hpp"

#include <algorithm>
#include <set>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "harness/analysis/stack/components.hpp"

namespace harness::stack {
namespace {

/// Far beyond any memory, and exact in JSON.
constexpr uint64_t kMostBytes = uint64_t{1} << 53U;

uint64_t sum(uint64_t left, uint64_t right) { return std::min(left + right, kMostBytes); }

uint64_t product(uint64_t bytes, uint64_t times) {
  return times != 0 && bytes > kMostBytes / times ? kMostBytes : bytes * times;
}

StaticFrame frame_of(const Node& node, const std::optional<Edge>& edge, uint64_t times) {
  return {node.function, node.module, edge ? edge->held : node.peak, times,
          edge ? edge->site.value_or(node.address) : node.address};
}

}  // namespace

WorstPaths::WorstPaths(const Graph& graph, std::span<const size_t> roots)
    : graph_(graph), answers_(graph.size()), states_(graph.size(), State::New) {
  for (const std::vector<size_t>& members : components_of(graph, roots)) solve(members);
}

bool WorstPaths::is_head_of(size_t node, size_t component) const {
  return graph_[node].most_calls > 0 && answers_[node].component == component;
}

void WorstPaths::solve(const std::vector<size_t>& members) {
  constexpr size_t kMostCyclesSpelled = 64;  // each takes a search of the component
  for (const size_t node : members) answers_[node].component = components_.size();
  components_.emplace_back();
  if (solve_tail_calls(members)) return;
  std::vector<size_t> closers;
  for (const size_t node : members) {
    if (states_[node] == State::New) search(node, closers);
  }
  for (size_t index = 0; index < std::min(closers.size(), kMostCyclesSpelled); ++index) {
    answers_[closers[index]].cycle = shortest_cycle(closers[index]);
  }
  go_round(members);
}

/// A cycle of tail calls is a mere loop: each member can get as deep as any.
bool WorstPaths::solve_tail_calls(const std::vector<size_t>& members) {
  const size_t component = answers_[members.front()].component;
  std::unordered_map<size_t, std::vector<size_t>> callers;
  for (const size_t node : members) {
    for (const Edge& edge : graph_[node].edges) {
      if (answers_[edge.callee].component != component) continue;
      if (edge.held > 0) return false;
      callers[edge.callee].push_back(node);
    }
  }
  for (const size_t node : members) finish_node(node);
  const auto worst = [&](size_t node) { return answers_[node].worst; };
  std::vector<size_t> queue = {std::ranges::max(members, {}, worst)};
  for (size_t done = 0; done < queue.size(); ++done) {
    const uint64_t bytes = worst(queue[done]);
    for (const size_t caller : callers[queue[done]]) {
      if (states_[caller] == State::Finished || caller == queue.front()) continue;
      states_[caller] = State::Finished;
      answers_[caller].out = {bytes, Edge{queue[done], 0}};
      answers_[caller].worst = bytes;
      queue.push_back(caller);
    }
  }
  states_[queue.front()] = State::Finished;
  return true;
}

void WorstPaths::search(size_t start, std::vector<size_t>& closers) {
  const size_t component = answers_[start].component;
  std::vector<std::pair<size_t, size_t>> visits = {{start, 0}};
  states_[start] = State::Open;
  while (!visits.empty()) {
    const size_t node = visits.back().first;
    const size_t next_edge = visits.back().second++;
    if (next_edge == graph_[node].edges.size()) {
      finish_node(node);
      states_[node] = State::Finished;
      visits.pop_back();
      continue;
    }
    const size_t callee = graph_[node].edges[next_edge].callee;
    const bool is_loop = callee == node && graph_[node].edges[next_edge].held == 0;
    if (is_loop || is_head_of(callee, component)) continue;
    if (states_[callee] == State::New) {
      states_[callee] = State::Open;
      visits.emplace_back(callee, 0);
    } else if (states_[callee] == State::Open && !answers_[callee].cycle) {
      answers_[callee].cycle.emplace();
      closers.push_back(callee);
    }
  }
}

/// Goes by the callees that are finished, which leaves out the calls that close a cycle.
void WorstPaths::finish_node(size_t node) {
  Answer& answer = answers_[node];
  answer.out = {graph_[node].peak};
  const auto offer_to_head = [&](uint64_t bytes, const Edge& edge) {
    if (!answer.to_head || bytes > answer.to_head->bytes) answer.to_head = {bytes, edge};
  };
  for (const Edge& edge : graph_[node].edges) {
    const Answer& callee = answers_[edge.callee];
    if (is_head_of(edge.callee, answer.component)) {
      offer_to_head(edge.held, edge);
    } else if (states_[edge.callee] == State::Finished) {
      const bool is_inside = callee.component == answer.component;
      const uint64_t bytes = sum(edge.held, is_inside ? callee.out.bytes : callee.worst);
      if (bytes > answer.out.bytes) answer.out = {bytes, edge};
      if (is_inside && callee.to_head) offer_to_head(sum(edge.held, callee.to_head->bytes), edge);
    }
  }
  answer.worst = answer.out.bytes;
}

void WorstPaths::go_round(const std::vector<size_t>& members) {
  Component& component = components_.back();
  const auto round = [&](size_t node) { return answers_[node].to_head.value_or(Way{}).bytes; };
  uint64_t rounds = 0;
  for (const size_t node : members) {
    if (graph_[node].most_calls == 0) continue;
    component.heads.push_back(node);
    rounds = sum(rounds, product(round(node), graph_[node].most_calls));
  }
  if (component.heads.empty()) return;
  // The last call of one head leaves the recursion instead of going round.
  const auto ending_in = [&](size_t head) {
    return sum(rounds - round(head), answers_[head].out.bytes);
  };
  component.last_head = std::ranges::max(component.heads, {}, ending_in);
  const uint64_t from_head = ending_in(component.last_head);
  for (const size_t node : members) {
    Answer& answer = answers_[node];
    const bool is_head = graph_[node].most_calls > 0;
    const uint64_t bytes = is_head ? from_head : sum(round(node), from_head);
    answer.recurses = is_head || (answer.to_head && bytes > answer.worst);
    if (answer.recurses) answer.worst = bytes;
  }
}

std::vector<size_t> WorstPaths::shortest_cycle(size_t start) const {
  const size_t component = answers_[start].component;
  std::unordered_map<size_t, size_t> caller_of;
  std::vector<size_t> queue = {start};
  for (size_t done = 0; done < queue.size() && !caller_of.contains(start); ++done) {
    for (const Edge& edge : graph_[queue[done]].edges) {
      const size_t callee = edge.callee;
      if (answers_[callee].component != component || is_head_of(callee, component)) continue;
      if (callee == queue[done] && edge.held == 0) continue;
      if (caller_of.try_emplace(callee, queue[done]).second) queue.push_back(callee);
    }
  }
  std::vector<size_t> cycle = {caller_of.at(start)};
  while (cycle.back() != start) cycle.push_back(caller_of.at(cycle.back()));
  std::ranges::reverse(cycle);
  return cycle;
}

void WorstPaths::add_way_to_head(size_t node, uint64_t times,
                                 std::vector<StaticFrame>& chain) const {
  while (times > 0) {
    const std::optional<Edge> edge = answers_[node].to_head.value_or(Way{}).edge;
    if (!edge) return;
    chain.push_back(frame_of(graph_[node], edge, times));
    node = edge->callee;
    if (graph_[node].most_calls > 0) return;
  }
}

std::vector<StaticFrame> WorstPaths::chain_from(size_t root) const {
  std::vector<StaticFrame> chain;
  std::optional<size_t> inside;
  for (size_t node = root;;) {
    const size_t index = answers_[node].component;
    if (inside != index && answers_[node].recurses) {
      const Component& component = components_[index];
      if (graph_[node].most_calls == 0) add_way_to_head(node, 1, chain);
      for (const size_t head : component.heads) {
        add_way_to_head(head, graph_[head].most_calls - (head == component.last_head ? 1 : 0),
                        chain);
      }
      node = component.last_head;
    }
    inside = index;
    const std::optional<Edge>& edge = answers_[node].out.edge;
    chain.push_back(frame_of(graph_[node], edge, 1));
    if (!edge) return chain;
    node = edge->callee;
  }
}

std::vector<StackHole> WorstPaths::holes_from(size_t root) const {
  std::vector<StackHole> holes;
  std::set<std::string_view> lazy_modules;
  std::unordered_set<size_t> seen = {root};
  std::vector<size_t> queue = {root};
  for (size_t done = 0; done < queue.size(); ++done) {
    const Node& node = graph_[queue[done]];
    if (const std::optional<std::vector<size_t>>& cycle = answers_[queue[done]].cycle) {
      holes.push_back({StackHole::Kind::Recursion, node.function, node.module});
      for (const size_t member : *cycle) holes.back().cycle.push_back(graph_[member].function);
    }
    for (const StackHole& hole : node.holes) {
      const bool is_lazy = hole.kind == StackHole::Kind::LazyBinding;
      if (!is_lazy || lazy_modules.insert(hole.module).second) holes.push_back(hole);
    }
    for (const Edge& edge : node.edges) {
      if (seen.insert(edge.callee).second) queue.push_back(edge.callee);
    }
  }
  return holes;
}

StackRoot WorstPaths::from(size_t root) const {
  return {.function = graph_[root].function,
          .bytes = answers_[root].worst,
          .chain = chain_from(root),
          .holes = holes_from(root)};
}

}  // namespace harness::stack
