#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness/base/helper_thread.hpp"
#include "harness/trace/branch_replay.hpp"
#include "harness/trace/data_replay.hpp"
#include "harness/trace/thread_counter.hpp"

namespace harness::trace {

/// The caches and the predictor of one thread, for an engine that logs blocks and accesses.
///
/// It lags behind the thread's counter, and catches up in long runs. The engine makes it do so
/// before anything that may change the context or the function that misses are charged to.
class ModelReplay {
 public:
  struct Description {
    const Block& block;
    std::vector<uint8_t> words;  ///< that each of its instructions adds to the log of accesses
  };
  using Describe = std::function<Description(uint32_t id)>;

  /// The counter records edges, with no models of its own. With a `helper`, the predictor takes
  /// long runs on another core than the caches.
  ModelReplay(const Core& core, ThreadCounter& counter, Describe describe,
              DataReplay::Expand expand, HelperThread* helper = nullptr);

  /// Takes the next logs. `blocks` has the newest first, and `words` the oldest. The first block
  /// follows `from`, unless that is null. The last one has all the words that are left. If a
  /// block's number of words varies, `starts` says for each of `blocks` where they begin.
  void begin(std::span<const uint32_t> blocks, std::span<const uint64_t> words, const Block* from,
             std::span<const uint32_t> starts = {});

  /// Catches up with a counter that has been given all but `left` of the blocks.
  void reach(size_t left) {
    run(left);
    charge();
  }

  /// Its two halves. Another thread than the counter's may call the first, which allocates nothing
  /// if `describe` has been called for each block.
  void run(size_t left);
  void charge();
  void describe(uint32_t id);

  /// Runs the next block up to its instruction `index`, once the counter has entered it.
  void reach_instruction(uint32_t index);

 private:
  using Stamp = timing::InstructionCache::Stamp;

  /// What the loop over the blocks needs of one.
  struct Step {
    /// Its first and its last line. The first is never cached until the block has been described,
    /// and nor is the last if there are others in between.
    std::array<Stamp*, 2> lines{};
    uint64_t first_line = 0;
    uint32_t first_stamp = 0;  ///< in `stamps_`
    uint16_t line_count = 0;
    uint16_t words = 0;
  };

  [[nodiscard]] const Step& step_of(uint32_t id);
  void fetch(const Step& step, size_t words);
  /// Runs blocks until `left` remain or one is not cached.
  void run_cached(size_t left);
  void run_data(size_t until);

  /// Where the words of one of `blocks_` begin, if those before it come to `sum`.
  [[nodiscard]] size_t start_of(size_t index, size_t sum) const {
    return starts_.empty() ? sum : starts_[index];
  }

  timing::Hierarchy caches_;
  BranchReplay branches_;
  HelperThread* helper_;
  ModelCounts counts_;  // not charged yet
  DataReplay data_;
  ThreadCounter& counter_;
  Describe describe_;
  std::vector<Step> steps_;  // by id
  std::vector<uint8_t> instruction_words_;
  std::vector<uint32_t> first_instructions_;  // of each block among those
  std::vector<Stamp*> stamps_;                // of all the lines of each block
  Stamp always_cached_ = 1;
  Stamp never_cached_ = 0;

  std::span<const uint32_t> blocks_;  // that have not been run
  std::span<const uint64_t> words_;
  std::span<const uint32_t> starts_;
  size_t next_words_ = 0;  // where those of the next block begin
  size_t words_run_ = 0;
};

}  // namespace harness::trace
