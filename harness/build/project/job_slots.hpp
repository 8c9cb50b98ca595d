#pragma once

#include <string>

#include "harness/base/workspace.hpp"

namespace harness::build {

/// Limits how many compilers and counted runs work at once, across all the builds of a command. As
/// in Make's job server, each takes a token from a named pipe and puts it back afterwards.
class JobSlots {
 public:
  /// Holds a token.
  class Slot {
   public:
    /// Waits for one. Throws Interrupted.
    explicit Slot(const JobSlots& slots);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

   private:
    int pipe_;
  };

  JobSlots(size_t count, Workspace& workspace);

  [[nodiscard]] size_t count() const { return count_; }

  /// The pipe. A token is an empty line.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  size_t count_;
  std::string path_;
  Descriptor pipe_;
};

}  // namespace harness::build
