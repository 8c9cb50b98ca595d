#pragma once

#include "harness/cli/compare_plan.hpp"

namespace harness::cli {

/// Measures a prepared entry on its machine: by harness if that is there, else by the program's own
/// probe. `shared` has the input and the files that every program gets. Throws Error if that fails.
void measure_remotely(const CompareOptions& options, const ssh::RemoteJob& shared,
                      const Workspace& workspace, Entry& entry);

}  // namespace harness::cli
