#pragma once

#include <string>

#include "harness/measure/compare/entry.hpp"
#include "harness/measure/compare/host.hpp"

namespace harness::measure {

/// What the region macros become in the program that the entry's first pass runs.
build::Regions regions_of(const CompareRequest& compare, const Host& host, const Entry& entry);

/// Builds or copies Entry::program. It also chooses a path for Entry::probe_program if the entry
/// needs one, and leaves that to be built. Throws Error.
void make_program(const CompareRequest& compare, const Host& host, build::Builder& builder,
                  Workspace& workspace, Entry& entry);

/// Makes the folder of --keep. Throws Error if it cannot be written to.
void make_keep_folder(const std::string& folder);

}  // namespace harness::measure
