#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/json/file.hpp"

/// The values of a report. Users' counters share the keys of a row, so one of another type is no
/// error, and counts as absent.
namespace harness::gbench {

using Rows = std::vector<const Json*>;

inline constexpr const char* kReportRemedy = "write it again with --benchmark_out=FILE";

[[noreturn]] inline void refuse(const std::string& path, const std::string& problem) {
  throw Error(quote(path) + " " + problem, kReportRemedy);
}

/// Null if the key is not there.
inline const Json& member(const Json& object, const std::string& key) {
  static const Json absent;
  const auto found = object.find(key);
  return found != object.end() ? *found : absent;
}

inline std::string text_at(const Json& object, const std::string& key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

/// Nothing unless it is a number that a count or a time can be.
inline std::optional<double> amount_at(const Json& object, const std::string& key) {
  const Json& value = member(object, key);
  if (!value.is_number() || value < 0 || value >= 0x1p64) return std::nullopt;
  return value.get<double>();
}

inline uint64_t count_at(const Json& object, const std::string& key) {
  return static_cast<uint64_t>(amount_at(object, key).value_or(0));
}

}  // namespace harness::gbench
