#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "backends/native/cache/context.hpp"

namespace harness::native {

/// Why a thread leaves the cache.
enum class Exit : uint8_t {
  None,
  Dropped,     ///< it has taken a direct branch in code that has been dropped
  NotInTable,  ///< a branch leads to code that has no translation yet
  LogIsFull,
  CodeChanged,
  SystemCall,
  Int80,
  Cpuid,
  Xgetbv,
  Unknown,
  UsesGs,
  Unsupported,
};

/// What state the program is in while a thread is at some bytes of the cache. Every instruction
/// there has one, so a thread can be put back into its own code wherever it is stopped.
struct PcMapEntry {
  enum Bit : uint16_t {
    Counted = 1,           ///< all of the block has been counted, or logged
    HasSnapshot = 2,       ///< and a Snapshot has been written for it
    Branches = 4,          ///< it ends in a branch
    Verbatim = 8,          ///< the program's instructions follow, at their own lengths
    TargetInR11 = 16,      ///< that register holds the program's next address
    SpilledRcx = 32,       ///< the program's value is in the Context, as with the next two
    SpilledR11 = 64,       //
    SpilledScratch = 128,  //
    InRep = 256,           ///< RCX is yet to be added to Context::rep_ends
    ReturnsInRcx = 512,    ///< a system call has left the cache's address in RCX
  };

  uint64_t address = 0;  ///< of the program's next instruction
  uint32_t offset = 0;   ///< in the cache; it holds up to the next point's
  uint16_t bits = 0;
  uint8_t executed = 0;    ///< how many of the block's instructions have run
  uint8_t length = 0;      ///< how many it has
  uint8_t iterations = 0;  ///< whole runs of the block, before this one, that are not counted yet
  uint8_t scratch = 0;     ///< the register that SpilledScratch means
  Exit exit = Exit::None;

  [[nodiscard]] bool has(Bit bit) const { return (bits & bit) != 0; }
};

/// A thread's general registers, by their numbers in instructions.
struct Registers {
  std::array<uint64_t, 16> general{};
  uint64_t rip = 0;
};

/// Moves a point that Runs past `code`, which is whole instructions.
void advance(PcMapEntry& state, std::string_view code);

/// Gives the registers the values that the program has at the point.
void restore_registers(const PcMapEntry& state, const Context& context, Registers& registers);

}  // namespace harness::native
