#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/unwind_index.hpp"

namespace harness {

/// Which function each address of a file belongs to. Symbols with a size come first; the unwind
/// index and then plain labels fill the gaps, so a stripped file has functions too.
class FunctionTable {
 public:
  struct Extent {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t function = 0;  ///< the function's entry, which a `.cold` piece does not start at
  };

  FunctionTable(const std::vector<CodeSymbol>& symbols, const std::vector<AddressRange>& indexed);

  /// Null where nothing is known.
  [[nodiscard]] const Extent* find(uint64_t address) const;

 private:
  void fill_gap(uint64_t start, uint64_t end);

  std::map<uint64_t, Extent> extents_;
};

}  // namespace harness
