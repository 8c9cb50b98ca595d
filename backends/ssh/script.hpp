#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/ssh/remote_job.hpp"

/// The shell text of an errand, and the reading of what it sends back.
namespace harness::ssh {

/// An errand is one session, so that the machine cleans up however the connection ends.
struct Session {
  /// For the login shell, which may be of any kind: it has nothing of the user's in it.
  std::string command;
  /// For standard input, whose end then tells the machine to stop.
  std::string parcel;
};
Session make_session(const RemoteJob& errand);

/// The steps that ran; nothing if the reply is cut short. What a login script printed is skipped.
std::optional<std::vector<StepReport>> read_reply(std::string_view reply);

}  // namespace harness::ssh
