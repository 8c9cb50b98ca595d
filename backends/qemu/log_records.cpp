#include "backends/qemu/log_records.hpp"

#include <algorithm>
#include <csignal>
#include <vector>

#include "harness/base/process.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

/// QEMU 7.2 prints numbers where later versions print names and what a pointer leads to.
bool sets_memory_limit(const LoggedCall& call, const std::vector<std::string_view>& arguments) {
  const size_t first = call.name == "prlimit64" ? 1 : 0;
  if ((first == 0 && call.name != "setrlimit") || arguments.size() < first + 2) return false;
  return is_among(arguments[first], {"RLIMIT_AS", "9", "RLIMIT_DATA", "2"}) &&
         !is_among(arguments[first + 1], {"0", "NULL", "{rlim_cur=-1"});
}

uint64_t signal_in(std::string_view text) {
  if (text == "SIGIOT") return SIGABRT;
  for (int number = 1; number <= SIGSYS; ++number) {
    if (signal_name(number) == text) return static_cast<uint64_t>(number);
  }
  return number_in(text);
}

}  // namespace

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

void note_divergence(const LoggedCall& call, exact::Divergences& divergences) {
  using exact::Divergence;
  const std::vector<std::string_view> arguments = split(call.arguments, ',');
  if (sets_memory_limit(call, arguments)) divergences.add(Divergence::MemoryLimit);
  if (call.name.ends_with("kill") && !arguments.empty()) {
    divergences.note_signal(signal_in(arguments.back()));
  }
  if (call.name.starts_with("mmap") && contains(call.arguments, "PROT_EXEC") &&
      contains(call.arguments, "MAP_SHARED")) {
    divergences.add(Divergence::SharedCode);
  }
  if (call.name == "ptrace" || call.name == "seccomp") {
    divergences.add(Divergence::RefusedCall);
  }
}

std::optional<uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  return parse_number<uint64_t>(text, 16);
}

void Listing::add_line(std::string_view line) {
  constexpr std::string_view kStart = " ---- ";
  constexpr std::string_view kRawBytes = "OBJD-T: ";  // from a QEMU built with no disassembler
  if (line.starts_with(kStart)) {
    line.remove_prefix(kStart.size());
    if (const auto address = parse_hex(line.substr(0, line.find(' ')))) starts_.push_back(*address);
  } else if (line.starts_with(kRawBytes)) {
    for (size_t index = kRawBytes.size(); index + 2 <= line.size(); index += 2) {
      bytes_.push_back(static_cast<uint8_t>(parse_hex(line.substr(index, 2)).value_or(0)));
    }
  } else if (const size_t colon = line.find(":  ");
             line.starts_with("0x") && colon != std::string_view::npos) {
    add_disassembly(line.substr(colon + 3));
  }
}

// "48 8d 3d  leaq", "f04f 0100  mov.w" or "d2807d01  mov": little-endian units, then two spaces.
void Listing::add_disassembly(std::string_view columns) {
  for (const std::string_view unit : split(columns.substr(0, columns.find("  ")), ' ')) {
    std::optional<uint64_t> value = parse_hex(unit);
    if (!value) return;
    for (size_t left = unit.size() / 2; left > 0; --left, *value >>= 8U) {
      bytes_.push_back(static_cast<uint8_t>(*value));
    }
  }
}

std::vector<isa::RawInstruction> Listing::instructions() const {
  const auto offset = [&](size_t index) {
    const uint64_t wanted = index < starts_.size() ? starts_[index] - starts_.front() : UINT64_MAX;
    return static_cast<size_t>(std::min<uint64_t>(wanted, bytes_.size()));
  };
  std::vector<isa::RawInstruction> found;
  for (size_t index = 0; index < starts_.size(); ++index) {
    const size_t start = offset(index);
    const size_t end = std::max(start, offset(index + 1));
    found.push_back({starts_[index], std::span(bytes_).subspan(start, end - start)});
  }
  return found;
}

}  // namespace harness::qemu
