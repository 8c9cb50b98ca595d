#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "harness/timing/branch_predictor.hpp"
#include "harness/trace/block.hpp"

namespace harness::trace {

/// The branch that ends a block.
inline timing::Branch branch_of(const Block& block) {
  return {.address = block.last_address,
          .next = block.end,
          .is_conditional = block.exit.conditional,
          .is_call = block.exit.kind == isa::Transfer::Kind::Call,
          .is_return = block.exit.kind == isa::Transfer::Kind::Return,
          .is_direct = block.exit.target.has_value()};
}

/// Runs a log of blocks through the branch predictor. It shares no cache line with its neighbours,
/// so that it can run on a core of its own.
class alignas(128) BranchReplay {
 public:
  explicit BranchReplay(uint32_t entries) : predictor_(entries) {}

  [[nodiscard]] bool exists() const { return predictor_.exists(); }

  /// `id` is what the logs have for the block.
  void describe(uint32_t id, const Block& block);

  /// The branch that ends `from` has led to a block that has been described.
  void run(const Block& from, uint32_t to);

  /// Runs the branches between the blocks, which have the newest first. It stops before one that
  /// has not been described, and returns the blocks that remain to be run.
  std::span<const uint32_t> run(std::span<const uint32_t> blocks);

  /// Those since it was last asked.
  uint64_t take_misses() { return std::exchange(misses_, 0); }

 private:
  enum class Exit : uint8_t { Undescribed, Unpredicted, Conditional, Call, Return, Other };

  struct alignas(32) Step {
    uint64_t address = 0;
    uint64_t last_address = 0;
    uint64_t end = 0;
    uint32_t predictor_entry = 0;
    Exit exit = Exit::Undescribed;
    bool is_conditional = false;
    isa::Transfer::Kind kind{};
    bool is_direct = false;
  };

  timing::BranchPredictor predictor_;
  std::vector<Step> steps_;  // by id
  uint64_t misses_ = 0;
};

}  // namespace harness::trace
