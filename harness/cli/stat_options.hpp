#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/launch.hpp"
#include "harness/cli/output.hpp"

namespace harness::cli {

struct StatOptions : LaunchOptions {
  std::vector<pid_t> pids;
  std::vector<Event> events;
  bool default_events = false;
  int detail = 0;  ///< how often -d was given
  int repeats = 1;
  int warm_ups = 0;
  std::optional<Duration> interval;
  std::vector<int> cpus;
  bool progress = true;
  OutputOptions output{.is_like_perf = true};
};

/// Nothing if only the help was asked for. Throws Error for bad usage.
std::optional<StatOptions> parse_stat_options(const Arguments& arguments);

}  // namespace harness::cli
