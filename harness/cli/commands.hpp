#pragma once

#include "harness/cli/calls_output.hpp"
#include "harness/cli/syntax.hpp"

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
int run_setup(const Arguments& arguments);

Syntax stat_syntax();
Syntax compare_syntax();
Syntax profile_syntax();
Syntax report_syntax();
Syntax instrument_syntax();
Syntax size_syntax();
Syntax memory_syntax();
Syntax collect_syntax();
Syntax list_syntax();
Syntax doctor_syntax();
Syntax setup_syntax();

OpenCallsOutput open_calls_output;

}  // namespace harness::cli
