#include "harness/base/process_tree.hpp"

#include <map>
#include <optional>
#include <string>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

struct Status {
  pid_t parent = 0;
  bool running = false;
};

/// See proc(5). The command name may hold anything, so fields are counted from its last ')'.
std::optional<Status> status_of(pid_t pid) {
  constexpr size_t kState = 1;
  constexpr size_t kParent = 2;
  constexpr size_t kThreads = 18;
  const auto text = read_file("/proc/" + std::to_string(pid) + "/stat");
  if (!text) return std::nullopt;
  const auto fields = split(std::string_view(*text).substr(text->rfind(')') + 1), ' ');
  if (fields.size() <= kThreads) return std::nullopt;
  const bool exited = fields[kState] == "Z" || fields[kState] == "X";
  return Status{.parent = parse_number<pid_t>(fields[kParent]).value_or(0),
                .running = !exited || parse_number<int>(fields[kThreads]).value_or(0) > 1};
}

}  // namespace

bool is_running(pid_t pid) { return status_of(pid).value_or(Status{}).running; }

std::vector<pid_t> descendants_of(pid_t ancestor, const std::vector<pid_t>& spared) {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : list_folder("/proc")) {
    const auto pid = parse_number<pid_t>(name);
    const auto status = pid ? status_of(*pid) : std::nullopt;
    if (status && status->running && !is_among(*pid, spared))
      children.emplace(status->parent, *pid);
  }
  std::vector<pid_t> found = {ancestor};
  for (size_t next = 0; next < found.size(); ++next) {
    const auto [first, last] = children.equal_range(found[next]);
    for (auto child = first; child != last; ++child) found.push_back(child->second);
    children.erase(first, last);
  }
  found.erase(found.begin());
  return found;
}

}  // namespace harness
