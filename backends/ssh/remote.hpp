#pragma once

#include <string>
#include <vector>

#include "backends/ssh/remote_job.hpp"
#include "harness/result/result.hpp"
#include "harness/result/target.hpp"

/// Another machine, reached through the user's OpenSSH.
namespace harness::ssh {

struct Connection {
  std::string destination;
  Words options;  ///< for ssh
};

struct Machine {
  Connection connection;
  const Target* target = nullptr;
  std::string harness;  ///< its path there; empty if it is not on PATH
  Facts facts;          ///< as Run::machine
};

/// Throws Error for a name that ssh would take for an option, or that is no name at all.
void check_destination(const std::string& destination);

/// Throws Error if the machine cannot be reached in time, or is of no Linux target.
Machine examine(const Connection& connection, std::optional<Duration> timeout,
                const Workspace& workspace);

/// Copies the files, runs the steps and brings back their reports. The machine then removes all of
/// it, as it does when the connection is lost. Throws Error if no step ran.
std::vector<StepReport> run_job(const Connection& connection, const RemoteJob& remote_job,
                                std::optional<Duration> timeout, const Workspace& workspace);

}  // namespace harness::ssh
