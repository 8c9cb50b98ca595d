#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "harness/isa/transfer.hpp"

/// AArch64's instructions that access much memory at once. QEMU carries them out on the host's
/// memory, and tells no plugin of their accesses.
namespace harness::isa::aarch64 {

/// FEAT_MOPS: CPY* and SET*, three of which copy or set any amount.
inline bool is_memory_copy(uint32_t word) { return (word & 0x3b200c00U) == 0x19000400; }

/// DC ZVA, which zeroes the block around an address.
inline bool is_block_zeroing(uint32_t word) { return (word & ~0x1fU) == 0xd50b7420; }

/// How a load or store of SVE or SME reaches memory.
enum class VectorAccess : uint8_t {
  None,
  Plain,  ///< of a whole register, or of one element to broadcast; QEMU does report these
  Contiguous,
  Other,
};
VectorAccess vector_access(uint32_t word);

/// Finds the loop of DC ZVA that the C libraries' memset has. It follows vector stores to the start
/// of the buffer and moves on by one block in each iteration, so its addresses need no register.
class ZeroingLoops {
 public:
  static constexpr uint64_t kBlockSize = 64;

  /// Indices of instructions.
  struct Loop {
    std::optional<uint32_t> first_store;  ///< absent in the iterations after the first
    uint32_t zeroing = 0;
  };

  /// Takes AArch64 blocks in the order in which they first ran.
  std::optional<Loop> find(std::span<const RawInstruction> block);

 private:
  std::set<uint64_t> known_;  // the addresses of their DC ZVA
};

}  // namespace harness::isa::aarch64
