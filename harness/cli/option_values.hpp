#pragma once

#include <climits>
#include <string>
#include <vector>

#include "harness/base/supervisor.hpp"
#include "harness/cli/command.hpp"

/// Readers for the values of options, and the handlers that most options need.
namespace harness::cli {

/// Calls `handler`. If that rejects the value, throws an Error that names the `option`.
void apply_value(const std::string& option, Value text, const Handler& handler);

/// For a handler. `wanted` says what a good value is, and follows "give" in the message.
[[noreturn]] void reject_value(Value text, const std::string& wanted);

/// Any text but the empty one.
std::string parse_text(Value text);

int parse_count(Value text, int min, int max = INT_MAX);

/// A positive number with the unit ms, s, m or h. Without a unit it is in `bare_unit`.
Duration parse_duration(Value text, Duration bare_unit);

/// A size above 0, with or without the unit K, M or G.
uint64_t parse_bytes(Value text);

std::vector<int> parse_cpus(Value text);

/// A file to write; "-" is standard output.
std::string parse_output(Value text);

Handler set_flag(bool& flag, bool value = true);
Handler set_text(std::string& text);
Handler add_text(std::vector<std::string>& list);

template <typename Count>
Handler set_count(Count& count, int min, int max = INT_MAX) {
  return
      [&count, min, max](Value text) { count = static_cast<Count>(parse_count(text, min, max)); };
}

/// The same option, which also stores its name in `name`, so that a later error can say that it was
/// given.
Option remembered_in(std::string& name, Option option);

}  // namespace harness::cli
