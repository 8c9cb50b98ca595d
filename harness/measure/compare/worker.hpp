#pragma once

#include <string_view>

#include "harness/base/workspace.hpp"
#include "harness/measure/compare/merge.hpp"
#include "harness/measure/compare/program_input.hpp"

namespace harness::measure {

/// The hidden command that calls serve_as_worker.
inline constexpr std::string_view kWorkerCommand = "__worker";

/// Carries out a request in a new process of harness. A measurement owns its process's signals,
/// children and standard streams, so only processes can measure side by side. The request's program
/// must have a folder to itself. Throws the worker's Error if there is no run.
PassResult run_in_worker(Request request, const InputFile& input, Workspace& workspace);

/// The worker's side. `arguments` are those after kWorkerCommand.
void serve_as_worker(const Words& arguments);

}  // namespace harness::measure
