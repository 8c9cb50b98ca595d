#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "harness/analysis/code/function.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness::code {

/// An address that code or a table refers to. It may be that of anything, or a mere number.
struct DataUse {
  uint64_t address = 0;
  uint32_t section = 0;          ///< in an object
  std::optional<uint64_t> base;  ///< the address that it was computed from
  bool is_anchor = false;        ///< an object's code may add the offset of any variable to it
  std::string_view import;       ///< the name, in place of an address, of what another file defines
};

/// The code of an executable, a shared library or an object, read without running it. Only the list
/// of functions is kept; the rest is worked out on each request. Not for two threads at once.
class Code {
 public:
  /// Whether the file is little-endian x86-64, AArch64, ARM or 64-bit RISC-V.
  static bool can_read(const ElfFile& elf);

  /// `elf` must outlive this and stay where it is. A file that cannot be read has no functions.
  /// The same holds for a separate debug file, whose symbols a stripped file then takes.
  explicit Code(const ElfFile& elf, const ElfFile* debug_file = nullptr);
  Code(Code&& other) noexcept;
  Code& operator=(Code&& other) noexcept;
  ~Code();

  /// In the order of section and address. Every instruction of the file is in one of them.
  [[nodiscard]] const std::vector<Function>& functions() const;

  /// The function that holds an address. `section` matters only in an object.
  [[nodiscard]] std::optional<size_t> function_at(uint64_t address, uint32_t section = 0) const;

  /// Those with this symbol as their name or as an alias.
  [[nodiscard]] std::vector<size_t> functions_named(std::string_view symbol) const;

  /// Those whose parent it is. The unwinder, not a jump, leads to one with only landing pads.
  [[nodiscard]] std::vector<size_t> cold_pieces(size_t function) const;

  /// From its start to its padded end. Much faster than body().
  [[nodiscard]] Counts counts(size_t function) const;

  /// The padding and data of executable sections that lie outside every function's padded extent.
  /// With the counts of all functions, it covers each byte of those sections once.
  [[nodiscard]] Counts counts_between() const;

  [[nodiscard]] Body body(size_t function) const;

  /// The functions whose address an IFUNC's resolver takes: a guess at what it may pick.
  [[nodiscard]] std::vector<size_t> implementations(size_t resolver) const;

  [[nodiscard]] std::vector<DataUse> data_used_by(size_t function) const;
  [[nodiscard]] std::vector<DataUse> data_used_by(AddressRange table) const;

  /// The same for a function in two builds if only its name and the addresses in it differ.
  [[nodiscard]] uint32_t fingerprint(size_t function) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace harness::code
