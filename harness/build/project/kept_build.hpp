#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "harness/base/checksum.hpp"
#include "harness/build/project/job_slots.hpp"
#include "harness/build/project/scripts.hpp"
#include "harness/build/project/tree_copy.hpp"

namespace harness::build {

/// Is told how far a build has come: "configuring", "building 12/40".
using OnProgress = std::function<void(const std::string&)>;

/// What a build system has made.
struct Built {
  std::string path;  ///< of the program
  Words flags;       ///< the project's own
  Words options;     ///< those that CMake has used
  Words macros;      ///< the others, which were given to the compiler
  bool has_cpp = false;
  bool is_new = false;  ///< the folder has changed
};

/// One build of a project, in its kept folder. That holds:
///
///     src/        the copy of the tree, with its records in src.files
///     build/      CMake's files
///     bin/, run   the scripts
///     inputs      a checksum of everything but the tree that the build depends on
///     output      what the last step printed
///
/// A file that says that a step is done is removed before the step and written after it, so a build
/// that was interrupted is never taken for a whole one.
class KeptBuild {
 public:
  struct Context {
    Workspace& workspace;
    const JobSlots& slots;
    const OnProgress& on_progress;
    Words& messages;
  };

  /// `inputs` covers all that is not in the tree or in the text of the scripts.
  KeptBuild(const Context& context, Setting setting, const SourceTree& tree, Checksum inputs);

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] const SourceTree& tree() const { return tree_; }
  [[nodiscard]] const TreeCopy& copy() const { return copy_; }
  [[nodiscard]] size_t jobs() const { return context_.slots.count(); }
  [[nodiscard]] std::string path(std::string_view name) const;

  /// The copy of the project's folder.
  [[nodiscard]] std::string source_folder() const;

  /// Brings the copy up to date. It first drops all that was built, if `from_scratch` or if the
  /// other inputs have changed, and then returns true.
  bool prepare(bool from_scratch);

  /// With `macros` for every compilation.
  void write_scripts(const Words& macros = {}) const;

  /// Runs a step in `folder`; Outcome::messages has all its output. `step` is "configure" or
  /// "build", and only the latter adds to the compilers' log.
  [[nodiscard]] Outcome attempt(const std::string& step, const Words& arguments,
                                const std::string& folder) const;

  /// The same, but it returns the output. Throws Error, which names what is missing, if it fails.
  std::string run(const std::string& step, const Words& arguments, const std::string& folder);

  /// The arguments of each compilation and link since the build last started from scratch.
  [[nodiscard]] std::string compiler_log() const;

  /// `text` with the user's paths in place of those in the kept folder.
  [[nodiscard]] std::string with_users_paths(std::string text) const;

 private:
  Context context_;
  Setting setting_;
  const SourceTree& tree_;
  Checksum inputs_;
  TreeCopy copy_;
};

/// Where a path of the tree is in a kept folder's copy.
std::string path_in_copy(const std::string& path, const SourceTree& tree,
                         const std::string& folder);

}  // namespace harness::build
