#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace harness::qemu {

/// A system call, as QEMU's `strace` log shows it.
struct LoggedCall {
  std::string_view name;
  std::string_view arguments;
};

/// `text` is "NAME(ARGUMENTS)".
LoggedCall call_in(std::string_view text);

/// Whether `text` starts as a system call does: "PID NAME(".
bool starts_with_call(std::string_view text);

/// Where a second call starts on `line`, outside the strings that the program passed, or npos.
size_t start_of_next_call(std::string_view line);

/// QEMU prints some arguments in decimal and some in hexadecimal.
uint64_t number_in(std::string_view text);

/// The one string among a call's arguments.
std::string_view path_in(const LoggedCall& call);

/// The arguments of mmap.
struct MapCall {
  uint64_t address = 0;
  uint64_t length = 0;
  bool executable = false;
  bool writable = false;
  bool is_fixed = false;
  bool is_private_file = false;
  std::string descriptor;
  uint64_t offset = 0;
};

/// Nothing for any other call.
std::optional<MapCall> map_call_of(const LoggedCall& call);

}  // namespace harness::qemu
