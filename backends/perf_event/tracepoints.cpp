#include "backends/perf_event/tracepoints.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <array>

#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

constexpr std::array<std::string_view, 2> kMounts = {"/sys/kernel/tracing",
                                                     "/sys/kernel/debug/tracing"};

bool has_tracepoint_form(const std::vector<std::string_view>& pieces) {
  return pieces.size() == 2 && is_plain_name(pieces[0]) && is_plain_name(pieces[1]);
}

}  // namespace

std::optional<Definition> find_tracepoint(Kernel& kernel, std::string_view name) {
  const std::vector<std::string_view> pieces = split(name, ':');
  if (!has_tracepoint_form(pieces)) return std::nullopt;
  for (const std::string_view mount : kMounts) {
    const auto id = parse_number<uint64_t>(
        kernel.text_of(fmt::format("{}/events/{}/{}/id", mount, pieces[0], pieces[1]))
            .value_or(""));
    if (!id) continue;
    // The kernel attributes these two kinds to the user code that caused them.
    const bool from_user = pieces[0] == "syscalls" || pieces[0] == "uprobes";
    Definition definition{.kind = Kind::Software, .kernel_only = !from_user};
    definition.parts.push_back(
        {.code = {PERF_TYPE_TRACEPOINT, {*id}}, .native = fmt::format("tracepoint {}", name)});
    return definition;
  }
  return std::nullopt;
}

std::optional<Definition> unreadable_tracepoint(Kernel& kernel, std::string_view name) {
  const std::vector<std::string_view> pieces = split(name, ':');
  // Subsystems are in lower case, which tells them from a misspelt name of libpfm4's.
  if (!has_tracepoint_form(pieces) || lower_case(pieces[0]) != pieces[0] ||
      !tracepoint_names(kernel).empty()) {
    return std::nullopt;
  }
  return Definition{
      .kind = Kind::Software,
      .obstacle = Obstacle{"tracepoints are listed in /sys/kernel/tracing, which cannot be read",
                           "run as root, after 'mount -t tracefs nodev /sys/kernel/tracing' if "
                           "that folder is empty"}};
}

std::vector<std::string> tracepoint_names(Kernel& kernel) {
  for (const std::string_view mount : kMounts) {
    const auto listed = kernel.text_of(fmt::format("{}/available_events", mount));
    if (!listed) continue;
    const std::vector<std::string_view> lines = split(*listed, '\n');
    return {lines.begin(), lines.end()};
  }
  return {};
}

}  // namespace harness::perf_event
