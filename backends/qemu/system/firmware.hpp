#pragma once

#include <string>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/function_table.hpp"
#include "harness/result/target.hpp"

namespace harness::qemu {

inline bool is_microcontroller(const Target& target) {
  return target.emulated_cpu.starts_with("cortex-m");
}

/// The names and addresses of an image.
class Firmware {
 public:
  explicit Firmware(std::string path);

  /// Throws Error if the image is for another kind of core, or needs more RAM than the target has.
  void check_fit(const Target& target) const;

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Where `--stop-at` stops. Throws Error, with near names, if there is no such place.
  [[nodiscard]] std::vector<uint64_t> addresses_of(const std::string& place) const;

  /// The function around an address; empty if there is none.
  [[nodiscard]] std::string function_at(uint64_t address) const;

  /// "0x1a4 in main+0x8", or as much of that as is known.
  [[nodiscard]] std::string describe(uint64_t address) const;

  /// Whether the image has bytes at the address.
  [[nodiscard]] bool holds(uint64_t address) const { return !elf_.bytes_at(address).empty(); }

  /// Whether the instruction there calls the debugger, as semihosting's exit does.
  [[nodiscard]] bool is_semihosting_call(uint64_t address) const;

 private:
  std::string path_;
  ElfFile elf_;
  std::vector<CodeSymbol> symbols_;
  FunctionTable functions_;
};

}  // namespace harness::qemu
