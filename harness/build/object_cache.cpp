#include "harness/build/object_cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "harness/base/cache.hpp"
#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/build/flags.hpp"

namespace harness::build {
namespace {

bool add_source(Words command, const Workspace& workspace, Checksum& key) {
  command.emplace_back("-E");
  const auto add = [&](std::string_view bytes) { key.add(bytes); };
  return workspace.run({.arguments = command, .variables = {"LC_ALL=C"}, .on_output = add})
             .status == 0;
}

}  // namespace

bool add_toolchain(Words command, const Workspace& workspace, Checksum& key,
                   const std::string& folder) {
  // With -pipe, no temporary file's name is in the answer.
  append(command, {"-###", "-pipe", "-c", "-o", "object.o"});
  const Outcome outcome =
      workspace.run({.arguments = command, .variables = {"LC_ALL=C"}, .folder = folder});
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

CachedObject::CachedObject(const Words& command, const Words& preprocessor_flags,
                           const Workspace& workspace) {
  Words whole = command;
  append(whole, preprocessor_flags);
  Checksum key;
  try {
    if (!cache_folder().empty() && add_toolchain(command, workspace, key) &&
        add_source(whole, workspace, key)) {
      key_ = key;
    }
  } catch (const Error&) {
    key_.reset();  // the compilation will say what is wrong with the compiler
  }
}

bool CachedObject::restore(const std::string& path) const {
  const std::optional<std::string> object = key_ ? read_cached("objects", *key_) : std::nullopt;
  if (object) write_new_file(path, *object);
  return object.has_value();
}

void CachedObject::store(const std::string& path) const {
  const std::optional<std::string> object = read_file(path);
  if (key_ && object) write_cached("objects", *key_, *object);
}

}  // namespace harness::build
