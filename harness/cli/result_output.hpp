#pragma once

#include "harness/cli/command.hpp"
#include "harness/report/output/output.hpp"
#include "harness/report/result/result_report.hpp"

/// What `profile`, `report` and `collect --elf` share: they show all that a result holds.
namespace harness::cli {

OptionGroup selection_options(ProfileSelection& selection);

/// Throws Error for an option that the format has no use for.
void check_selection(const ProfileSelection& selection, const Output& output);

/// Throws Error if the result lacks what the format or an option needs.
void write_result(Output& output, const Result& result, const ProfileSelection& selection,
                  const Arrangement& arrangement = {});

}  // namespace harness::cli
