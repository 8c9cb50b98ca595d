#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "harness/binary/elf_file.hpp"

struct Dwarf;
struct Dwarf_CFI_s;

namespace harness::stack {

/// The call frame information in .eh_frame and .debug_frame, read through libdw.
class Cfi {
 public:
  /// `elf` must outlive this.
  explicit Cfi(const ElfFile& elf);

  /// Whether a description starts at `address`. That of a function which the linker dropped lies
  /// at 0, over whatever code a microcontroller has there.
  [[nodiscard]] bool describes(uint64_t address) const;

  /// How far the stack pointer is below the canonical frame address before the instruction at
  /// `address`. Absent if that is given by another register, or not at all.
  [[nodiscard]] std::optional<int64_t> depth_at(uint64_t address) const;

 private:
  struct Row {
    uint64_t start = 0;
    std::optional<int64_t> depth;
  };
  struct Closer {
    void operator()(Dwarf* dwarf) const;
    void operator()(Dwarf_CFI_s* cfi) const;
  };

  [[nodiscard]] std::optional<Row> row_at(uint64_t address) const;

  unsigned stack_pointer_;
  std::unique_ptr<Dwarf_CFI_s, Closer> eh_frame_;
  std::unique_ptr<Dwarf, Closer> dwarf_;
  Dwarf_CFI_s* debug_frame_ = nullptr;  // owned by dwarf_
};

}  // namespace harness::stack
