#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "harness/base/hash_index.hpp"
#include "harness/result/edge_profile.hpp"
#include "harness/trace/block.hpp"

namespace harness::trace {

class EdgeTable;

/// Makes and owns the blocks of one address space. Code that is translated again gets the block
/// that it had, so the table grows with the program's code and not with the length of the run.
/// Not thread-safe; the blocks that it returns may be used by any thread, for its lifetime.
class BlockTable {
 public:
  /// With `follow_calls`, every block is flagged Followed. With `edges`, it gets an id there.
  BlockTable(InstructionSet isa, bool follow_calls, EdgeTable* edges = nullptr)
      : isa_(isa), follow_calls_(follow_calls), edges_(edges) {}

  /// For a Cortex-M, which has no other instruction set.
  void expect_only_thumb() { only_thumb_ = true; }

  /// Two bytes before the end of a page, QEMU 7 looks at the next Thumb instruction and reports
  /// those bytes as part of the one before. This takes them off again.
  void drop_peeked_bytes(std::span<isa::RawInstruction> instructions) const;

  /// `instructions` is not empty.
  const Block& describe(std::span<const isa::RawInstruction> instructions, const Place& place);

  /// Flags the blocks at `address`, present and future, as the start of a signal handler.
  void add_handler(uint64_t address, bool handles_faults);

  [[nodiscard]] size_t size() const { return blocks_.size(); }

 private:
  [[nodiscard]] InstructionSet set_of(std::span<const isa::RawInstruction> instructions) const;
  isa::Transfer decode_exit(std::span<const isa::RawInstruction> instructions, InstructionSet set);
  isa::Transfer decode_arm_exit(std::span<const isa::RawInstruction> instructions, bool thumb);
  [[nodiscard]] bool is_thumb(std::span<const isa::RawInstruction> instructions) const;

  InstructionSet isa_;
  bool follow_calls_;
  EdgeTable* edges_;
  bool only_thumb_ = false;
  std::deque<Block> blocks_;
  HashIndex<Block*> index_;  // by address
  std::unordered_map<uint64_t, uint8_t> handlers_;
  std::unordered_set<uint64_t> return_addresses_;
  std::unordered_map<uint64_t, bool> expected_thumb_;
};

}  // namespace harness::trace
