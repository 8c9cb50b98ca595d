#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"

/// What harness adds to the library's JSON. harness/gbench.hpp writes sources in the same way.
namespace harness::gbench {

/// In the context, before a counter's name: its source, and after ": " a reason or a note.
inline constexpr const char* kSourcePrefix = "harness.";

/// In the context, before a run's number: its header. In a row: that number.
inline constexpr const char* kRun = "harness_run";
inline constexpr const char* kRegion = "harness_region";  ///< absent in the row of a total
inline constexpr const char* kCalls = "harness_calls";
inline constexpr const char* kItems = "harness_items";    ///< true if the iterations are items
inline constexpr const char* kCharted = "harness_count";  ///< the count that stands in the times

inline constexpr const char* kTime = "time";
inline constexpr const char* kRealTime = "real_time";
inline constexpr const char* kCpuTime = "cpu_time";

// Keys of a row that say more of the counter `name`.
inline std::string key_of(const std::string& name, Source source) {
  return name + "." + std::string(to_string(source));
}
inline std::string key_of(const std::string& name, Bound bound) {
  return name + "." + std::string(to_string(bound)) + (bound == Bound::Neither ? "" : "_bound");
}
inline std::string deviation_key(const std::string& name) { return name + ".stddev"; }

}  // namespace harness::gbench
