#include "harness/trace/model_replay.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace harness::trace {

ModelReplay::ModelReplay(const Core& core, ThreadCounter& counter, Describe describe,
                         DataReplay::Expand expand, HelperThread* helper)
    : caches_(core.caches),
      branches_(core.predictor_entries),
      helper_(branches_.exists() ? helper : nullptr),
      data_(caches_, counts_, std::move(expand)),
      counter_(counter),
      describe_(std::move(describe)) {}

[[gnu::noinline]] void ModelReplay::describe(uint32_t id) {
  if (helper_ != nullptr) helper_->wait();  // first, since its job must not outlast an exception
  const auto [block, words] = describe_(id);
  branches_.describe(id, block);
  if (id >= steps_.size()) {
    steps_.resize(id + size_t{1}, {.lines = {&never_cached_, &never_cached_}});
    first_instructions_.resize(steps_.size());
  }
  Step& step = steps_[id];
  step = {.lines = {&always_cached_, &always_cached_},
          .first_stamp = static_cast<uint32_t>(stamps_.size()),
          .words = static_cast<uint16_t>(std::accumulate(words.begin(), words.end(), 0U))};
  first_instructions_[id] = static_cast<uint32_t>(instruction_words_.size());
  instruction_words_.insert(instruction_words_.end(), words.begin(), words.end());
  timing::InstructionCache& code = caches_.code;
  if (!code.exists() || block.end == block.address) return;
  step.first_line = block.address >> code.shift();
  while (step.first_line + step.line_count <= (block.end - 1) >> code.shift())
    stamps_.push_back(&code.stamp_of(step.first_line + step.line_count++));
  step.lines = {stamps_[step.first_stamp], step.line_count <= 2 ? stamps_.back() : &never_cached_};
}

[[gnu::always_inline]] inline const ModelReplay::Step& ModelReplay::step_of(uint32_t id) {
  if (id >= steps_.size() || steps_[id].lines[0] == &never_cached_) [[unlikely]] {
    describe(id);
  }
  return steps_[id];
}

void ModelReplay::begin(std::span<const uint32_t> blocks, std::span<const uint64_t> words,
                        const Block* from, std::span<const uint32_t> starts) {
  starts_ = starts;
  blocks_ = blocks;
  words_ = words;
  next_words_ = words_run_ = 0;
  if (blocks.empty() || from == nullptr) return;
  std::ignore = step_of(blocks.back());
  branches_.run(*from, blocks.back());
}

void ModelReplay::run_data(size_t until) {
  until = std::min(until, words_.size());
  if (until <= words_run_) return;
  data_.run(words_.first(until).subspan(std::exchange(words_run_, until)));
}

// The last level serves code and data, so the accesses before a fetch that misses must come first.
[[gnu::always_inline]] inline void ModelReplay::fetch(const Step& step, size_t words) {
  for (size_t index = 0; index < step.line_count; ++index) {
    Stamp& stamp = *stamps_[step.first_stamp + index];
    if (stamp == 0) run_data(words);
    caches_.fetch(step.first_line + index, stamp, [this](auto count) { ++(counts_.*count); });
  }
}

// It calls nothing, so that all of its state stays in registers.
[[gnu::noinline]] void ModelReplay::run_cached(size_t left) {
  const uint32_t* const end = blocks_.data() + left;
  const uint32_t* next = blocks_.data() + blocks_.size();
  const std::span<const Step> steps = steps_;
  Stamp clock = caches_.code.clock();
  size_t words = next_words_;
  for (; next != end && next[-1] < steps.size(); --next) {
    const Step& step = steps[next[-1]];
    if (!timing::InstructionCache::hits(*step.lines[0], *step.lines[1], clock)) break;
    words += step.words;
  }
  caches_.code.clock() = clock;
  next_words_ = words;
  blocks_ = {blocks_.data(), next};
}

void ModelReplay::run(size_t left) {
  constexpr size_t kBlocksToShare = 20'000;  // which take much longer than a thread does to wake
  // A misprediction belongs to the block that it leaves, so this looks one block further.
  std::span<const uint32_t> branches = blocks_.subspan(std::max<size_t>(left, 1) - 1);
  const bool is_shared = helper_ != nullptr && branches.size() >= kBlocksToShare;
  if (left != 0) std::ignore = step_of(blocks_[left - 1]);
  if (is_shared) {
    helper_->keep_apart();
    helper_->start([this, &branches] { branches = branches_.run(branches); });
  }
  for (run_cached(left); blocks_.size() != left; run_cached(left)) {
    const Step& step = step_of(blocks_.back());
    fetch(step, start_of(blocks_.size() - 1, next_words_));
    next_words_ += step.words;
    blocks_ = blocks_.first(blocks_.size() - 1);
  }
  run_data(left == 0 ? words_.size() : start_of(left - 1, next_words_));
  if (is_shared) helper_->wait();
  if (branches.size() > 1) branches_.run(branches);
  counts_.branch_misses += branches_.take_misses();
}

// `reach` fetches the block once more, which changes nothing.
void ModelReplay::reach_instruction(uint32_t index) {
  const Step& step = step_of(blocks_.back());
  fetch(step, next_words_);
  const auto first = instruction_words_.begin() + first_instructions_[blocks_.back()];
  run_data(std::accumulate(first, first + index, next_words_));
  charge();
}

void ModelReplay::charge() {
  const Block* const block = counter_.current();
  if (block != nullptr) counter_.edges()->add_counts(*block, std::exchange(counts_, {}));
}

}  // namespace harness::trace
