#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/binary/symbol_name.hpp"
#include "harness/isa/transfer.hpp"
#include "harness/result/edge_profile.hpp"
#include "harness/trace/marker.hpp"
#include "harness/trace/thread_counts.hpp"

namespace harness::trace {

/// A region's marker in a block.
struct Marker {
  uint32_t index = 0;  ///< how many of the block's instructions come before it
  MarkerKind kind = MarkerKind::Pause;
  uint32_t region = 0;  ///< its id in the RegionTable
  uint32_t value = 0;   ///< that of its MarkerNote

  bool operator==(const Marker&) const = default;
};

/// A function at whose start a phase of the program ends.
enum class Landmark : uint8_t { None, Main, Exit };

/// A function that a block runs into, with no branch.
struct Entry {
  uint32_t index = 0;  ///< how many of the block's instructions come before it
  uint64_t function = 0;

  bool operator==(const Entry&) const = default;
};

/// What the program's files say of a block. Functions are known only when one is watched or a
/// profile is made.
struct Place {
  std::vector<Marker> markers;
  Landmark landmark = Landmark::None;

  uint32_t module = 0;  ///< its file's number, if files are numbered and it has one
  uint64_t bias = 0;    ///< how far that file lies from where it was linked

  uint64_t function = 0;         ///< the entry address of the function around it; 0 if unknown
  bool is_entry = false;         ///< the block starts there
  bool has_sure_extent = false;  ///< that is one function, and not a stretch that may hold several
  bool is_stub = false;          ///< it is in a table of the linker's stubs, or in a veneer
  std::vector<Entry> entries;    ///< the other functions that it runs into

  std::optional<CloneKind> watched;  ///< set if the block is in the watched function, or enters it
  /// Where in the block the watched function starts: past the block's own start if the code before
  /// runs into it.
  std::optional<uint64_t> watched_entry;

  /// The indices of the instructions at which inlined copies of it start and stop, alternately.
  std::vector<uint32_t> inlined_edges;
  std::vector<uint32_t> inlined_calls;  ///< and of those at which a call of such a copy begins
  bool has_merged_copy = false;         ///< one of them shares code with that of another function

  bool operator==(const Place&) const = default;
};

/// Whether that instruction of a block is in an inlined copy of the watched function.
inline bool is_inlined(const Place& place, uint32_t index) {
  const std::vector<uint32_t>& edges = place.inlined_edges;
  return (std::upper_bound(edges.begin(), edges.end(), index) - edges.begin()) % 2 != 0;
}

/// Instructions that run in a row, with any branch last. Blocks are shared by all threads.
struct Block {
  /// Bits of `flags`. A block with none needs only to be added up.
  enum Flag : uint8_t {
    MayResume = 1,     ///< it has one instruction, so it may be the rest of the block before
    Followed = 2,      ///< calls and returns are being followed
    Handler = 4,       ///< a signal handler starts here
    FaultHandler = 8,  ///< one for a signal that an instruction can raise
    Copies = 16,  ///< it has an instruction of AArch64 that copies or sets any amount of memory
  };

  /// An edge between blocks that agree in `stays_in` and `starts_in` changes no frame.
  static constexpr uint64_t kMayLeave = UINT64_MAX;
  static constexpr uint64_t kMustLook = UINT64_MAX - 1;

  uint32_t instructions = 0;
  uint32_t id = UINT32_MAX;  ///< in the EdgeTable, if there is one
  uint8_t branches = 0;
  InstructionSet set = InstructionSet::X86_64;
  bool follows_call = false;  ///< a call that was seen earlier returns here
  std::atomic<uint8_t> flags = 0;
  uint32_t number = 0;  ///< how many blocks its BlockTable had before
  BlockTag tag;
  uint64_t starts_in = kMustLook;
  uint64_t stays_in = kMayLeave;

  uint64_t address = 0;
  uint64_t last_address = 0;
  uint64_t end = 0;
  isa::Transfer exit;
  Place place;
  std::u8string lengths;  ///< of its instructions; a string, since a short one needs no heap
  size_t checksum = 0;    ///< of its bytes, if it has an id
};

/// Whether the block can lead to `address` with no register involved.
inline bool leads_to(const Block& block, uint64_t address) {
  return block.exit.target == address ||
         (block.end == address && (block.exit.conditional || !is_branch(block.exit)));
}

/// How many instructions of the block come before `address`; nothing if none starts there.
inline std::optional<uint32_t> index_of(const Block& block, uint64_t address) {
  uint64_t start = block.address;
  for (uint32_t index = 0; index < block.instructions && start <= address; ++index) {
    if (start == address) return index;
    start += block.lengths[index];
  }
  return std::nullopt;
}

}  // namespace harness::trace
