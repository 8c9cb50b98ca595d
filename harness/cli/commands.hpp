#pragma once

#include "harness/cli/arguments.hpp"
#include "harness/cli/calls_output.hpp"

/// Each command takes the arguments after its name and returns the exit status, or throws Error.
namespace harness::cli {

int run_stat(const Arguments& arguments);
int run_compare(const Arguments& arguments);
int run_profile(const Arguments& arguments);
int run_report(const Arguments& arguments);
int run_instrument(const Arguments& arguments);
int run_size(const Arguments& arguments);
int run_memory(const Arguments& arguments);
int run_collect(const Arguments& arguments, OpenCallsOutput* open_calls);
int run_list(const Arguments& arguments);
int run_doctor(const Arguments& arguments);

OpenCallsOutput open_calls_output;

}  // namespace harness::cli
