#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace harness::trace {

/// Addresses, as linked, of code of the watched function that lies outside its symbols.
struct InlinedRange {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t entry = 0;  ///< where a call of this copy begins, which may be in another of its ranges
  bool is_merged = false;  ///< the copy shares code with that of another function
};

/// By the real path of their file.
using InlinedCode = std::map<std::string, std::vector<InlinedRange>>;

}  // namespace harness::trace
