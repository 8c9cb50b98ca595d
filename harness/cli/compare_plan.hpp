#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/ssh/remote.hpp"
#include "harness/base/error.hpp"
#include "harness/build/builder.hpp"
#include "harness/cli/compare_inputs.hpp"

namespace harness::cli {

/// One run of the comparison: a program, and where it is measured.
struct Entry {
  std::string label;
  const Target* target = nullptr;
  std::optional<build::Recipe> recipe;  ///< for sources
  const Input* binary = nullptr;
  std::optional<ssh::Machine> machine;  ///< absent for this one

  /// The folders of the program, and of its build with the runtime if it has one.
  std::string folder;
  std::string probe_folder;
  build::Product product;

  /// How it is counted: as the options say, or else as its saved baseline was.
  Backend backend = Backend::Auto;
  std::string cpu;           ///< for --cpu; empty for the engine's own choice
  unsigned vector_bits = 0;  ///< likewise
  std::string core;
  std::optional<Caches> caches;
  bool inherits_environment = false;

  Facts memory_output;  ///< what it printed in the run that found its stack and heap
  std::vector<Counter> size;
  Words messages;  ///< of the compiler, and of a program that failed

  bool is_done = false;  ///< it was read from a file, has failed, or is measured in full
  std::string origin;    ///< that file
  Run run;
};

/// Ends the entry with a run that has no counters.
void fail(Entry& entry, const Error& error);

/// Adds an entry for each run of a result; none for another input.
void add_saved_runs(const Input& input, std::vector<Entry>& entries);

/// The runs in the order of their inputs, with labels that differ unless they were saved so. It
/// asks the machines of --ssh and the variants' compilers what they are; one that fails to answer
/// gives an entry that has failed.
std::vector<Entry> plan_comparison(const CompareOptions& options, const std::vector<Input>& inputs,
                                   build::Builder& builder, const Workspace& workspace);

}  // namespace harness::cli
