#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/workspace.hpp"
#include "harness/cli/backend_choice.hpp"
#include "harness/cli/output.hpp"

namespace harness::cli {

struct Variant {
  std::string name;      ///< empty for a level of --opt
  std::string compiler;  ///< empty for each target's own
  Words flags;
};

struct CompareOptions {
  Words inputs;
  Words arguments;  ///< for the programs

  std::vector<const Target*> targets;
  Words levels;
  std::vector<Variant> variants;
  Words flags;
  bool each = false;
  bool dynamic = false;
  std::string keep;
  std::string build_option;  ///< one that was given and that only sources have a use for

  Backend backend = Backend::Auto;
  Words events;  ///< lists, as typed
  bool models = true;
  bool memory = true;
  std::optional<Caches> caches;
  std::string core;
  std::string function;
  std::map<std::string, std::string> cpus;  ///< by target; that under "" is for all the others
  unsigned vector_bits = 0;
  std::string sysroot;
  qemu::BoardOptions board;
  int repeats = 5;  ///< of timed runs; 0 for none
  std::string pin;
  std::optional<Duration> timeout;
  int jobs = 0;  ///< 0 for one on each CPU
  Words variables;
  std::string input;
  std::string program_name = "program";

  Words destinations;
  Words ssh_options;
  Words copied;

  bool progress = true;
  GateOptions gate;
  OutputOptions output{.parts = all_result_parts()};  ///< a saved result may hold a profile
};

/// What --cpu says for the target; empty if nothing.
std::string cpu_for(const CompareOptions& options, const Target& target);

/// Nothing if help was asked for. Throws Error for bad usage.
std::optional<CompareOptions> parse_compare_options(const Arguments& arguments);

}  // namespace harness::cli
