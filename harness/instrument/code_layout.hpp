#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/function_table.hpp"
#include "harness/result/edge_profile.hpp"

namespace harness::instrument {

/// What a file says of where its functions lie. The file must outlast it.
class CodeLayout {
 public:
  /// Throws Error for a machine that has no emitter.
  explicit CodeLayout(const ElfFile& elf);

  [[nodiscard]] const ElfFile& elf() const { return elf_; }
  [[nodiscard]] const FunctionTable::Extent* extent(uint64_t address) const {
    return functions_.find(address);
  }

  /// The executable sections, or segments if there are no sections.
  [[nodiscard]] std::vector<AddressRange> code() const;

  /// Whether a symbol or a function starts in the range.
  [[nodiscard]] bool has_entry_in(uint64_t start, uint64_t end) const;

  /// On ARM that is as its symbol says, or `otherwise` if it has none.
  [[nodiscard]] InstructionSet set_of(uint64_t function, InstructionSet otherwise) const;

 private:
  CodeLayout(const ElfFile& elf, const std::vector<CodeSymbol>& symbols,
             const std::vector<AddressRange>& indexed);

  const ElfFile& elf_;
  InstructionSet set_;
  FunctionTable functions_;
  std::set<uint64_t> entries_;
  std::set<uint64_t> arm_symbols_;  ///< with the Thumb bit
};

}  // namespace harness::instrument
