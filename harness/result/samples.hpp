#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace harness {

/// Where a sampler found a program, before anything is named. It is no part of a saved result.
struct Samples {
  struct Site {
    uint32_t thread = 0;  ///< in `threads`
    uint32_t module = 0;  ///< in `modules`
    uint64_t offset = 0;  ///< in that file
    uint64_t samples = 0;
    uint64_t weight = 0;  ///< the events that they stand for
  };

  std::string metric;  ///< what the weights are: "ns", or an event
  std::vector<std::string> threads;
  std::vector<std::string> modules;  ///< paths, or names in brackets such as "[vdso]"
  std::vector<Site> sites;
  uint64_t lost = 0;
};

}  // namespace harness
