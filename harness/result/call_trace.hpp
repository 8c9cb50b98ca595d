#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/result/edge_profile.hpp"

/// The calls that an exact engine saw, before anything is named. It is no part of a saved result.
namespace harness {

/// What a part of a run took. Of the models' counts, loads and stores are not kept.
struct Work {
  uint64_t instructions = 0;
  ModelCounts counts;
};

struct CallTrace {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Function {
    uint32_t module = 0;
    uint64_t address = 0;  ///< at which it is entered, as linked
    Work self;
  };
  struct Arc {
    uint32_t caller = kNone;  ///< none for the start of a thread or of a handler
    uint32_t callee = 0;
    uint64_t site = 0;  ///< of the call, in the caller's module
    uint64_t calls = 0;
    uint64_t nested = 0;  ///< those that came while the callee was running already
    Work inclusive;       ///< of the others
  };
  /// A function under one chain of callers. A parent comes before its children.
  struct Node {
    uint32_t parent = kNone;
    uint32_t function = 0;
    uint64_t instructions = 0;  ///< its own
  };
  /// Its lists refer to its own functions.
  struct Thread {
    std::string name;
    std::vector<Function> functions;
    std::vector<Arc> arcs;
    std::vector<Node> nodes;
  };

  std::vector<Thread> threads;
  bool lost_track = false;   ///< of some stack, so inclusive costs are approximate
  bool tree_is_cut = false;  ///< there was no room for some nodes, whose parents have their work
};

}  // namespace harness
