#include "harness/git/repository.hpp"

#include <fmt/chrono.h>

#include <cstdlib>
#include <ctime>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness::git {
namespace {

[[noreturn]] void refuse_for_git(const std::string& top, const std::string& messages) {
  if (contains(messages, "safe.directory")) {
    throw Error("git does not trust " + quote(top) + ", which belongs to another user",
                "if you do, run: git config --global --add safe.directory " + quote(top));
  }
  const std::string_view fatal = between(messages, "fatal: ", "\n");
  throw Error("git failed in " + quote(top) + ": " +
                  printable(fatal.empty() ? split(messages, '\n').front() : fatal),
              "check that git 2.30 or later can read this repository");
}

std::string iso_date(std::string_view seconds) {
  const std::time_t time = parse_number<std::time_t>(seconds).value_or(0);
  std::tm parts{};
  ::gmtime_r(&time, &parts);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", parts);
}

}  // namespace

std::string top_of(const std::string& path) {
  std::string folder = absolute_path(path);
  while (!file_exists(folder)) folder = folder_of(folder);
  for (folder = real_path(folder).value_or(""); folder.size() > 1; folder = folder_of(folder)) {
    if (file_exists(folder + "/.git")) return folder;
  }
  return "";
}

void leave_hook() {
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                           "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}) {
    ::unsetenv(name);
  }
}

int Repository::status_of(const Words& arguments, const Environment& variables, int worst,
                          std::string& output) const {
  if (!find_program("git")) throw Error("git was not found", "install it, or correct PATH");
  // Without its optional locks, git does not refresh the index.
  Command command{.arguments = {"git", "--no-optional-locks", "--literal-pathspecs"},
                  .variables = variables,
                  .on_output = [&](std::string_view bytes) { output += bytes; },
                  .folder = top_};
  append(command.arguments, {"-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"});
  append(command.arguments, arguments);
  command.variables.emplace_back("LC_ALL=C");
  const Outcome outcome = workspace_->run(command);
  if (outcome.status > worst) refuse_for_git(top_, outcome.messages);
  return outcome.status;
}

std::string Repository::run(const Words& arguments, const Environment& variables) const {
  std::string output;
  static_cast<void>(status_of(arguments, variables, 0, output));
  return output;
}

std::optional<std::string> Repository::ask(const Words& arguments) const {
  std::string output;
  if (status_of(arguments, {}, 1, output) != 0) return std::nullopt;
  return output.substr(0, output.find('\n'));
}

std::vector<Commit> Repository::list(const Words& arguments) const {
  Words words = {"rev-list", "--encoding=UTF-8", "--format=%H%x00%h%x00%P%x00%ct%x00%s"};
  append(words, arguments);
  words.emplace_back("--");
  const std::string output = run(words);
  std::vector<Commit> commits;
  for (const std::string_view line : split(output, '\n')) {
    const std::vector<std::string_view> fields = split(line, '\0');
    if (fields.size() < 5) continue;  // the line "commit HASH"
    commits.push_back({std::string(fields[0]), std::string(fields[1]),
                       std::string(split(fields[2], ' ').front()), iso_date(fields[3]),
                       std::string(fields[4])});
  }
  return commits;
}

std::optional<Commit> Repository::find(const std::string& name) const {
  const std::optional<std::string> hash =
      ask({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
  if (!hash) return std::nullopt;
  // A whole hash passes for a name even if the clone lacks it, and so does the name of a file.
  const std::vector<Commit> commits = list({"--max-count=1", "--ignore-missing", *hash});
  return commits.empty() ? std::nullopt : std::optional(commits.front());
}

bool Repository::has_changes() const {
  return !run({"status", "--porcelain", "--untracked-files=no", "--no-renames"}).empty();
}

}  // namespace harness::git
