#include "backends/qemu/log_calls.hpp"

#include <vector>

#include "backends/qemu/log_listing.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {

LoggedCall call_in(std::string_view text) {
  const size_t open = text.find('(');
  if (open == std::string_view::npos) return {};
  return {text.substr(0, open), text.substr(open + 1, text.rfind(')') - open - 1)};
}

bool starts_with_call(std::string_view text) {
  const size_t space = text.find_first_not_of("0123456789");
  if (space == 0 || space == std::string_view::npos || text[space] != ' ') return false;
  const size_t open = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", space + 1);
  return open != std::string_view::npos && text[open] == '(';
}

size_t start_of_next_call(std::string_view line) {
  const size_t last_quote = line.rfind('"');
  bool in_string = false;
  for (size_t index = 0; index < line.size(); ++index) {
    // QEMU escapes no quote in a string, but the last on the line surely ends one.
    if (line[index] == '"') in_string = !in_string && index != last_quote;
    if (line[index] == ')' && !in_string && starts_with_call(line.substr(index + 1))) {
      return index + 1;
    }
  }
  return std::string_view::npos;
}

uint64_t number_in(std::string_view text) {
  return (text.starts_with("0x") ? parse_hex(text) : parse_number<uint64_t>(text)).value_or(0);
}

std::string_view path_in(const LoggedCall& call) {
  const size_t first = call.arguments.find('"') + 1;
  return call.arguments.substr(first, call.arguments.rfind('"') - first);
}

std::optional<MapCall> map_call_of(const LoggedCall& call) {
  constexpr uint64_t kMmap2Unit = 4096;
  if (call.name != "mmap" && call.name != "mmap2") return std::nullopt;
  const std::vector<std::string_view> arguments = split(call.arguments, ',');
  if (arguments.size() != 6) return std::nullopt;
  const std::vector<std::string_view> flags = split(arguments[3], '|');
  const auto has = [&](std::string_view flag) { return is_among(flag, flags); };
  return MapCall{.address = number_in(arguments[0]),
                 .length = number_in(arguments[1]),
                 .executable = contains(arguments[2], "PROT_EXEC"),
                 .writable = contains(arguments[2], "PROT_WRITE"),
                 .is_fixed = has("MAP_FIXED"),
                 .is_private_file = has("MAP_PRIVATE") && !has("MAP_ANONYMOUS"),
                 .descriptor = std::string(arguments[4]),
                 .offset = number_in(arguments[5]) * (call.name == "mmap2" ? kMmap2Unit : 1)};
}

}  // namespace harness::qemu
