#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "harness/result/execution.hpp"

namespace harness::profile {

/// What ran of one module. Addresses are as linked.
struct Executed {
  struct Spot {
    uint64_t address = 0;
    uint64_t cost = 0;
    uint8_t length = 1;
  };

  std::vector<Spot> spots;  ///< the instructions that have a cost, by address
  /// How often a block that ends with the first address was followed by one at the second.
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> edges;

  /// Sorts the spots, and makes one of those at one address.
  void merge();

  /// The spots in [start, end).
  [[nodiscard]] std::pair<size_t, size_t> between(uint64_t start, uint64_t end) const;
};

/// An edge that leads out of its module has this end.
inline constexpr uint64_t kElsewhere = UINT64_MAX;

/// Of each of `count` modules; `places` gives the place of each number in the recording's code.
std::vector<Executed> executed_in(const Recording& recording,
                                  const std::map<uint32_t, uint32_t>& places, size_t count);

}  // namespace harness::profile
