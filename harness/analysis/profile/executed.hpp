#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "harness/result/execution.hpp"

namespace harness::profile {

/// What ran of one module. Addresses are as linked.
struct Executed {
  struct AddressCost {
    uint64_t address = 0;
    uint64_t cost = 0;
    uint8_t length = 1;
  };

  /// How often a block that ends with the instruction at `from` was followed by one at `to`.
  struct Edge {
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t count = 0;
  };

  std::vector<AddressCost> costs;  ///< the instructions that have a cost, by address
  std::vector<Edge> edges;         ///< by `from`; several may have the same ends

  /// Sorts the costs, and adds up those at the same address.
  void merge();

  /// The costs in [start, end).
  [[nodiscard]] std::pair<size_t, size_t> between(uint64_t start, uint64_t end) const;
};

/// An edge that leads out of its module has this end.
inline constexpr uint64_t kElsewhere = UINT64_MAX;

/// What ran of each of `count` modules. `module_indices` maps the recording's module numbers to
/// them.
std::vector<Executed> executed_in(const Recording& recording,
                                  const std::map<uint32_t, uint32_t>& module_indices, size_t count);

}  // namespace harness::profile
