#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/unwind_index.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::exact {

/// ARM's mapping symbols by address: 'a', 't' or 'x' before instructions, and 'd' before data.
using MappingSymbols = std::map<uint64_t, char>;
MappingSymbols mapping_symbols_of(const ElfFile& elf);

/// The control flow of one function, between the indices of its instructions, which are in the
/// order of addresses and without padding. A computed jump may lead to all that nothing else does.
class FlowGraph {
 public:
  /// The function is entered at the first of its ranges. `dead_ends` are the addresses after calls
  /// that never return.
  FlowGraph(const ElfFile& elf, const MappingSymbols& mapping, std::vector<AddressRange> ranges,
            const std::set<uint64_t>& dead_ends);

  [[nodiscard]] size_t size() const { return nodes_.size(); }
  [[nodiscard]] size_t start() const { return start_; }
  [[nodiscard]] uint64_t address_of(size_t index) const { return nodes_[index].address; }
  [[nodiscard]] bool is_join(size_t index) const { return nodes_[index].previous.size() > 1; }

  /// Tail calls included.
  [[nodiscard]] bool is_call(size_t index) const;

  /// Of the first instruction from there on.
  [[nodiscard]] size_t index_at(uint64_t address) const;

  /// The basic block that starts at a join.
  [[nodiscard]] std::vector<size_t> block_from(size_t join) const;

  /// The instructions of the basic blocks that lead to a join.
  [[nodiscard]] std::vector<size_t> blocks_before(size_t join) const;

  /// Whether there is a path between two instructions that does not pass a third.
  bool leads(size_t from, size_t to, size_t avoided);

 private:
  struct Node {
    uint64_t address = 0;
    uint64_t end = 0;
    isa::Transfer transfer;
    std::vector<size_t> next;
    std::vector<size_t> previous;
  };

  void read(const ElfFile& elf, const MappingSymbols& mapping, AddressRange range);
  void link(size_t from, size_t to);
  void link_computed_jumps();

  std::vector<Node> nodes_;
  size_t start_ = 0;
  std::map<std::pair<size_t, size_t>, std::vector<bool>> reached_;  // by `from` and `avoided`
};

}  // namespace harness::exact
