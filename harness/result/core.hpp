#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace harness {

struct CacheGeometry {
  uint64_t size = 0;  ///< in bytes; 0 if there is no such cache
  uint32_t ways = 0;
  uint32_t line = 0;  ///< in bytes

  bool operator==(const CacheGeometry&) const = default;
};

struct Caches {
  CacheGeometry instructions;
  CacheGeometry data;
  CacheGeometry last;  ///< serves the misses of both

  bool operator==(const Caches&) const = default;
};

/// What the models assume of a target's CPU.
struct Core {
  std::string name;  ///< as compilers know it, such as "cortex-a53": it selects the cycle model
  Caches caches;
  uint32_t predictor_entries = 0;  ///< a power of two; 0 for a core that predicts no branches
};

/// Whether it has a cache or a predictor to run.
inline bool has_parts(const Core& core) {
  return core.caches != Caches{} || core.predictor_entries != 0;
}

/// "32K/8/64": size, ways and line.
std::string to_string(const CacheGeometry& geometry);

/// The form that parse_caches reads: "L1I=32K/8/64,L1D=32K/8/64,LL=none".
std::string to_string(const Caches& caches);

/// Reads such a list. A cache that is left out, or its ways and line, are those of a common PC.
/// Throws Error, naming `what`, for a malformed or impossible one.
Caches parse_caches(std::string_view text, const std::string& what);

}  // namespace harness
