#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/binary/elf_tables.hpp"

namespace harness {

/// Memory that a linker script or start-up code sets aside for the stack or the heap.
struct Reservation {
  enum class Use { Stack, Heap, Both };  ///< Both: one area that the two grow into from its ends
  Use use = Use::Stack;
  uint64_t address = 0;  ///< the lowest
  uint64_t size = 0;
  uint32_t section = 0;    ///< the index of the allocated section that holds it; 0 if none does
  std::string evidence;    ///< the section or the symbols that say so
  bool is_stated = false;  ///< a symbol or a section gives its size, not only its ends

  /// Whether the linker only checks that so much is free, as with STM32's `_Min_Heap_Size`. The
  /// stack and the heap may take more.
  [[nodiscard]] bool is_minimum() const;
};

/// By address, without overlaps. There may be several stacks: those of other cores and modes.
std::vector<Reservation> find_reservations(const std::vector<Section>& sections,
                                           const std::vector<Symbol>& symbols);

/// The sections that a script marks COPY, only to learn how large a stack or a heap is to be. They
/// are not loaded, and their addresses may overlap.
std::vector<Reservation> measured_reservations(const std::vector<Section>& sections);

/// What `main` runs on and what `malloc` takes from; absent where the file reserves none.
struct Reservations {
  std::optional<Reservation> stack;
  std::optional<Reservation> heap;  ///< the same as `stack` if its use is Both
};
Reservations reservations_of(const ElfFile& elf);

}  // namespace harness
