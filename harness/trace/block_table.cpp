#include "harness/trace/block_table.hpp"

#include <algorithm>

#include "harness/isa/aarch64/bulk_access.hpp"
#include "harness/isa/bits.hpp"
#include "harness/isa/length.hpp"
#include "harness/trace/edge_table.hpp"

namespace harness::trace {
namespace {

using Kind = isa::Transfer::Kind;

constexpr uint64_t kMinPageSize = 1024;

uint64_t end_of(const isa::RawInstruction& instruction) {
  return instruction.address + instruction.bytes.size();
}

/// How likely `exit` is as the end of a block that was entered through a pointer, which is a
/// function's first block as a rule. A block ends without a branch only at the end of a page.
int plausibility(const isa::Transfer& exit, uint64_t end) {
  if (exit.kind == Kind::None) return end % kMinPageSize == 0 ? 3 : 0;
  if (exit.conditional || exit.kind == Kind::SystemCall) return 1;
  return exit.kind == Kind::Call ? 2 : 4;
}

}  // namespace

// Engines give the length of each instruction, but not the instruction set. Lengths and alignment
// decide nearly every block. For the rest, the branch that leads to it says which set to expect.
bool BlockTable::is_thumb(std::span<const isa::RawInstruction> instructions) const {
  for (const isa::RawInstruction& instruction : instructions) {
    if (instruction.bytes.size() != 4 || instruction.address % 4 != 0) return true;
    if (!isa::starts_wide_thumb(isa::little_endian(instruction.bytes.first(2)))) return false;
  }
  const auto expected = expected_thumb_.find(instructions.front().address);
  if (expected != expected_thumb_.end()) return expected->second;
  for (const isa::RawInstruction& instruction : instructions.first(instructions.size() - 1)) {
    if (isa::transfer_of(InstructionSet::Arm, instruction).kind != Kind::None) return true;
    if (isa::transfer_of(InstructionSet::Thumb, instruction).kind != Kind::None) return false;
  }
  const isa::RawInstruction& last = instructions.back();
  // At the end of a page, the bytes of a branch may as well be no branch: the neighbours decide.
  constexpr uint64_t kNear = 512;
  for (uint64_t back = 2; back <= kNear && end_of(last) % kMinPageSize == 0; back += 2) {
    const auto neighbour = expected_thumb_.find(instructions.front().address - back);
    if (neighbour != expected_thumb_.end()) return neighbour->second;
  }
  return plausibility(isa::transfer_of(InstructionSet::Thumb, last), end_of(last)) >=
         plausibility(isa::transfer_of(InstructionSet::Arm, last), end_of(last));
}

void BlockTable::drop_peeked_bytes(std::span<isa::RawInstruction> instructions) const {
  if (isa_ != InstructionSet::Arm) return;
  const auto expected = expected_thumb_.find(instructions.front().address);
  const bool is_known_thumb =
      only_thumb_ || (expected != expected_thumb_.end() && expected->second) ||
      std::any_of(instructions.begin(), instructions.end(),
                  [](const isa::RawInstruction& one) { return one.address % 4 != 0; });
  for (isa::RawInstruction& instruction : instructions) {
    const size_t size = instruction.bytes.size();
    if (size < 4 || end_of(instruction) % kMinPageSize != 0 || !is_known_thumb) continue;
    const bool is_wide = isa::starts_wide_thumb(isa::little_endian(instruction.bytes.first(2)));
    instruction.bytes = instruction.bytes.first(is_wide ? 4 : 2);
  }
}

isa::Transfer BlockTable::decode_arm_exit(std::span<const isa::RawInstruction> instructions,
                                          bool thumb) {
  const isa::RawInstruction& last = instructions.back();
  isa::Transfer exit = isa::transfer_of(thumb ? InstructionSet::Thumb : InstructionSet::Arm, last);
  for (size_t back = 1; thumb && back < instructions.size() && back <= 4; ++back) {
    const isa::RawInstruction& earlier = instructions[instructions.size() - 1 - back];
    if (isa::is_branch(exit) && isa::it_length(earlier.bytes) >= back) exit.conditional = true;
  }
  if (exit.target) expected_thumb_[*exit.target] = thumb != exit.switches_mode;
  if (exit.conditional || (exit.kind != Kind::Jump && exit.kind != Kind::Return)) {
    expected_thumb_[end_of(last)] = thumb;
  }
  return exit;
}

InstructionSet BlockTable::set_of(std::span<const isa::RawInstruction> instructions) const {
  if (isa_ == InstructionSet::Arm) {
    return only_thumb_ || is_thumb(instructions) ? InstructionSet::Thumb : InstructionSet::Arm;
  }
  return isa_;
}

isa::Transfer BlockTable::decode_exit(std::span<const isa::RawInstruction> instructions,
                                      InstructionSet set) {
  // The kernel's helper pages (x86's vsyscall, ARM's kuser) have no bytes, and act as a function.
  if (instructions.size() == 1 && instructions.back().bytes.empty()) return {.kind = Kind::Return};
  return isa::is_arm32(set) ? decode_arm_exit(instructions, set == InstructionSet::Thumb)
                            : isa::transfer_of(set, instructions.back());
}

const Block& BlockTable::describe(std::span<const isa::RawInstruction> instructions,
                                  const Place& place) {
  Block* const block = &blocks_.emplace_back();
  block->instructions = static_cast<uint32_t>(instructions.size());
  block->address = instructions.front().address;
  block->last_address = instructions.back().address;
  block->end = end_of(instructions.back());
  const InstructionSet set = block->set = set_of(instructions);
  block->tag = {block->address, set, block->instructions};
  block->exit = decode_exit(instructions, set);
  block->branches = isa::is_branch(block->exit) ? 1 : 0;
  block->place = place;
  if (place.entries.empty()) block->starts_in = place.function;
  if (!isa::is_branch(block->exit) || (block->exit.kind == Kind::Jump && block->exit.target)) {
    block->stays_in = place.entries.empty() ? place.function : place.entries.back().function;
  }
  for (const isa::RawInstruction& instruction : instructions) {
    block->lengths.push_back(static_cast<char8_t>(instruction.bytes.size()));
    if (edges_ == nullptr) continue;
    for (const uint8_t byte : instruction.bytes) block->checksum = block->checksum * 257 + byte;
  }

  const Block* const known = index_.find(block->address, [&](const Block* other) {
    return other->address == block->address && other->lengths == block->lengths &&
           other->exit == block->exit && other->place == place &&
           other->checksum == block->checksum;
  });
  if (known != nullptr) {
    blocks_.pop_back();
    return *known;
  }

  block->number = static_cast<uint32_t>(index_.size());
  if (edges_ != nullptr) block->id = edges_->add_block(*block, instructions);
  const auto handler = handlers_.find(block->address);
  if (handler != handlers_.end()) block->flags = handler->second;
  if (instructions.size() == 1) block->flags |= Block::MayResume;
  const auto copies = [](const isa::RawInstruction& one) {
    return isa::aarch64::is_memory_copy(isa::little_endian(one.bytes));
  };
  if (isa_ == InstructionSet::Aarch64 && std::ranges::any_of(instructions, copies))
    block->flags |= Block::Copies;
  if (follow_calls_) block->flags |= Block::Followed;
  if (place.function != 0) {
    block->follows_call = return_addresses_.contains(block->address);
    if (block->exit.kind == Kind::Call) return_addresses_.insert(block->end);
  }
  index_.add(block, [](const Block* one) { return one->address; });
  return *block;
}

void BlockTable::add_handler(uint64_t address, bool handles_faults) {
  if (isa_ == InstructionSet::Arm) {
    const bool thumb = (address & 1U) != 0;
    address &= ~uint64_t{1};
    expected_thumb_[address] = thumb;
  }
  uint8_t& flags = handlers_[address];
  flags |= Block::Handler;
  if (handles_faults) flags |= Block::FaultHandler;
  index_.find(address, [&](Block* block) {
    if (block->address == address) block->flags |= flags;
    return false;
  });
}

}  // namespace harness::trace
