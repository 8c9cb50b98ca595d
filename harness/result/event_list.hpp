#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace harness {

inline constexpr std::string_view kInstructions = "instructions";
inline constexpr std::string_view kCycles = "cycles";
inline constexpr std::string_view kRepIterations = "rep-iterations";  ///< which no PMU has

/// One event of a list in perf's syntax. Whether the name exists is for a backend to say.
struct Event {
  std::string name;          ///< as shown and saved: as typed, or the value of a `name=` term
  std::string base;          ///< without modifiers: "cycles", "r1a8", "cpu/event=0x3c/", "A:B"
  std::string modifiers;     ///< perf's letters, those of its group included
  std::optional<int> group;  ///< shared by the events of one pair of braces
};

inline bool has_modifier(const Event& event, char letter) {
  return event.modifiers.find(letter) != std::string::npos;
}

/// Appends the events of a list such as "cycles:u,{r1a8,cpu/event=0x3c,inv/}:k" to `events`.
/// An event that is there already is dropped, unless it is in a group: then it is shown as
/// "name#2", since names key the result. Throws Error for bad syntax.
void parse_event_list(std::string_view list, std::vector<Event>& events);

/// What `stat` counts when no event is named.
std::string_view default_events();

/// What `-d`, `-dd` and `-ddd` add, for a `level` of 1, 2 and 3.
std::string_view detailed_events(int level);

/// The event that a counter's name stands for, such as "cycles:u#2". It accepts any text, as
/// stored files and probes have names of their own.
Event parse_event(std::string_view name);

/// perf's usual name for `base` if it is an alias of a common event, else `base`.
std::string canonical_event(std::string_view base);

/// Whether a counter with this name counts the event `canonical`, in any case and mode.
bool is_event(std::string_view name, std::string_view canonical);

}  // namespace harness
