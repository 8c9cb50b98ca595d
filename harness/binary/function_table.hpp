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
    bool is_sure = true;    ///< it is one function, and not a stretch that may hold several
    bool is_stub = false;
  };

  /// ARM's index has one entry for neighbours that unwind alike, which `index_merges` says.
  FunctionTable(const std::vector<CodeSymbol>& symbols, const std::vector<AddressRange>& indexed,
                bool index_merges = false);

  /// Makes each of the file's tables of stubs one extent, and marks those and the veneers.
  void mark_stubs(const ElfFile& elf, const std::vector<CodeSymbol>& symbols);

  /// Null where nothing is known.
  [[nodiscard]] const Extent* find(uint64_t address) const;

 private:
  void fill_gap(uint64_t start, uint64_t end, bool is_sure);

  std::map<uint64_t, Extent> extents_;
};

}  // namespace harness
