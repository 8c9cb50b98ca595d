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

/// The state of a thread's log of MemoryProbe events. The events are words in the memory of the
/// block log, and go downwards.
struct MemoryLog {
  /// The cursor is the index of the newest word plus kCursorBias. The log is full when the cursor
  /// is below kFull, which its bits from 16 on show.
  static constexpr uint64_t kFull = 2U << 16U;
  static constexpr uint64_t kCursorBias = kFull - 8;
  static constexpr uint64_t kMaxWords = (1U << 17U) - 16;

  /// A call that will leave its block at `address`, and whose return address is at `pointer`.
  struct Out {
    uint64_t pointer;
    uint64_t address;
  };

  /// The window is the part of the current stack that is known to have been used. An address is
  /// outside it if its sum with `mark` or with `top` is below 2^56. A thread that may have left the
  /// stack closes the window, so that it logs every depth until harness opens one again.
  void open_window(uint64_t lowest, uint64_t highest) {
    mark = (uint64_t{1} << 56U) - lowest;
    top = ~highest;
  }
  [[nodiscard]] bool is_closed() const { return mark <= UINT32_MAX; }

  uint64_t cursor;
  uint64_t settled;  ///< the cursor after the newest event that no return can take back
  uint64_t mark;
  uint64_t top;
  uint64_t clock_address;   ///< where the program sees the `clock` that its threads share
  std::array<Out, 2> outs;  ///< of the heap and of a pool

  /// It counts calls of allocators. The time of such a call is twice its number plus 1, and that
  /// of any other event twice the count, so a block is freed before another thread can get it.
  alignas(64) uint64_t clock;
};

/// A thread's private memory. Translated code reaches it through GS, which Linux programs leave
/// alone, so it needs no register and no stack.
struct alignas(4096) Context {
  static constexpr size_t kMaxSnapshots = 4096;
  static constexpr size_t kMaxLoggedBlocks = size_t{1} << 18U;

  /// Not every block checks whether the log is full, but those in a row that do not lie in one
  /// stretch of this size. So each half of the log has that much more room.
  static constexpr size_t kUncheckedBytes = 4096;
  static constexpr size_t kLogHalf = kMaxLoggedBlocks + kUncheckedBytes + 16;

  /// The spill slots, which hold the program's values while translated code uses the registers.
  uint64_t rcx;
  uint64_t r11;
  uint64_t scratch;
  uint64_t r10;  ///< while blocks are logged, R10 holds `log_cursor` except in those that name it

  std::array<uint64_t, 2> borrowed;  ///< those of PcMapEntry::borrowed

  /// While accesses are logged: the offset from the Context of the AccessLog's next word, and the
  /// base of the FS segment.
  uint64_t access_cursor;
  uint64_t fs_base;

  /// The sums of RCX before and after each `rep` instruction.
  uint64_t rep_starts;
  uint64_t rep_ends;

  /// Both logs fill from their ends.
  uint64_t snapshot_room;  ///< counts down to 1, in words
  uint64_t log_cursor;     ///< the index of the newest block
  uint64_t log_floor;      ///< the log is full once the cursor is below this
  uint64_t minus_log_floor;

  uint64_t exit;                  ///< the offset in the cache of the exit stub that was taken
  std::array<uint64_t, 7> saved;  ///< the registers of kSavedAtExit
  uint64_t signal_mask;           ///< the program's, during the exit routine
  uint64_t signal_mask_address;   ///< where the program sees that

  std::array<uint64_t, counter_of(kMaxBlockLength, false, 0) + 1> counters;
  std::array<uint64_t, kMaxUnrolledLength>
      unrolled_counters;  ///< of kUnrollFactor each; index is length - 1

  MemoryLog memory;

  /// The address whose lookup missed, and how often the thread may still retry. harness polls
  /// these, so they have a cache line to themselves.
  alignas(64) uint64_t wanted;
  uint64_t retries;

  /// The blocks entered, if that is recorded. harness reads one half while the other is filled.
  alignas(64) std::array<uint32_t, 2 * kLogHalf + 1> block_log;
  std::array<Snapshot, kMaxSnapshots> snapshots;
};

/// A thread's data accesses, for trace::DataReplay. It follows the Context if they are logged.
/// harness reads one half while the other is filled.
struct alignas(4096) AccessLog {
  static constexpr size_t kGranule = size_t{1} << 16U;
  static constexpr size_t kUsualBytes = 32 * kGranule;
  /// For the blocks that do not check. An instruction logs at most three words for each of its
  /// bytes, and runs at most twice between two checks.
  static constexpr size_t kSpareBytes = 4 * kGranule;
  static_assert(kSpareBytes > Context::kUncheckedBytes * 3 * 2 * sizeof(uint64_t));

  std::array<uint8_t, 256> is_full_at;  ///< by the granule that the cursor is in
  std::array<std::array<uint64_t, (kUsualBytes + kSpareBytes) / sizeof(uint64_t)>, 2> halves;
};
static_assert(sizeof(Context) + sizeof(AccessLog) <= 256 * AccessLog::kGranule);

}  // namespace harness::native
