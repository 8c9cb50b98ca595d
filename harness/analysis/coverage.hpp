#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/result/profile.hpp"

namespace harness {

/// How much of the user's code ran. What is unknown is in neither number.
struct Coverage {
  struct Part {
    uint64_t covered = 0;
    uint64_t all = 0;
    uint64_t unknown = 0;

    void add(std::optional<bool> is_covered) {
      ++(is_covered ? all : unknown);
      if (is_covered.value_or(false)) ++covered;
    }
  };

  std::string file;  ///< empty for functions that have none, and for a total
  Part functions;
  Part lines;
  Part branches;  ///< the ways out of them
};

/// One for each of the user's files, by path; none if the run has no coverage.
std::vector<Coverage> coverage_of(const Run& run);
Coverage total_of(const std::vector<Coverage>& files);

}  // namespace harness
