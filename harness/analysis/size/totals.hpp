#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "harness/result/size_detail.hpp"

namespace harness {

/// The sum of some items.
struct SizeSum {
  uint64_t size = 0;
  uint64_t flash = 0;
  uint64_t ram = 0;  ///< in which overlays count as if they did not share it
  uint64_t instructions = 0;
  uint64_t count = 0;

  void add(const SizeItem& item, const SizeDetail& detail);
  SizeSum& operator+=(const SizeSum& other);
};

struct SizeTotals {
  uint64_t text = 0;
  uint64_t data = 0;
  uint64_t bss = 0;
  uint64_t flash = 0;
  uint64_t ram = 0;
  uint64_t eeprom = 0;
  std::optional<uint64_t> instructions;  ///< absent if they were not counted
  bool instructions_guessed = false;

  std::array<SizeSum, 7> kinds;  ///< by SizeItem::Kind
  uint64_t reserved_in_bss = 0;
  uint64_t code_in_ram = 0;
  uint64_t per_thread = 0;
  SizeSum user;
  bool owners_known = false;  ///< of most of the code
  bool owners_guessed = false;

  [[nodiscard]] const SizeSum& of(SizeItem::Kind kind) const {
    return kinds.at(static_cast<size_t>(kind));
  }
};

SizeTotals totals_of(const SizeDetail& detail);

/// Whether a total, such as "flash", depends on what a map does not show.
bool is_guessed(const SizeDetail& detail, std::string_view total);

bool is_reserved(const SizeItem& item);

}  // namespace harness
