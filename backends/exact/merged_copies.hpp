#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "backends/exact/flow_graph.hpp"

namespace harness::exact {

/// One inlined call in a function's DWARF.
struct InlinedCall {
  std::vector<AddressRange> ranges;
  uint64_t entry = 0;
  std::optional<uint64_t> stated_entry;  ///< DW_AT_entry_pc, which only GCC gives
  std::optional<size_t> parent;          ///< the call around it, which comes earlier in the list
  bool is_watched = false;
  bool is_merged = false;
};

/// A compiler may keep one of two equal stretches of code for both of the inlined calls that had it
/// (tail merging), and DWARF then gives it to one of them or to no line. Sets `is_merged` of the
/// watched calls that show signs of that.
void mark_merged(FlowGraph& graph, const std::function<bool(uint64_t)>& has_line,
                 std::vector<InlinedCall>& calls);

}  // namespace harness::exact
