#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/report/profile/profile_view.hpp"

/// What the tables of a profile share.
namespace harness::profile_view {

std::string percent_text(uint64_t part, uint64_t whole);
std::string optional_text(std::optional<uint64_t> number);

/// The place of the metric that was chosen.
size_t metric_of(const Profile& profile, const ProfileChoice& choice);

/// All functions, in the order that was chosen.
std::vector<uint32_t> ranked(const Run& run, const ProfileChoice& choice);

std::string title_of(const Profile::Metric& metric);
std::string cost_text(uint64_t cost, const Profile::Metric& metric);
std::string inclusive_text(uint64_t cost, const Profile::Metric& metric, Bound own = Bound::None);

/// What stands before a figure that misses part of its function.
std::string lower_sign(Bound own);

/// Probes with no clock give calls, which then stand in for the cost.
inline bool has_only_calls(const Profile& profile) {
  return profile.is_probed && profile.metrics.front().name == "calls";
}

}  // namespace harness::profile_view
