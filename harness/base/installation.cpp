// cmake/folders.cmake defines the two folders, for this file alone.
#include "harness/base/installation.hpp"

#include <filesystem>
#include <string_view>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"

namespace harness {
namespace {

/// It has no links in it. Unlike realpath, this works after an upgrade has replaced the program.
std::string program_folder() {
  std::error_code failed;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", failed);
  if (failed) throw Error("cannot tell where harness is installed", "mount /proc");
  return folder_of(path);
}

std::string from_program(std::string_view path) {
  if (path.starts_with('/')) return std::string(path);
  std::string folder = program_folder();
  for (; path.starts_with("../"); path.remove_prefix(3)) folder = folder_of(folder);
  if (!folder.ends_with('/')) folder += '/';
  return folder.append(path);
}

/// A build tree has bin, lib and share, whatever folders it will install into.
std::string locate_own(const std::string& installed, const std::string& built) {
  const std::string path = from_program(installed);
  const std::string in_build_tree = from_program(built);
  const bool is_build_tree = file_exists(from_program("../cmake_install.cmake"));
  return is_build_tree && file_exists(in_build_tree) ? in_build_tree : path;
}

}  // namespace

std::string installed_library(const std::string& name) {
  return locate_own(HARNESS_LIBRARY_FOLDER "/" + name, "../lib/harness/" + name);
}

std::string installed_data(const std::string& name) {
  return locate_own(HARNESS_DATA_FOLDER "/" + name, "../share/harness/" + name);
}

std::string cache_folder() {
  const Environment environment = current_environment();
  const std::string cache = lookup(environment, "XDG_CACHE_HOME").value_or("");
  if (cache.starts_with('/')) return cache + "/harness";
  const std::string home = lookup(environment, "HOME").value_or("");
  return home.starts_with('/') ? home + "/.cache/harness" : "";
}

}  // namespace harness
