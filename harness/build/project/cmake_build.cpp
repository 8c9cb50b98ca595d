#include "harness/build/project/cmake_build.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"
#include "harness/build/project/cmake_files.hpp"
#include "harness/build/project/kept_folder.hpp"

namespace harness::build {
namespace {

// The files that say how far a build has come.
constexpr const char* kCacheIsValid = "cache-is-valid";  // CMakeCache.txt suits the build's files
constexpr const char* kConfigured = "configured";
constexpr const char* kInstalled = "installed";
constexpr const char* kUnfinished = "unfinished";
constexpr const char* kUnused = "unused-options";  // their names, one on each line

/// The build tool follows what the compiler and CMake read, and nothing is made from prose.
bool may_feed_command(const std::string& path) {
  const std::string suffix = std::filesystem::path(path).extension();
  return is_among(suffix, {".sh", ".in", ".def", ".inc"}) ||
         !(language_of(path) || is_header(path) || describes_build(path) || suffix == ".md");
}

/// Whether a target, as CMake describes it, has a custom command that makes a file:
/// NAME.SUFFIX.rule is among its sources then. What such a command reads, as through a script, is
/// not known.
bool generates_files(std::string_view description) {
  return std::ranges::any_of(split(description, '"'), [](std::string_view text) {
    return text.ends_with(".rule") && std::filesystem::path(text).stem().has_extension();
  });
}

class CMakeBuild {
 public:
  CMakeBuild(KeptBuild& build, const std::vector<CMakeOption>& options)
      : build_(build), options_(options) {
    if (!find_program("cmake"))
      throw Error("CMake was not found", "install it with: sudo apt-get install cmake");
    if (!find_program(tool_))
      throw Error("neither Ninja nor Make was found",
                  "install one: sudo apt-get install ninja-build");
    if (!file_exists(build.tree().folder + "/CMakeLists.txt")) {
      throw Error(quote(build.tree().folder) + " has no CMakeLists.txt",
                  "say how to build it with --build");
    }
  }

  /// Returns whether anything had changed.
  bool configure(const Words& defaults) {
    // CMake finds new files only when it runs, and keeps the old default of an option for ever.
    const Words& changes = build_.copy().changes();
    if (!changes.empty()) {
      for (const char* name : {kInstalled, kConfigured}) remove_path(build_.path(name));
    }
    if (std::ranges::any_of(changes, [](const std::string& path) {
          return describes_build(path) || contains(lower_case(path), "/cmake/");
        })) {
      remove_path(build_.path(kCacheIsValid));
    }
    // Unlike Ninja, Make takes a half-written file for a whole one.
    const bool is_doubtful = tool_ == "make" && file_exists(build_.path(kUnfinished));
    build_.prepare(is_doubtful || may_miss_changes());
    if (file_exists(build_.path(kConfigured))) return false;

    const bool has_cache = file_exists(build_.path(kCacheIsValid));
    remove_path(build_.path(kCacheIsValid));
    // That may fail only because the cache names a file that has gone.
    if (!has_cache || build_.attempt("configure", {"cmake", "."}, folder_).status != 0)
      configure_afresh(defaults);
    write_new_file(build_.path(kCacheIsValid), "");
    write_new_file(build_.path(kConfigured), "");
    return true;
  }

  void make(const std::string& target) {
    write_new_file(build_.path(kUnfinished), "");
    build_.run("build", {tool_, "-j" + std::to_string(build_.jobs()), target}, folder_);
    remove_path(build_.path(kUnfinished));
  }

  /// The options that the project does not use, or the others.
  [[nodiscard]] Words options_that(bool are_unused) const {
    const std::string unused = "\n" + read_file(build_.path(kUnused)).value_or("");
    Words found;
    for (const CMakeOption& option : options_) {
      if (contains(unused, "\n" + option_name(option.given) + "\n") == are_unused)
        found.push_back(option.given);
    }
    return found;
  }

