#pragma once

#include <map>
#include <mutex>
#include <string>

#include "harness/base/workspace.hpp"
#include "harness/build/machine.hpp"
#include "harness/build/toolchain.hpp"
#include "harness/result/result.hpp"

namespace harness::build {

/// One program for one target.
struct Recipe {
  const Target* target = nullptr;
  std::string compiler;  ///< as the user named it; empty for the target's own
  Words flags;           ///< for compiling and linking
  Words sources;
  bool dynamic = false;
  std::string folder;  ///< where the compiler runs; empty for the current folder
};

/// What the region macros become.
enum class Regions {
  Markers,       ///< for an exact engine: no runtime is linked
  Probe,         ///< the runtime counts them
  ProbeAndMain,  ///< and it counts all of `main` as the region kMainRegion
};
inline constexpr std::string_view kMainRegion = "harness:main";

struct Product {
  bool has_regions = false;  ///< a source includes harness's header
  Facts facts;               ///< the compiler, its version and the flags
  Vectors vectors;
  Words files_read;  ///< the sources and their headers, but for the system's
};

/// Builds programs, from several threads at once. What they share is compiled once.
class Builder {
 public:
  explicit Builder(Workspace& workspace) : workspace_(workspace) {}

  /// Links the program as `path`. Adds the compiler's messages about the user's sources to
  /// `messages`, one entry for each step. Throws Error, with the package for whatever is missing.
  Product build(const Recipe& recipe, Regions regions, const std::string& path, Words& messages);

  /// examine_compiler, which is run only once for each name.
  Compiler compiler(const std::string& name);

 private:
  class Job;
  struct SharedObject {
    std::mutex mutex;
    std::string path;
  };

  Workspace& workspace_;
  std::mutex mutex_;
  std::map<std::string, Compiler> compilers_;
  std::map<Words, SharedObject> objects_;  // by the command that makes them
};

}  // namespace harness::build
