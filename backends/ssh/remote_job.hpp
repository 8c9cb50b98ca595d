#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/workspace.hpp"

/// Work for another machine, which needs only a POSIX shell and its usual tools there.
namespace harness::ssh {

/// At the end of a word of a step, this stands for the file that comes back as its `result`.
inline constexpr std::string_view kResultFile{"\0result", 7};

/// Steps run in this folder, which lies beside the job's other folders.
inline constexpr std::string_view kWorkFolder = "work";

struct File {
  std::string folder;  ///< one level
  std::string name;
  std::string bytes;
};

struct Step {
  Words command;
  std::string path_folder;          ///< a folder of the job to put first on PATH, if any
  std::optional<Duration> timeout;  ///< rounded up to seconds
  bool keeps_output = false;
};

/// Steps run in order. One that ends with a status of 124 or more is the last.
struct RemoteJob {
  std::vector<File> files;
  std::string input;  ///< the standard input of every step
  std::vector<Step> steps;
};

struct StepReport {
  Outcome outcome;
  std::string output;  ///< if the step keeps it
  std::string result;
};

}  // namespace harness::ssh
