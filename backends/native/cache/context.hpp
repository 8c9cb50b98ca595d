#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace harness::native {

/// A block has at most this many instructions.
inline constexpr unsigned kMaxBlockLength = 32;

/// Blocks are counted by their length, so one increment gives instructions and branches alike.
/// Short ones that end in a branch take turns at several counters, since increments of one counter
/// wait for each other.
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

/// A short block that branches to itself is unrolled, and counted once in this many laps.
inline constexpr unsigned kUnrollFactor = 4;
inline constexpr unsigned kMaxUnrolledLength = 16;

/// What a thread had counted at a marker, or before a `rep` instruction.
struct Snapshot {
  uint64_t block;
  uint64_t instructions;
  uint64_t branches;
  uint64_t rep_starts;
  uint64_t rep_ends;
};
inline constexpr unsigned kSnapshotWords = sizeof(Snapshot) / sizeof(uint64_t);

/// The memory that a thread has to itself. Translated code reaches it through GS, which Linux
/// programs leave alone, so it needs no register and no stack.
struct alignas(4096) Context {
  static constexpr size_t kMaxSnapshots = 4096;
  static constexpr size_t kMaxLoggedBlocks = size_t{1} << 18U;

  /// The program's values of the registers that translated code has borrowed.
  uint64_t rcx;
  uint64_t r11;
  uint64_t scratch;

  /// The sums of RCX before and after each `rep` instruction.
  uint64_t rep_starts;
  uint64_t rep_ends;

  /// Both logs fill from their ends. These count down to 1: in words, and in steps.
  uint64_t snapshot_room;
  uint64_t block_log_room;

  uint64_t exit;                  ///< the offset in the cache from which the thread left it
  std::array<uint64_t, 7> saved;  ///< the registers of kSavedAtExit
  uint64_t signal_mask;           ///< the program's, while the thread leaves
  uint64_t signal_mask_address;   ///< where the program sees that

  std::array<uint64_t, counter_of(kMaxBlockLength, false, 0) + 1> counters;
  std::array<uint64_t, kMaxUnrolledLength>
      unrolled_counters;  ///< of kUnrollFactor each, by the length less one

  /// The address that it has found no translation of, and how often it may yet look again. harness
  /// polls these, so they have a cache line to themselves.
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
