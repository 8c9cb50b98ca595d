#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/ssh/remote_job.hpp"

/// The shell text of a job, and the reading of what it sends back.
namespace harness::ssh {

/// A job is one session, so that the machine cleans up however the connection ends.
struct Session {
  /// For the login shell, which may be of any kind. It holds none of the user's text.
  std::string command;
  /// For standard input, whose end then tells the machine to stop.
  std::string payload;
};
Session make_session(const RemoteJob& remote_job);

/// The steps that ran, or nothing if the reply is cut short. What a login script printed is
/// skipped.
std::optional<std::vector<StepReport>> read_reply(std::string_view reply);

}  // namespace harness::ssh
