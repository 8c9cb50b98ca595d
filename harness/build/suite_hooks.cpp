#include "harness/build/suite_hooks.hpp"

#include "harness/base/cache.hpp"
#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/build/diagnostics.hpp"
#include "harness/build/resources.hpp"
#include "harness/build/toolchain.hpp"

namespace harness::build {

std::string suite_hooks_for(const Target& target, Workspace& workspace) {
  std::string installed = installed_library("suite-hooks");
  if (&target == host_target()) return installed;

  // The installed hooks change whenever their source does, and the compiler has no say in a count.
  Checksum key;
  key.add(target.name).add(read_file(installed).value_or(""));
  std::string path = workspace.make_folder() + "/suite-hooks";
  if (const std::optional<std::string> cached = read_cached("hooks", key)) {
    write_new_file(path, *cached);
    return path;
  }
  const std::string compiler = compiler_for("", target);
  require_compiler(compiler);
  const Outcome outcome =
      workspace.run({.arguments = {compiler, "@flags", "hooks.c", "-T", "hooks.ld", "-o", path},
                     .folder = resource_folder() + "/harness/runtime/suite"});
  if (outcome.status != 0) {
    throw Error("building the hooks for " + target.name + " failed: " + gist_of(outcome.messages),
                "check that " + quote(compiler) + " works");
  }
  write_cached("hooks", key, read_file(path).value_or(""));
  return path;
}

}  // namespace harness::build
