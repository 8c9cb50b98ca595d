#include "backends/exact/merged_copies.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace harness::exact {
namespace {

bool is_within(const std::vector<InlinedCall>& calls, size_t inner, size_t outer) {
  std::optional<size_t> call = inner;
  while (call && call != outer) call = calls[*call].parent;
  return call.has_value();
}

/// Looks at the places where paths through a function join.
class JoinInspector {
 public:
  JoinInspector(FlowGraph& graph, std::vector<InlinedCall>& calls)
      : calls_(calls), graph_(graph), owners_(graph_.size()) {
    for (size_t call = 0; call < calls.size(); ++call) {
      for (const AddressRange& range : calls[call].ranges) {
        const size_t end = graph_.index_at(range.end);
        for (size_t index = graph_.index_at(range.start); index < end; ++index)
          owners_[index] = call;
      }
    }
  }

  void inspect(size_t join, const std::function<bool(uint64_t)>& has_line) {
    if (!graph_.is_join(join)) return;
    const std::vector<size_t> block = graph_.block_from(join);
    const bool has_merged_call = std::ranges::any_of(block, [&](size_t index) {
      return graph_.is_call(index) && !(owners_[index] && calls_[*owners_[index]].is_watched) &&
             !has_line(graph_.address_of(index));
    });
    const std::set<size_t> after = owners_of(block);
    for (const size_t from : owners_of(graph_.blocks_before(join))) {
      if (has_merged_call && calls_[from].is_watched) calls_[from].is_merged = true;
      for (const size_t into : after) {
        if (calls_[from].is_watched == calls_[into].is_watched) continue;
        if (shares_tail(from, into, block))
          calls_[calls_[from].is_watched ? from : into].is_merged = true;
      }
    }
  }

 private:
  [[nodiscard]] std::set<size_t> owners_of(const std::vector<size_t>& instructions) const {
    std::set<size_t> owners;
    for (const size_t index : instructions) {
      if (owners_[index]) owners.insert(*owners_[index]);
    }
    return owners;
  }

  /// Where `call` begins, or else the outermost call around it that does not hold `other`.
  [[nodiscard]] size_t entry_apart_from(size_t call, size_t other) const {
    while (!calls_[call].is_watched && calls_[call].parent &&
           !is_within(calls_, other, *calls_[call].parent)) {
      call = *calls_[call].parent;
    }
    return graph_.index_at(calls_[call].entry);
  }

  /// An instruction of `call` that runs before a join; the graph's size if it has none. DWARF may
  /// give a call's lowest address for its entry.
  size_t code_before(size_t call, size_t join) {
    for (const size_t index : graph_.blocks_before(join)) {
      if (owners_[index] == call && graph_.leads(graph_.start(), index, join)) return index;
    }
    return graph_.size();
  }

  /// Whether the block is reached through either call without the other. Where the scheduler has
  /// merely interleaved two calls, it comes after both.
  bool shares_tail(size_t from, size_t into, const std::vector<size_t>& block) {
    if (is_within(calls_, from, into) || is_within(calls_, into, from)) return false;
    const size_t first = entry_apart_from(from, into);
    size_t second = entry_apart_from(into, from);
    if (std::ranges::find(block, second) != block.end()) second = code_before(into, block.front());
    if (first >= graph_.size() || second >= graph_.size()) return false;
    const auto passes_only = [&](size_t entry, size_t avoided) {
      return graph_.leads(graph_.start(), entry, avoided) &&
             graph_.leads(entry, block.back(), avoided);
    };
    return passes_only(first, second) && passes_only(second, first);
  }

  std::vector<InlinedCall>& calls_;
  FlowGraph& graph_;
  std::vector<std::optional<size_t>> owners_;  // the innermost call of each instruction
};

/// Where GCC has merged two calls whole, no branch is left. One has lost its entry, and what
/// remains of it is where the other begins.
void mark_lost_entries(std::vector<InlinedCall>& calls) {
  std::multimap<uint64_t, size_t> entries;
  for (size_t call = 0; call < calls.size(); ++call) {
    if (calls[call].stated_entry) entries.emplace(*calls[call].stated_entry, call);
  }
  for (size_t lost = 0; lost < calls.size(); ++lost) {
    if (calls[lost].stated_entry) continue;
    const auto [first, last] = entries.equal_range(calls[lost].ranges.front().start);
    for (auto each = first; each != last; ++each) {
      const size_t kept = each->second;
      if (calls[kept].parent != calls[lost].parent ||
          calls[kept].is_watched == calls[lost].is_watched)
        continue;
      calls[calls[kept].is_watched ? kept : lost].is_merged = true;
    }
  }
}

}  // namespace

void mark_merged(FlowGraph& graph, const std::function<bool(uint64_t)>& has_line,
                 std::vector<InlinedCall>& calls) {
  mark_lost_entries(calls);
  JoinInspector inspector(graph, calls);
  for (size_t index = 0; index < graph.size(); ++index) inspector.inspect(index, has_line);
}

}  // namespace harness::exact
