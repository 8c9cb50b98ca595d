#include "harness/build/object_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/base/checksum.hpp"
#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"

namespace harness::build {
namespace {

constexpr size_t kMaxObjects = 256;  // of under 100 KiB each

/// Adds the driver's answer to `-###`, and the programs that it names. False if it names none.
bool add_toolchain(Words command, const Workspace& workspace, Checksum& key) {
  // With -pipe, no temporary file's name is in the answer.
  append(command, {"-###", "-pipe", "-c", "-o", "object.o"});
  const Outcome outcome = workspace.run({.arguments = command, .variables = {"LC_ALL=C"}});
  key.add(outcome.messages);
  bool has_program = false;
  for (const std::string_view line : split(outcome.messages, '\n')) {
    if (!line.starts_with(' ') || trim(line).empty()) continue;
    const std::optional<std::string> program = find_program(split_words(line, "-###").front());
    struct stat status{};
    if (!program || ::stat(program->c_str(), &status) != 0) continue;
    key.add(fmt::format("{} {} {}.{}\n", *program, status.st_size, status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec));
    has_program = true;
  }
  return outcome.status == 0 && has_program;
}

bool add_source(Words command, const Workspace& workspace, Checksum& key) {
  command.emplace_back("-E");
  const auto add = [&](std::string_view bytes) { key.add(bytes); };
  return workspace.run({.arguments = command, .variables = {"LC_ALL=C"}, .on_output = add})
             .status == 0;
}

void drop_oldest(const std::string& folder) {
  std::multimap<time_t, std::string> by_age;
  for (const std::string& name : list_folder(folder)) {
    const std::string path = folder + "/" + name;
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0) by_age.emplace(status.st_mtime, path);
  }
  for (; by_age.size() > kMaxObjects; by_age.erase(by_age.begin())) {
    ::unlink(by_age.begin()->second.c_str());
  }
}

}  // namespace

CachedObject::CachedObject(const Words& command, const Words& preprocessor_flags,
                           const Workspace& workspace) {
  const std::string cache = cache_folder();
  Words whole = command;
  append(whole, preprocessor_flags);
  Checksum key;
  try {
    if (!cache.empty() && add_toolchain(command, workspace, key) &&
        add_source(whole, workspace, key)) {
      path_ = cache + "/objects/" + key.text();
    }
  } catch (const Error&) {
    path_.clear();  // the compilation will say what is wrong with the compiler
  }
}

// A file is the object's checksum, and then the object.
bool CachedObject::restore(const std::string& path) const {
  const std::string bytes = read_file(path_).value_or("");
  const std::string_view object =
      std::string_view(bytes).substr(std::min(bytes.size(), Checksum().text().size()));
  if (!bytes.starts_with(Checksum().add(object).text())) return false;
  ::utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
  write_new_file(path, object);
  return true;
}

void CachedObject::store(const std::string& path) const {
  const std::optional<std::string> object = read_file(path);
  if (path_.empty() || !object) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_of(path_), ignored);
  try {
    write_new_file(path_, Checksum().add(*object).text() + *object);
  } catch (const Error&) {
    return;  // the next run compiles it again
  }
  drop_oldest(folder_of(path_));
}

}  // namespace harness::build
