#pragma once

#include <array>
#include <map>
#include <span>

#include "harness/result/edge_profile.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/region_table.hpp"
#include "harness/trace/shared_records.hpp"

namespace harness::trace {

/// What a thread is in the middle of.
struct Context {
  enum Phase : uint8_t { StartUp, Main, Exit };

  Phase phase = StartUp;
  bool is_paused = false;   ///< harness's own instructions are running
  bool is_watched = false;  ///< inside the watched function
  uint32_t region_set = 0;  ///< the open regions, as EdgeTable::add_region_set numbers them

  [[nodiscard]] uint32_t packed() const {
    return region_set << 4U | (is_watched ? 8U : 0U) | (is_paused ? 4U : 0U) | phase;
  }
  static Context unpacked(uint32_t bits) {
    return {static_cast<Phase>(bits & 3U), (bits & 4U) != 0, (bits & 8U) != 0, bits >> 4U};
  }
};

/// What the models counted during an edge. Most edges have none unless an EdgeRecorder runs the
/// models itself.
struct alignas(64) EdgeModels {
  enum class Branch : uint32_t { Unpredicted, NotTaken, Taken, Other };

  std::array<uint64_t*, 2> lines{};  ///< the stamps of the block's first and last line of code
  Branch kind = Branch::Unpredicted;
  uint32_t branch = 0;   ///< the predictor's entry for the branch that leads here
  ModelCounts counts;    ///< `rep_iterations` is twice their number
  uint32_t context = 0;  ///< packed
};

/// One edge in one context. One thread writes to it, and its pointers mean nothing to a reader.
struct alignas(64) EdgeRecord {
  /// What lets that thread count an edge with no search.
  struct Shortcut {
    const Block* block = nullptr;
    EdgeRecord* record = nullptr;
  };

  std::array<Shortcut, 2> next;  ///< after a branch that was not taken, and after one that was
  int64_t count = 0;
  EdgeModels* models = nullptr;
  uint64_t blocks = 0;    ///< the ids of the block before and of the block
  uint64_t position = 0;  ///< the packed context, and the first instruction
};

inline uint64_t pair_of(uint32_t high, uint32_t low) { return uint64_t{high} << 32U | low; }

/// The edge profiles of a whole run.
struct EdgeProfiles {
  struct Part {
    EdgeProfile profile;
    Counts counts;
  };

  std::vector<CodeBlock> code;
  Part whole;
  Part watched;
  std::array<Part, 3> phases;
  std::map<RegionTable::Id, Part> regions;
};

/// The code that ran and the edges through it. Any thread of any process may add to it, so it can
/// lie in shared memory. It is empty when all its bytes are zero. It grows with the code and the
/// contexts that are reached, not with the length of the run.
class EdgeTable {
 public:
  /// Returns the block's id.
  uint32_t add_block(const Block& block, std::span<const isa::RawInstruction> instructions);

  /// Returns the number of a set of regions; the empty one is 0 and needs no adding.
  uint32_t add_region_set(std::span<const RegionTable::Id> regions);

  /// Null if the table is full. `reserve` is the calling thread's.
  EdgeRecord* add_record(std::span<EdgeRecord>& reserve) { return records_.add(reserve, kBatch); }
  EdgeModels* add_models(std::span<EdgeModels>& reserve) { return models_.add(reserve, kBatch); }

  /// Nothing if the table has run out of room.
  [[nodiscard]] std::optional<EdgeProfiles> read() const;

 private:
  class Reader;
  static constexpr size_t kBatch = 64;
  static constexpr size_t kWord = sizeof(uint64_t);

  /// Copies an entry to `words_` and returns its offset, which is never 0 unless there is no room.
  uint32_t append(std::string_view entry);

  SharedRecords<uint64_t, size_t{1} << 24U> words_;
  SharedRecords<EdgeRecord, size_t{1} << 21U> records_;
  SharedRecords<EdgeModels, size_t{1} << 21U> models_;
};

}  // namespace harness::trace
