#include "harness/result/core.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr uint64_t kLargest = uint64_t{1} << 30U;
constexpr uint32_t kMaxWays = 1024;
constexpr uint32_t kShortestLine = 16;
constexpr Caches kCommon = {{32 << 10, 8, 64}, {32 << 10, 8, 64}, {8 << 20, 16, 64}};

struct Level {
  std::string_view name;
  std::string_view alias;  // Cachegrind's
  CacheGeometry Caches::* member;
};
constexpr std::array<Level, 3> kLevels = {{{"L1I", "I1", &Caches::instructions},
                                           {"L1D", "D1", &Caches::data},
                                           {"LL", "LLC", &Caches::last}}};

std::optional<CacheGeometry> parse_geometry(std::string_view text, CacheGeometry geometry) {
  if (lower_case(trim(text)) == "none") return CacheGeometry{};
  const std::vector<std::string_view> parts = split(text, contains(text, ":") ? ':' : '/');
  const auto number = [&](size_t index, uint32_t usual) {
    return index < parts.size() ? parse_number<uint32_t>(trim(parts[index])).value_or(0) : usual;
  };
  geometry = {parse_size(parts[0]).value_or(0), number(1, geometry.ways), number(2, geometry.line)};
  const bool is_whole = geometry.size != 0 && geometry.ways != 0 && geometry.line != 0;
  return is_whole && parts.size() <= 3 ? std::optional(geometry) : std::nullopt;
}

/// What is impossible in it; empty if nothing is.
std::string flaw_of(const CacheGeometry& geometry, bool is_last) {
  if (geometry.size == 0) return "";
  const uint64_t set = uint64_t{geometry.ways} * geometry.line;
  if (geometry.size > kLargest || geometry.ways > kMaxWays) return "at most 1G and 1024 ways";
  if (!std::has_single_bit(geometry.line) || geometry.line < kShortestLine) {
    return "a line of 16, 32, 64 or another power of two";
  }
  if (geometry.size % set != 0) return "a size that is a multiple of ways times line";
  if (!is_last && !std::has_single_bit(geometry.size / set)) {
    return "a size that is ways times line times a power of two";
  }
  return "";
}

}  // namespace

std::string to_string(const CacheGeometry& geometry) {
  if (geometry.size == 0) return "none";
  return size_text(geometry.size) + "/" + std::to_string(geometry.ways) + "/" +
         std::to_string(geometry.line);
}

std::string to_string(const Caches& caches) {
  std::vector<std::string> parts = transformed(kLevels, [&](const Level& level) {
    return std::string(level.name) + "=" + to_string(caches.*level.member);
  });
  return join(parts, ",");
}

Caches parse_caches(std::string_view text, const std::string& what) {
  Caches caches = kCommon;
  if (lower_case(trim(text)) == "common") return caches;
  std::vector<const Level*> given;
  for (const std::string_view part : split(text, ',')) {
    const size_t equals = std::min(part.find('='), part.size());
    const std::string name = lower_case(trim(part.substr(0, equals)));
    const auto* const level = std::ranges::find_if(kLevels, [&](const Level& row) {
      return lower_case(row.name) == name || lower_case(row.alias) == name;
    });
    const std::string cause = "bad value " + quote(trim(part)) + " for " + what;
    const std::optional<CacheGeometry> geometry =
        level != kLevels.end() && equals < part.size()
            ? parse_geometry(part.substr(equals + 1), kCommon.*level->member)
            : std::nullopt;
    if (!geometry) {
      throw Error(cause, "give LEVEL=SIZE/WAYS/LINE, as in " + to_string(kCommon));
    }
    if (is_among(level, given)) {
      throw Error(cause, "give each level once");
    }
    if (const std::string flaw = flaw_of(*geometry, level == &kLevels.back()); !flaw.empty()) {
      throw Error(cause, "give " + flaw);
    }
    given.push_back(level);
    caches.*level->member = *geometry;
  }
  if (caches.last.size != 0 && (caches.instructions.size == 0 || caches.data.size == 0)) {
    throw Error(what + " has a last-level cache with no first level above it", "add LL=none");
  }
  return caches;
}

}  // namespace harness
