#include "harness/build/project/outside.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"
#include "harness/build/resources.hpp"

namespace harness::build {
namespace {

constexpr auto kPathFlags = std::to_array<std::string_view>(
    {"-I", "-L", "-T", "-B", "@", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"});

bool is_read_by_builds(const std::string& path) {
  const std::string suffix = std::filesystem::path(path).extension();
  return is_header(path) || language_of(path) || contains(path, "/include/") ||
         contains(path, ".so.") || is_among(suffix, {".a", ".so", ".o", ".ld", ".cmake", ".pc"});
}

/// The file itself, or those below a folder that a build may read.
std::set<std::string> files_in(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) return {path};
  std::set<std::string> files;
  constexpr auto kOptions = fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(path, kOptions, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) entry.disable_recursion_pending();
    if (is_read_by_builds(entry->path())) files.insert(entry->path());
  }
  return files;
}

/// Unlike an inode, this is the same in each container of one image.
void add_size_and_time(const std::string& path, Checksum& sum) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return;
  sum.add(fmt::format("{} {} {}.{}\n", path, S_ISDIR(status.st_mode) ? 0 : status.st_size,
                      status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

bool may_be_read(const std::string& variable, const SourceTree& tree, bool is_cmake) {
  if (is_among(variable, {"_", "PWD", "OLDPWD", "SHLVL", "PATH", "TMPDIR", "TERM"})) return false;
  const std::string package = variable.substr(0, variable.rfind('_'));
  const bool names_package = variable.ends_with("_ROOT") || variable.ends_with("_DIR");
  return starts_with_any(variable, {"CMAKE_", "PKG_CONFIG"}) ||
         variable.ends_with("INCLUDE_PATH") || is_among(variable, {"CPATH", "LIBRARY_PATH"}) ||
         (names_package && tree.words.contains(package)) ||
         (is_cmake ? tree.cmake_variables : tree.words).contains(variable);
}

}  // namespace

size_t start_of_path(std::string_view flag, std::string_view previous) {
  if (is_among(previous, kPathFlags)) return 0;
  for (const std::string_view prefix : kPathFlags) {
    if (flag.starts_with(prefix)) return prefix.size();
  }
  if (!flag.starts_with('-')) return contains_any(flag, {".", "/"}) ? 0 : std::string_view::npos;
  if (starts_with_any(flag, {"-fprofile-use=", "-specs=", "--specs=", "--sysroot="}))
    return flag.find('=') + 1;
  return std::string_view::npos;
}

Words with_paths(Words flags, const Locate& locate) {
  std::string previous;
  for (std::string& flag : flags) {
    const size_t start = start_of_path(flag, previous);
    previous = flag;
    if (start < flag.size() && file_exists(flag.substr(start)))
      flag = flag.substr(0, start) + locate(flag.substr(start));
  }
  return flags;
}

std::string option_with_path(const std::string& option, const Locate& locate) {
  const std::string name = option.substr(0, option.find('=') + 1);
  const std::string value = option.substr(name.size());
  const bool is_path = contains(value, "/") || contains_any(name, {"_DIR", "_ROOT", "PATH"});
  return is_path && file_exists(value) ? name + locate(value) : option;
}

void add_files(const std::string& path, Checksum& sum) {
  for (const std::string& file : files_in(path)) add_size_and_time(file, sum);
}

void add_resources(Checksum& sum) {
  const std::string folder = resource_folder() + "/harness/";
  Words paths = {boards_folder(), folder + "core", folder + "runtime"};
  for (const std::string& name : list_folder(folder)) {
    if (is_header(name)) paths.push_back(folder + name);
  }
  for (const std::string& path : paths) {
    for (const std::string& file : files_in(path)) sum.add(read_file(file).value_or(""));
  }
}

void add_system_folders(const Target& target, Checksum& sum) {
  Words folders = {"/usr/lib/" + target.triplet, "/usr/" + target.triplet + "/lib"};
  if (!is_bare_metal(target))
    append(folders, {"/usr/include", "/usr/lib64", "/usr/local/include", "/usr/local/lib"});
  for (const std::string& folder : folders) add_size_and_time(folder, sum);
}

void add_variables(const SourceTree& tree, bool is_cmake, Checksum& sum) {
  Environment environment = current_environment();
  std::ranges::sort(environment);
  for (const std::string& entry : environment) {
    if (may_be_read(entry.substr(0, entry.find('=')), tree, is_cmake)) sum.add(entry).add("\n");
  }
}

Words unknown_paths(std::string commands, Words known) {
  append(known, {"/usr", "/lib", "/bin", "/dev", "/etc", "/proc"});
  constexpr std::string_view kSeparators = "\n\t\"'=,;";
  std::ranges::replace_if(
      commands, [&](char letter) { return is_among(letter, kSeparators); }, ' ');
  std::vector<std::string_view> words = split(commands, ' ');
  sort_unique(words);
  Words paths;
  for (std::string_view word : words) {
    if (word.starts_with('-')) word.remove_prefix(std::min(start_of_path(word, ""), word.size()));
    const auto holds_it = [&](const std::string& folder) { return is_within(word, folder); };
    if (word.size() > 1 && word.starts_with('/') && std::ranges::none_of(known, holds_it) &&
        file_exists(std::string(word))) {
      paths.emplace_back(word);
    }
  }
  return paths;
}

}  // namespace harness::build
