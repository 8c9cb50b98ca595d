#pragma once

#include <string>

#include "harness/result/core.hpp"
#include "harness/result/result.hpp"
#include "harness/result/samples.hpp"

namespace harness {

/// Makes the functions and the profile of a run that has calls and a flow, and adds its models.
/// `program` is the path of what was run.
void add_profile(Run& run, const Core& core, const std::string& program);

/// The same from samples.
void add_profile(Run& run, const Samples& samples);

}  // namespace harness
