#pragma once

#include <string>
#include <vector>

#include "harness/base/workspace.hpp"
#include "harness/measure/compare/merge.hpp"
#include "harness/measure/compare/program_input.hpp"

namespace harness::measure {

/// The hidden command that calls serve_as_worker.
inline constexpr std::string_view kWorkerCommand = "__worker";

/// Carries out each pass in a new process of harness. A measurement owns its process's signals,
/// children and standard streams, so only processes can run side by side. Threads may share this.
class Workers {
 public:
  Workers(Workspace& workspace, const InputFile& input) : workspace_(workspace), input_(input) {}

  /// The request's program has a folder to itself. Throws the worker's Error if there is no run.
  [[nodiscard]] PassResult run(Request request) const;

  /// The size of a program. Throws the worker's Error.
  [[nodiscard]] std::vector<Counter> size_of(const std::string& program) const;

 private:
  [[nodiscard]] PassResult call(const char* task, const Request& request, Command command) const;

  Workspace& workspace_;
  const InputFile& input_;
};

/// The worker's side. `arguments` are those after kWorkerCommand.
void serve_as_worker(const Words& arguments);

}  // namespace harness::measure