  [[nodiscard]] Words macros() const {
    Words macros = options_that(true);
    std::erase_if(macros, [](const std::string& option) {
      return starts_with_any(option, {"-DCMAKE_", "-DFETCHCONTENT_"}) ||
             contains(between(option, "-D", "="), ":");
    });
    return macros;
  }

  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  /// Whether the build tool may not notice a change. A new header may be found in place of an older
  /// one of its name. A custom command need not declare the files that it reads, and
  /// ExternalProject builds a folder only once.
  [[nodiscard]] bool may_miss_changes() const {
    Words data = build_.copy().changes();
    if (data.empty()) return false;
    std::erase_if(data, [](const std::string& path) { return !may_feed_command(path); });
    const std::set<std::string> headers = build_.copy().new_headers();
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(build_.setting().folder, error), end;
         entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (name.ends_with("-subbuild")) entry.disable_recursion_pending();  // FetchContent's
      if (headers.contains(name) || name.ends_with("-source_dirinfo.txt")) return true;
      if (data.empty()) continue;
      if (name.starts_with("target-") && name.ends_with(".json") &&
          generates_files(read_file(entry->path()).value_or(""))) {
        return true;
      }
      if (!is_among(name, {"build.ninja", "build.make"})) continue;
      const std::string rules = read_file(entry->path()).value_or("");
      for (const std::string_view line : split(rules, '\n')) {
        if (!starts_with_any(line, {"  COMMAND = cd ", "\t"})) continue;
        const auto is_named = [&](const std::string& path) {
          const std::string file = file_name(path);
          return contains(line, contains(file, ".") ? file : "/src" + path);
        };
        if (std::ranges::any_of(data, is_named)) return true;
      }
    }
    return std::ranges::any_of(headers,
                               [](auto& name) { return file_exists("/usr/include/" + name); });
  }

  void configure_afresh(const Words& defaults) {
    remove_path(folder_ + "/CMakeCache.txt");
    build_.write_scripts();
    write_new_file(build_.path("toolchain.cmake"), toolchain_file(build_.setting()));
    ask_for_targets(folder_);
    Words command = {"cmake",
                     "-S" + build_.source_folder(),
                     "-B" + folder_,
                     tool_ == "ninja" ? "-GNinja" : "-GUnix Makefiles",
                     "-DCMAKE_TOOLCHAIN_FILE=" + build_.path("toolchain.cmake"),
                     "-DCMAKE_BUILD_TYPE=Release"};
    append(command, defaults);
    append(command, transformed(options_, &CMakeOption::located));
    const std::string output = build_.run("configure", command, folder_);

    std::string unused;
    for (const std::string& option :
         unused_options(transformed(options_, &CMakeOption::given), output)) {
      unused += option_name(option) + "\n";
    }
    // The build tool cannot see that the scripts define other macros than they did.
    if (read_file(build_.path(kUnused)).value_or(unused) != unused) make("clean");
    write_new_file(build_.path(kUnused), unused);
    build_.write_scripts(macros());
  }

  KeptBuild& build_;
  const std::vector<CMakeOption>& options_;
  std::string folder_ = build_.path("build");
  std::string tool_ = find_program("ninja") ? "ninja" : "make";
};

}  // namespace

Built build_with_cmake(KeptBuild& build, const std::vector<CMakeOption>& options,
                       const std::string& name) {
  CMakeBuild cmake(build, options);
  const bool is_new = cmake.configure({});
  const CMakeTarget target = find_executable(cmake.folder(), name, *build.setting().target);
  cmake.make(target.name);
  if (build.compiler_log().empty()) {
    throw Error("the project chooses a compiler of its own, in place of the target's",
                "let it take CMAKE_C_COMPILER and CMAKE_CXX_COMPILER as they are");
  }
  return {.path = target.path,
          .flags = target.flags,
          .options = cmake.options_that(false),
          .macros = cmake.macros(),
          .has_cpp = target.has_cpp,
          .is_new = is_new};
}

Built install_with_cmake(KeptBuild& build, const std::vector<CMakeOption>& options) {
  const std::string prefix = build.path("prefix");
  CMakeBuild cmake(build, options);
  const bool is_new = cmake.configure(
      {"-DCMAKE_INSTALL_PREFIX=" + prefix, "-DCMAKE_INSTALL_LIBDIR=lib", "-DBUILD_TESTING=OFF",
       "-DBENCHMARK_ENABLE_TESTING=OFF", "-DBENCHMARK_ENABLE_WERROR=OFF",
       std::string("-DCMAKE_POSITION_INDEPENDENT_CODE=") +
           (is_bare_metal(*build.setting().target) ? "OFF" : "ON")});
  // What is installed is written again only after a change, since its users are then rebuilt.
  if (!file_exists(build.path(kInstalled))) {
    remove_path(prefix);
    cmake.make("install");
    // CMake gives a copy its original's time, cut to seconds, so its users may seem newer than it.
    std::error_code ignored;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(prefix, ignored))
      ::utimensat(AT_FDCWD, entry.path().c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
    write_new_file(build.path(kInstalled), "");
  }
  return {.path = prefix, .is_new = is_new};
}

}  // namespace harness::build
