#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "harness/build/builder.hpp"
#include "harness/build/project/kept_build.hpp"
#include "harness/build/project/kept_folder.hpp"

namespace harness::build {

/// Builds projects, from several threads at once. Their programs may use shared libraries and data
/// in the kept folders, so it holds those until it goes.
class ProjectBuilder {
 public:
  ProjectBuilder(Builder& builder, Workspace& workspace, size_t jobs)
      : builder_(builder), workspace_(workspace), slots_(jobs, workspace) {}

  /// Like Builder::build, for a recipe that has a project. It reads the project anew at each call.
  Product build(const Recipe& recipe, Regions regions, const std::string& path, Words& messages,
                const OnProgress& on_progress);

  [[nodiscard]] const JobSlots& slots() const { return slots_; }

 private:
  class Job;
  struct Held {
    std::mutex mutex;
    std::optional<KeptFolder> folder;
  };

  Builder& builder_;
  Workspace& workspace_;
  JobSlots slots_;
  std::mutex mutex_;
  std::map<uint64_t, Held> held_;  // by key
};

}  // namespace harness::build
