#include "harness/result/event_list.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// The modifiers of perf-list(1).
constexpr std::string_view kModifiers = "ukhIGHpPSDWe";

bool are_modifiers(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kModifiers) == std::string_view::npos;
}

/// libpfm4 puts unit masks after colons too, so only a tail of modifier letters is split off.
void split_modifiers(std::string_view text, Event& event) {
  for (size_t colon = text.rfind(':');
       colon != std::string_view::npos && are_modifiers(text.substr(colon + 1));
       colon = text.rfind(':')) {
    event.modifiers.insert(0, text.substr(colon + 1));
    text = text.substr(0, colon);
  }
  event.base = text;
}

class ListParser {
 public:
  ListParser(std::string_view list, std::vector<Event>& events) : list_(list), events_(events) {}

  void parse() {
    for (const std::string_view item : items_of(list_)) {
      if (item.starts_with('{')) {
        add_group(item);
      } else {
        add(parse_item(item));
      }
    }
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("the event list " + quote(list_) + " " + cause,
                "write it like 'cycles:u,{instructions,branches},cpu/event=0x3c/'");
  }

  /// Splits at the commas that are outside braces and outside a PMU's slashes.
  [[nodiscard]] std::vector<std::string_view> items_of(std::string_view text) const {
    std::vector<std::string_view> items;
    bool in_group = false;
    bool in_terms = false;
    size_t start = 0;
    for (size_t index = 0; index <= text.size(); ++index) {
      const char letter = index < text.size() ? text[index] : ',';
      if (letter == '/') in_terms = !in_terms;
      if (letter == '{' || letter == '}') {
        if (in_group == (letter == '{')) fail("has a misplaced " + quote({&letter, 1}));
        in_group = !in_group;
      }
      if (letter != ',' || in_group || in_terms) continue;
      items.push_back(trim(text.substr(start, index - start)));
      if (items.back().empty()) fail("has an empty name");
      start = index + 1;
    }
    if (in_group) fail("lacks a closing '}'");
    if (in_terms) fail("lacks a closing '/'");
    return items;
  }

  [[nodiscard]] std::string modifiers_in(std::string_view suffix) const {
    if (suffix.starts_with(':')) suffix.remove_prefix(1);
    if (!suffix.empty() && !are_modifiers(suffix)) {
      fail("has the unknown modifier " + quote(suffix));
    }
    return std::string(suffix);
  }

  [[nodiscard]] Event parse_item(std::string_view text) const {
    if (text.find('{') != std::string_view::npos) fail("has a misplaced '{'");
    Event event{.name = std::string(text)};
    if (const size_t slash = text.rfind('/'); slash != std::string_view::npos) {
      event.base = text.substr(0, slash + 1);
      event.modifiers = modifiers_in(text.substr(slash + 1));
      const size_t first = text.find('/') + 1;
      for (const std::string_view term : split(text.substr(first, slash - first), ',')) {
        if (trim(term).starts_with("name=")) event.name = trim(term).substr(5);
      }
      if (event.name.empty()) fail("has an empty name");
      return event;
    }
    split_modifiers(text, event);
    if (event.base.empty()) fail("has an empty name");
    return event;
  }

  void add_group(std::string_view text) {
    const size_t close = text.find('}');
    const std::string shared = modifiers_in(trim(text.substr(close + 1)));
    int group = 0;
    for (const Event& event : events_) group = std::max(group, event.group.value_or(-1) + 1);
    for (const std::string_view member : items_of(text.substr(1, close - 1))) {
      Event event = parse_item(member);
      if (!shared.empty() && event.name == member) {
        const bool joins = !event.modifiers.empty() || event.base.ends_with('/');
        event.name += joins ? shared : ":" + shared;
      }
      event.modifiers += shared;
      event.group = group;
      add(std::move(event));
    }
  }

  void add(Event event) {
    const std::string name = event.name;
    for (int copy = 2;; ++copy) {
      const Event* const same = find_by(events_, &Event::name, event.name);
      if (same == nullptr) break;
      if (!event.group && same->base == event.base && same->modifiers == event.modifiers) return;
      event.name = name + "#" + std::to_string(copy);
    }
    events_.push_back(std::move(event));
  }

  std::string_view list_;
  std::vector<Event>& events_;
};

}  // namespace

void parse_event_list(std::string_view list, std::vector<Event>& events) {
  ListParser(list, events).parse();
}

std::string_view default_events() {
  return "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,"
         "branch-misses";
}

std::string_view detailed_events(int level) {
  constexpr std::array<std::string_view, 3> kDetails = {
      "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
      "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
      "iTLB-load-misses",
      "L1-dcache-prefetches,L1-dcache-prefetch-misses"};
  return kDetails.at(static_cast<size_t>(level - 1));
}

Event parse_event(std::string_view name) {
  Event event{.name = std::string(name)};
  split_modifiers(name.substr(0, name.find('#')), event);
  return event;
}

bool is_event(std::string_view name, std::string_view canonical) {
  return lower_case(canonical_event(lower_case(parse_event(name).base))) == lower_case(canonical);
}

std::string canonical_event(std::string_view base) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kAliases = {{
      {"cpu-cycles", "cycles"},
      {"branch-instructions", "branches"},
      {"idle-cycles-frontend", "stalled-cycles-frontend"},
      {"idle-cycles-backend", "stalled-cycles-backend"},
      {"faults", "page-faults"},
      {"cs", "context-switches"},
      {"migrations", "cpu-migrations"},
  }};
  for (const auto& [alias, name] : kAliases) {
    if (base == alias) return std::string(name);
  }
  return std::string(base);
}

}  // namespace harness
