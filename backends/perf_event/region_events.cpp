#include "backends/perf_event/region_events.hpp"

#include <fmt/format.h>

#include "backends/perf_event/resolve.hpp"
#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

std::string escape(std::string_view name) {
  constexpr std::string_view kSpecial = ",={}% \t\r\n";
  std::string escaped;
  for (const char letter : name) {
    escaped += kSpecial.find(letter) != std::string_view::npos ? fmt::format("%{:02x}", int{letter})
                                                               : std::string(1, letter);
  }
  return escaped;
}

}  // namespace

std::string encode_for_probe(Sysfs& sysfs, const std::vector<Event>& events) {
  std::vector<std::string> items;
  for (const Event& event : events) {
    const std::optional<Definition> definition = resolve(sysfs, event);
    if (!definition || definition->obstacle || definition->scale != 1) continue;
    if (definition->kind == Kind::Elapsed) items.push_back(event.base);
    if (definition->parts.empty()) continue;
    // On a hybrid machine this is one core type's event, and the probe reports what it missed.
    const Code& code = definition->parts.front().code;
    items.push_back(fmt::format("{}={:x}:{:x}:{:x}:{:x}:{}", escape(event.name), code.type,
                                code.config[0], code.config[1], code.config[2],
                                definition->modifiers));
  }
  return join(items, ",");
}

}  // namespace harness::perf_event
