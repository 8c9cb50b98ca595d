#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/measure/compare/entry.hpp"

namespace harness::measure {

/// How the plan learns what a compiler or another machine is. Each throws Error if it does not
/// answer.
struct Examiners {
  std::function<build::Compiler(const std::string& name)> compiler;
  std::function<ssh::Machine(const std::string& destination)> machine;
};

/// Adds an entry for each run of a result, and none for another input.
void add_saved_runs(const Input& input, std::vector<Entry>& entries);

/// The runs in the order of their inputs, with labels that differ unless they were saved alike. A
/// compiler or a machine that does not answer gives an entry that has failed. Throws Error for an
/// option that applies to none of the runs.
std::vector<Entry> plan_comparison(const CompareRequest& request, const std::vector<Input>& inputs,
                                   const Examiners& examine, bool with_saved_runs = true);

}  // namespace harness::measure
