#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/exact/shared/divergence.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::qemu {

/// A hexadecimal number, with or without "0x".
std::optional<uint64_t> parse_hex(std::string_view text);

/// What QEMU logs when it translates a block. The bytes come from its disassembly (`in_asm`). Where
/// instructions start comes from its intermediate code (`op`), because the disassembler does not
/// know every instruction that the translator does.
class Listing {
 public:
  void add_line(std::string_view line);

  /// They point into this object. Empty if the listing marked none.
  [[nodiscard]] std::vector<isa::RawInstruction> instructions() const;

 private:
  void add_disassembly(std::string_view columns);

  std::vector<uint8_t> bytes_;
  std::vector<uint64_t> starts_;
};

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

/// Adds what a logged call shows of QEMU running the program differently from Linux.
void note_divergence(const LoggedCall& call, exact::Divergences& divergences);

}  // namespace harness::qemu
