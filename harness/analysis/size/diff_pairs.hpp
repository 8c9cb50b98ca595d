#pragma once

#include <vector>

#include "harness/analysis/size/diff_entries.hpp"

namespace harness {

/// One thing in two builds. Either may be null, but not both.
struct DiffPair {
  const DiffEntry* before = nullptr;
  const DiffEntry* after = nullptr;
};

/// Each entry of both sides in exactly one pair. If `names_are_paths`, two that end alike may pair.
std::vector<DiffPair> pair_entries(const DiffEntries& before, const DiffEntries& after,
                                   bool names_are_paths);

}  // namespace harness
