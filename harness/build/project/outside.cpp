#include "harness/build/project/outside.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"

namespace harness::build {
namespace {

constexpr auto kPathFlags = std::to_array<std::string_view>(
    {"-I", "-L", "-T", "-B", "@", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"});

/// Where a path would start in the flag, or npos.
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

bool is_read_by_builds(const std::string& path) {
  const std::string suffix = std::filesystem::path(path).extension();
  return is_header(path) || language_of(path) || contains(path, "/include/") ||
         contains(path, ".so.") || is_among(suffix, {".a", ".so", ".o", ".ld", ".cmake", ".pc"});
}

void add_file(const std::string& path, Checksum& sum) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) sum.add(path).add(stamp_of(status));
}

}  // namespace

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
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) return add_file(path, sum);
  std::set<std::string> files;
  constexpr auto kOptions = fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(path, kOptions, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) entry.disable_recursion_pending();
    if (is_read_by_builds(entry->path())) files.insert(entry->path());
  }
  for (const std::string& file : files) add_file(file, sum);
}

void add_system_folders(const Target& target, Checksum& sum) {
  Words folders = {"/usr/lib/" + target.triplet, "/usr/" + target.triplet + "/lib"};
  if (!is_bare_metal(target))
    append(folders, {"/usr/include", "/usr/lib64", "/usr/local/include", "/usr/local/lib"});
  for (const std::string& folder : folders) {
    // Unlike an inode, this is the same in each container of one image.
    struct stat status{};
    if (::stat(folder.c_str(), &status) == 0) sum.add(std::to_string(status.st_mtime));
  }
}

void add_variables(const SourceTree& tree, Checksum& sum) {
  Environment environment = current_environment();
  std::ranges::sort(environment);
  for (const std::string& entry : environment) {
    const std::string name = entry.substr(0, entry.find('='));
    if (is_among(name, {"_", "PWD", "OLDPWD", "SHLVL", "PATH", "TMPDIR"})) continue;
    if (tree.words.contains(name) || starts_with_any(name, {"CMAKE_", "PKG_CONFIG"}) ||
        name.ends_with("INCLUDE_PATH") || is_among(name, {"CPATH", "LIBRARY_PATH"})) {
      sum.add(entry).add("\n");
    }
  }
}

bool names_unknown_path(std::string_view commands, Words known) {
  append(known, {"/usr", "/lib", "/bin", "/dev", "/etc", "/proc"});
  std::string text(commands);
  std::ranges::replace_if(
      text, [](char letter) { return contains("\n\t\"'=,;", {&letter, 1}); }, ' ');
  return std::ranges::any_of(split(text, ' '), [&](std::string_view word) {
    if (word.starts_with('-')) word.remove_prefix(std::min(start_of_path(word, ""), word.size()));
    const auto holds_it = [&](const std::string& folder) { return is_within(word, folder); };
    return word.size() > 1 && word.starts_with('/') && std::ranges::none_of(known, holds_it) &&
           file_exists(std::string(word));
  });
}

}  // namespace harness::build
