#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/binary/reservations.hpp"
#include "harness/result/result.hpp"
#include "harness/result/size_detail.hpp"

namespace harness {

/// A stretch of an output section that a linker map accounts for: an input section, or fill.
struct Contribution {
  std::string section;  ///< the output section
  uint64_t address = 0;
  uint64_t size = 0;
  std::string object;   ///< "main.o", or the member "lib_a-memcpy.o"; empty if the linker made it
  std::string library;  ///< the archive's path; empty for an object that was linked directly
  bool fill = false;
};

struct InventoryOptions {
  std::vector<SizeRegion> regions;          ///< their `used` is filled in; with none, inferred
  std::vector<Contribution> contributions;  ///< from a map of the same file, in any order
  /// Whether to read what a comparison needs: what was inlined, and the functions' fingerprints.
  bool inlined = true;
  /// Whether to read the DWARF of a file that is itself a run-time library, which takes several
  /// times as long as all the rest. Its symbols are read in any case.
  bool runtime_lines = true;
};

/// The inventory of an executable, a shared library, an object or an archive. Throws Error for a
/// file that is none of them, or is damaged.
SizeDetail take_inventory(const std::string& path, const InventoryOptions& options = {});

/// Whether it is a function or a variable, though its name may be unknown.
inline bool is_symbol(const SizeItem& item) {
  return item.kind == SizeItem::Kind::Function || item.kind == SizeItem::Kind::Variable;
}

inline SizeItem::Kind kind_of(const Reservation& area) {
  return area.use == Reservation::Use::Stack  ? SizeItem::Kind::Stack
         : area.use == Reservation::Use::Heap ? SizeItem::Kind::Heap
                                              : SizeItem::Kind::StackAndHeap;
}

inline const std::string& source_or_object(const SizeOrigin& origin) {
  return origin.file.empty() ? origin.object : origin.file;
}

/// Whether the path of an archive or an object is that of a part of the run-time library.
bool is_runtime_input(std::string_view path);

/// A run with the totals in `size`, the functions, the warnings and the inventory itself.
Run size_run(SizeDetail detail, std::string label, bool with_functions = true);

/// The demangled symbol, or what the item is in brackets: "[padding]", "[function at 0x8120]".
/// Functions that the linker folded into one are "called | cold".
std::string name_of(const SizeItem& item);

}  // namespace harness
