#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace harness::native {

/// A block has at most this many instructions.
inline constexpr unsigned kMaxBlockLength = 32;

/// There is a counter for each length of block, so one increment counts both instructions and
/// branches. Short blocks that end in a branch are spread over several banks of counters, since
/// increments of one counter wait for each other.
inline constexpr unsigned kBanks = 4;
inline constexpr unsigned kMaxBankedLength = 8;

constexpr unsigned banks_of(unsigned length, bool branches) {
  return branches && length <= kMaxBankedLength ? kBanks : 1;
}

constexpr unsigned counter_of(unsigned length, bool branches, unsigned bank) {
  if (!branches) return kBanks * kMaxBankedLength + kMaxBlockLength + length - 1;
  return length <= kMaxBankedLength ? (length - 1) * kBanks + bank
                                    : kBanks * kMaxBankedLength + length - 1;
}

/// A short block that branches to itself is unrolled, and counted once in this many iterations.
inline constexpr unsigned kUnrollFactor = 4;
inline constexpr unsigned kMaxUnrolledLength = 16;

/// A thread's counts at a marker, or before a `rep` instruction.
struct Snapshot {
  uint64_t block;
  uint64_t instructions;
  uint64_t branches;
  uint64_t rep_starts;
  uint64_t rep_ends;
};
inline constexpr unsigned kSnapshotWords = sizeof(Snapshot) / sizeof(uint64_t);

/// A thread's private memory. Translated code reaches it through GS, which Linux programs leave
/// alone, so it needs no register and no stack.
struct alignas(4096) Context {
  static constexpr size_t kMaxSnapshots = 4096;
  static constexpr size_t kMaxLoggedBlocks = size_t{1} << 18U;

  /// The spill slots, which hold the program's values while translated code uses the registers.
  uint64_t rcx;
  uint64_t r11;
  uint64_t scratch;

  /// The sums of RCX before and after each `rep` instruction.
  uint64_t rep_starts;
  uint64_t rep_ends;

  /// Both logs fill from their ends. These count down to 1, in words and in blocks.
  uint64_t snapshot_room;
  uint64_t block_log_room;

  uint64_t exit;                  ///< the offset in the cache of the exit stub that was taken
  std::array<uint64_t, 7> saved;  ///< the registers of kSavedAtExit
  uint64_t signal_mask;           ///< the program's, during the exit routine
  uint64_t signal_mask_address;   ///< where the program sees that

  std::array<uint64_t, counter_of(kMaxBlockLength, false, 0) + 1> counters;
  std::array<uint64_t, kMaxUnrolledLength>
      unrolled_counters;  ///< of kUnrollFactor each; index is length - 1

  /// The address whose lookup missed, and how often the thread may still retry. harness polls
  /// these, so they have a cache line to themselves.
  alignas(64) uint64_t wanted;
  uint64_t retries;

  alignas(64) std::array<uint32_t,
                         kMaxLoggedBlocks> block_log;  ///< the blocks entered, if that is recorded
  std::array<Snapshot, kMaxSnapshots> snapshots;

  void empty_logs(size_t max_snapshots = kMaxSnapshots, size_t max_blocks = kMaxLoggedBlocks) {
    snapshot_room = max_snapshots * kSnapshotWords + 1;
    block_log_room = max_blocks + 1;
  }
};

}  // namespace harness::native
