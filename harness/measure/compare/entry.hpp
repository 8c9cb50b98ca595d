#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/runner/request.hpp"
#include "backends/ssh/remote.hpp"
#include "harness/base/error.hpp"
#include "harness/build/builder.hpp"
#include "harness/measure/compare/inputs.hpp"

namespace harness::measure {

/// One run of a comparison: a program, and where it is measured.
struct Entry {
  std::string label;
  const Target* target = nullptr;
  std::optional<build::Recipe> recipe;  ///< for sources or a project
  const Input* binary = nullptr;
  std::optional<ssh::Machine> machine;  ///< absent for this machine

  // In a sweep.
  Facts parameters;
  std::string series;  ///< its label without their values
  Words build_key;     ///< the same for the entries that can share one program

  /// How it is measured: as the user asked, or else as its saved baseline was. The request of each
  /// pass is derived from this one.
  Request request;
  bool emulates_memory = false;  ///< as its baseline did, whichever backend counts

  std::string program;        ///< the path of the program that is counted and timed
  std::string probe_program;  ///< its build with the runtime, which times the regions; may be empty
  build::Product product;

  Facts memory_output;  ///< what it printed in the run that found its stack and heap
  std::vector<Counter> size;
  Words messages;  ///< of the compiler, and of a program that failed

  bool is_done = false;  ///< it was read from a file, has failed, or is measured in full
  std::string origin;    ///< that file
  std::string revision;  ///< its name or its checkout's, if the comparison has several
  Facts commit;          ///< for the run, once that is made
  Run run;
};

/// Gives the entry's run its label and its place in a sweep.
inline void name_run(Entry& entry) {
  entry.run.label = entry.label;
  entry.run.parameters = entry.parameters;
  entry.run.series = entry.series;
}

/// Ends the entry with a run that has no counters.
inline void fail(Entry& entry, const std::exception& error) {
  entry.is_done = true;
  entry.run = {.target = entry.target != nullptr ? entry.target->name : "",
               .build = entry.product.facts};
  name_run(entry);
  mark_incomplete(entry.run, error.what());
}

}  // namespace harness::measure
