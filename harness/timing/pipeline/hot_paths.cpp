#include "harness/timing/pipeline/hot_paths.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace harness::timing {
namespace {

// The instructions to simulate for the whole, for all its parts, and at least for each part. Every
// block that ran is simulated once besides.
constexpr double kWholeBudget = 60'000;
constexpr double kPartsBudget = 60'000;
constexpr double kLeastBudget = 200;

/// The most blocks that a path goes on for while it meets none that is still wanted.
constexpr uint32_t kPatience = 64;

struct Edge {
  uint32_t to = 0;
  double reach = 0;  ///< its count, and those of the block's edges before it
};

struct Node {
  uint32_t first_edge = 0;
  uint32_t edges = 0;
  uint32_t usual_from = EdgeCount::kNoBlock;
  int64_t usual_count = 0;
  uint32_t wanted = 0;
  uint32_t visits = 0;
  uint32_t phase = 0;
};

class Walk {
 public:
  Walk(Pipeline& pipeline, const DecodedCode& code, std::span<const EdgeProfile* const> flows)
      : pipeline_(pipeline), code_(code), nodes_(code.blocks()), cycles_(code.places()) {
    link(flows);
    const double parts = static_cast<double>(flows.size() - 1);
    want(*flows.front(), kWholeBudget);
    for (const EdgeProfile* part : flows.subspan(1)) {
      want(*part, std::max(kPartsBudget / parts, kLeastBudget));
    }
  }

  std::vector<double> mean_cycles() && {
    std::vector<uint32_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](uint32_t block) { return nodes_[block].wanted; });
    for (const uint32_t block : order) {
      while (nodes_[block].visits < nodes_[block].wanted) follow(block);
    }
    for (uint32_t block = 0; block < code_.blocks(); ++block) {
      for (uint32_t place = code_.begin(block); place < code_.end(block); ++place) {
        cycles_[place] /= std::max(nodes_[block].visits, 1U);
      }
    }
    return std::move(cycles_);
  }

 private:
  /// The edges are the whole's. Parts add those of blocks that it leaves out, as it does when it
  /// covers only one function.
  void link(std::span<const EdgeProfile* const> flows) {
    std::vector<const EdgeCount*> edges;
    std::vector<bool> in_whole(nodes_.size());
    for (const EdgeProfile* flow : flows) {
      for (const EdgeCount& passage : flow->edges) {
        if (passage.from == EdgeCount::kNoBlock || passage.count <= 0) continue;
        if (flow == flows.front()) {
          in_whole[passage.from] = true;
        } else if (in_whole[passage.from]) {
          continue;
        }
        edges.push_back(&passage);
        ++nodes_[passage.from].edges;
      }
    }
    uint32_t total = 0;
    for (Node& node : nodes_) {
      node.first_edge = total;
      total += std::exchange(node.edges, 0);
    }
    edges_.resize(total);
    for (const EdgeCount* passage : edges) {
      Node& from = nodes_[passage->from];
      const uint32_t index = from.first_edge + from.edges++;
      const double before = index == from.first_edge ? 0 : edges_[index - 1].reach;
      edges_[index] = {passage->block, before + static_cast<double>(passage->count)};
      Node& to = nodes_[passage->block];
      if (passage->count > to.usual_count) {
        to.usual_from = passage->from;
        to.usual_count = passage->count;
      }
    }
  }

  /// Shares `budget` among the flow's blocks by how often they ran.
  void want(const EdgeProfile& flow, double budget) {
    double instructions = 0;
    for (const EdgeCount& passage : flow.edges) {
      instructions += static_cast<double>(std::max<int64_t>(passage.count, 0)) *
                      (code_.end(passage.block) - code_.begin(passage.block));
    }
    const double share = budget / std::max(instructions, budget);
    for (const EdgeCount& passage : flow.edges) {
      const double visits = std::min(static_cast<double>(passage.count) * share, budget);
      uint32_t& wanted = nodes_[passage.block].wanted;
      wanted = std::max(wanted, static_cast<uint32_t>(std::max(visits, 1.0)));
    }
  }

  /// Steps of the golden ratio spread the choices evenly, and the same way every time.
  uint32_t next(Node& node) const {
    if (node.edges == 0) return EdgeCount::kNoBlock;
    constexpr uint32_t kGoldenStep = 0x9e3779b9;
    node.phase += kGoldenStep;
    const std::span<const Edge> edges(&edges_[node.first_edge], node.edges);
    const double point = edges.back().reach * node.phase * 0x1p-32;
    return std::ranges::lower_bound(edges, point, {}, &Edge::reach)->to;
  }

  void simulate(uint32_t block, bool counts) {
    uint64_t address = code_.block(block).address;
    for (uint32_t place = code_.begin(block); place < code_.end(block); ++place) {
      const Decoded& decoded = code_.at(place);
      address += decoded.instruction.length;
      const double cycles = pipeline_.run(decoded, address);
      if (counts) cycles_[place] += cycles;
    }
  }

  void follow(uint32_t block) {
    const uint32_t patience = std::min(nodes_[block].wanted - 1, kPatience);
    // The usual predecessor fills the pipeline, so that the path's first block is not charged that.
    pipeline_.drain();
    uint32_t from = nodes_[block].usual_from;
    if (from != EdgeCount::kNoBlock) simulate(from, false);
    for (uint32_t idle = 0; block != EdgeCount::kNoBlock;) {
      Node& node = nodes_[block];
      idle = node.visits < node.wanted ? 0 : idle + 1;
      if (idle > patience) break;
      if (code_.takes_branch(from, block)) pipeline_.take_branch();
      simulate(block, true);
      ++node.visits;
      from = std::exchange(block, next(node));
    }
  }

  Pipeline& pipeline_;
  const DecodedCode& code_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<double> cycles_;
};

}  // namespace

Costs hot_path_costs(Pipeline& pipeline, const DecodedCode& code,
                     std::span<const EdgeProfile* const> flows) {
  Costs costs{Walk(pipeline, code, flows).mean_cycles(), std::vector<bool>(code.places()),
              std::vector<uint8_t>(code.blocks())};
  for (uint32_t place = 0; place < code.places(); ++place) {
    costs.guessed[place] = !is_costed(code.at(place));
  }
  return costs;
}

}  // namespace harness::timing
