#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/arguments.hpp"
#include "harness/cli/backend_choice.hpp"

namespace harness::cli {

struct OutputOptions {
  std::optional<std::string> separator;  ///< -x
  bool json = false;
  std::optional<std::string> report_path;
  bool append = false;
  std::optional<std::string> save_path;
};

struct StatOptions {
  Arguments command;
  std::vector<pid_t> pids;
  std::vector<Event> events;
  bool default_events = false;
  int repeats = 1;
  int warm_ups = 0;
  std::optional<Duration> interval;
  std::optional<Duration> timeout;
  std::vector<int> cpus;
  bool clean_environment = false;
  Environment variables;
  Backend backend = Backend::Auto;
  const Target* target = nullptr;
  qemu::Options qemu;
  std::string label;
  bool progress = true;
  OutputOptions output;
};

/// Nothing if only the help was asked for. Throws Error for bad usage.
std::optional<StatOptions> parse_stat_options(const Arguments& arguments);

}  // namespace harness::cli
