#pragma once

#include <array>
#include <map>
#include <span>

#include "harness/result/edge_profile.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/region_table.hpp"
#include "harness/trace/shared_records.hpp"

namespace harness::trace {

/// What a thread is in the midst of.
struct Context {
  enum Phase : uint8_t { StartUp, Main, Exit };

  Phase phase = StartUp;
  bool is_paused = false;   ///< harness's own instructions are running
  bool is_watched = false;  ///< inside the watched function
  uint32_t nest = 0;        ///< the open regions, as EdgeTable::add_nest numbers them

  [[nodiscard]] uint32_t packed() const {
    return nest << 4U | (is_watched ? 8U : 0U) | (is_paused ? 4U : 0U) | phase;
  }
  static Context unpacked(uint32_t bits) {
    return {static_cast<Phase>(bits & 3U), (bits & 4U) != 0, (bits & 8U) != 0, bits >> 4U};
  }
};

/// One passage in one context, and what the models counted during it. One thread writes to it.
struct alignas(64) Step {
  /// What lets that thread take a step with no search. It means nothing to a reader.
  struct Shortcut {
    const Block* block = nullptr;
    Step* step = nullptr;
    std::array<uint64_t*, 2> lines{};  ///< the stamps of the block's first and last line of code
  };
  enum class Edge : uint32_t { Unpredicted, NotTaken, Taken, Other };

  std::array<Shortcut, 2> next;  ///< after a branch that was not taken, and after one that was
  Edge kind = Edge::Unpredicted;
  uint32_t branch = 0;  ///< the predictor's place for the branch that leads here
  int64_t count = 0;
  ModelCounts counts;  ///< `rep_iterations` is twice their number
  Shortcut own;
  uint64_t edge = 0;   ///< the ids of the block before and of the block
  uint64_t place = 0;  ///< the packed context, and the first instruction
};

inline uint64_t pair_of(uint32_t high, uint32_t low) { return uint64_t{high} << 32U | low; }

/// The flows of a whole run.
struct EdgeTables {
  struct Part {
    EdgeProfile flow;
    Counts counts;
  };

  std::vector<CodeBlock> code;
  Part whole;
  Part watched;
  std::array<Part, 3> phases;
  std::map<RegionTable::Id, Part> regions;
};

/// The code that ran and the steps through it. Any thread of any process may add to it, so it can
/// lie in shared memory. All zero bytes are an empty book. It grows with the code and the contexts
/// that are reached, not with the length of the run.
class EdgeTable {
 public:
  /// Returns the block's id.
  uint32_t add_block(const Block& block, std::span<const isa::RawInstruction> instructions);

  /// Returns the number of a set of regions; the empty one is 0 and needs no adding.
  uint32_t add_nest(std::span<const RegionTable::Id> regions);

  /// Null if the book is full. `reserve` is the calling thread's.
  Step* add_step(std::span<Step>& reserve) { return steps_.add(reserve, kBatch); }

  /// Nothing if the book has run out of room.
  [[nodiscard]] std::optional<EdgeTables> read() const;

 private:
  class Reader;
  static constexpr size_t kBatch = 64;
  static constexpr size_t kWord = sizeof(uint64_t);

  /// Copies an entry to `words_` and returns its place, which is never 0 unless there is no room.
  uint32_t append(std::string_view entry);

  SharedRecords<uint64_t, size_t{1} << 24U> words_;
  SharedRecords<Step, size_t{1} << 21U> steps_;
};

}  // namespace harness::trace
