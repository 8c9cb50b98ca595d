#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>

#include "backends/native/cache/assembler.hpp"
#include "backends/native/cache/context.hpp"

namespace harness::native {

/// Why a thread leaves the cache.
enum class Exit : uint8_t {
  None,
  Dropped,     ///< it has taken a direct branch in code that has been dropped
  NotInTable,  ///< a branch leads to code that has no translation yet
  LogIsFull,
  MemoryLogIsFull,
  CodeChanged,
  SystemCall,
  Int80,
  Cpuid,
  Xgetbv,
  Unknown,
  UsesGs,
  Unsupported,
};

/// The program's state while a thread is in a range of the cache. Every instruction there is
/// covered by an entry, so the state can be recovered wherever a thread stops.
struct PcMapEntry {
  enum Bit : uint16_t {
    Counted = 1,             ///< all of the block has been counted, or logged
    HasSnapshot = 2,         ///< and a Snapshot has been written for it
    Branches = 4,            ///< it ends in a branch
    Verbatim = 8,            ///< copied instructions follow, at their own lengths
    TargetInR11 = 16,        ///< that register holds the program's next address
    SpilledRcx = 32,         ///< the program's value is in the Context, as with the next two
    SpilledR11 = 64,         //
    SpilledScratch = 128,    //
    InRep = 256,             ///< RCX is yet to be added to Context::rep_ends
    SpilledR10 = 1024,       ///< it holds the log's cursor
    ReturnsInRcx = 512,      ///< a system call has left the cache's address in RCX
    SwitchesStack = 0x8000,  ///< RSP has been set, and that may not be logged yet
  };

  uint64_t address = 0;  ///< of the program's next instruction
  uint32_t offset = 0;   ///< in the cache; the entry holds up to the next one's
  uint16_t bits = 0;
  uint8_t executed = 0;    ///< how many of the block's instructions have run
  uint8_t length = 0;      ///< how many it has
  uint8_t iterations = 0;  ///< earlier ones of an unrolled block that are not counted yet
  uint8_t scratch = 0;     ///< the register that SpilledScratch means
  Exit exit = Exit::None;
  uint8_t padding = 0;
  std::array<uint8_t, 2> borrowed{};  ///< the registers that log accesses; 0 for none
  int16_t words = 0;  ///< to add to the access log, so that it has those of the instructions run

  [[nodiscard]] bool has(Bit bit) const { return (bits & bit) != 0; }
};

/// The entries of an arena. A block has about ten, so each is kept as the 16-bit words in which it
/// differs from the one before, after a word that says which those are.
class PcMap {
 public:
  /// Entries come in the order of their offsets. One replaces another at the same offset.
  void add(const PcMapEntry& entry);

  /// The last entry that starts at or before the offset.
  [[nodiscard]] std::optional<PcMapEntry> find(uint32_t offset) const;

 private:
  using Words = std::array<uint16_t, sizeof(PcMapEntry) / sizeof(uint16_t)>;
  static constexpr unsigned kIsEntry = 0x8000;

  /// Its first entry follows one that is all zeros.
  struct Group {
    static constexpr size_t kWords = 126;
    uint32_t offset = 0;
    std::array<uint16_t, kWords> words{};
  };

  void pack(const PcMapEntry& entry);

  std::deque<Group> groups_;
  size_t used_ = 0;  // of the last group's words
  Words packed_{};
  std::optional<PcMapEntry> newest_;  // which may yet be replaced
};

/// A thread's general registers, by their numbers in instructions.
struct Registers {
  std::array<uint64_t, 16> general{};
  uint64_t rip = 0;
};

/// Gives the registers the values that the program has in that state.
inline void restore_registers(const PcMapEntry& state, const Context& context,
                              Registers& registers) {
  auto& general = registers.general;
  registers.rip = state.has(PcMapEntry::TargetInR11) ? general[R11] : state.address;
  if (state.has(PcMapEntry::SpilledRcx)) general[Rcx] = context.rcx;
  if (state.has(PcMapEntry::SpilledR11)) general[R11] = context.r11;
  if (state.has(PcMapEntry::SpilledR10)) general[R10] = context.r10;
  if (state.has(PcMapEntry::SpilledScratch)) general.at(state.scratch) = context.scratch;
  for (size_t index = 0; index < state.borrowed.size() && state.borrowed[0] != 0; ++index)
    general.at(state.borrowed[index]) = context.borrowed[index];
  if (state.has(PcMapEntry::ReturnsInRcx)) general[Rcx] = state.address;
}

/// A contiguous part of the code cache. Code is only appended, and only branch displacements are
/// patched, so threads may run in it all the time.
struct Arena {
  static constexpr uint32_t kSize = 1U << 27U;

  uint64_t address = 0;    ///< where the program sees it; 0 if it is not mapped
  char* memory = nullptr;  ///< where harness does
  uint32_t number = 0;
  uint32_t used = 0;
  PcMap pc_map;

  /// Where the displacement that ends at `end` leads.
  [[nodiscard]] uint32_t target_of(uint32_t end) const {
    uint32_t displacement = 0;
    std::memcpy(&displacement, memory + end - sizeof displacement, sizeof displacement);
    return end + displacement;
  }

  /// Patches the displacement that ends at `end` so that it leads to `target`, with one store. Its
  /// four bytes lie in one cache line, so another core fetches either the old ones or the new.
  void patch(uint32_t end, uint32_t target) const {
    const uint32_t displacement = target - end;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    std::memcpy(memory + end - sizeof displacement, &displacement, sizeof displacement);
  }
};

}  // namespace harness::native
