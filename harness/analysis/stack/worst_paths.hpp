#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "harness/analysis/stack/graph.hpp"

namespace harness::stack {

/// The deepest chain of calls from each node, in time linear in the size of the graph.
///
/// A recursion is cut at the calls of its heads, which are the functions with a stated depth, and
/// each head adds its deepest way round as often as it may. Any cycle that is left is a hole, and a
/// chain does not go round it.
class WorstPaths {
 public:
  /// `graph` must outlive this.
  WorstPaths(const Graph& graph, std::span<const size_t> roots);

  /// For one of the roots; all but its kind.
  [[nodiscard]] StackRoot from(size_t root) const;

 private:
  /// The first step of a chain. Without an edge, the chain ends in the node's own frame.
  struct Way {
    uint64_t bytes = 0;
    std::optional<Edge> edge;
  };
  struct Answer {
    size_t component = 0;
    Way out;                     // that calls no head of the component
    std::optional<Way> to_head;  // up to the call of one
    bool recurses = false;       // the worst is by way of the heads
    uint64_t worst = 0;
    std::optional<std::vector<size_t>> cycle;  // that this node closes and no head cuts
  };
  struct Component {
    std::vector<size_t> heads;
    size_t last_head = 0;  // from which the deepest chain leaves
  };

  [[nodiscard]] bool is_head_of(size_t node, size_t component) const;
  void solve(const std::vector<size_t>& members);
  bool solve_tail_calls(const std::vector<size_t>& members);
  void search(size_t start, std::vector<size_t>& closers);
  void finish_node(size_t node);
  void go_round(const std::vector<size_t>& members);
  [[nodiscard]] std::vector<size_t> shortest_cycle(size_t start) const;
  void add_way_to_head(size_t node, uint64_t times, std::vector<StaticFrame>& chain) const;
  [[nodiscard]] std::vector<StaticFrame> chain_from(size_t root) const;
  [[nodiscard]] std::vector<StackHole> holes_from(size_t root) const;

  enum class State : uint8_t { New, Open, Finished };

  const Graph& graph_;
  std::vector<Answer> answers_;
  std::vector<State> states_;
  std::vector<Component> components_;
};

}  // namespace harness::stack
