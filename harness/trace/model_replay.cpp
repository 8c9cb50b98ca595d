#include "harness/trace/model_replay.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace harness::trace {

ModelReplay::ModelReplay(const Core& core, ThreadCounter& counter, Describe describe,
                         DataReplay::Expand expand)
    : caches_(core.caches),
      predictor_(core.predictor_entries),
      data_(caches_, counts_, std::move(expand)),
      counter_(counter),
      describe_(std::move(describe)) {}

[[gnu::noinline]] void ModelReplay::describe(uint32_t id) {
  const auto [block, words] = describe_(id);
  if (id >= steps_.size()) steps_.resize(id + size_t{1});
  Step& step = steps_[id];
  step = {.first_line = &always_cached_,
          .last_line = &always_cached_,
          .address = block.address,
          .branch = branch_of(block),
          .predictor_entry = predictor_.index_of(block.last_address),
          .words = std::accumulate(words.begin(), words.end(), 0U),
          .first_instruction = static_cast<uint32_t>(instruction_words_.size())};
  instruction_words_.insert(instruction_words_.end(), words.begin(), words.end());
  if (timing::InstructionCache& code = caches_.code; code.exists() && block.end != block.address) {
    const uint64_t first = block.address >> code.shift();
    const uint64_t last = (block.end - 1) >> code.shift();
    step.first_line = &code.stamp_of(first);
    // A longer block goes through all its lines each time.
    step.last_line = last <= first + 1 ? &code.stamp_of(last) : &never_cached_;
  }
  if (!predictor_.exists() || block.branches == 0) return;
  if (block.exit.kind != isa::Transfer::Kind::Jump || !block.exit.target) {
    step.exit = Exit::Other;
  } else if (block.exit.conditional) {
    step.exit = Exit::Conditional;
  }
}

[[gnu::always_inline]] inline const ModelReplay::Step& ModelReplay::step_of(uint32_t id) {
  if (id >= steps_.size() || steps_[id].first_line == nullptr) [[unlikely]] {
    describe(id);
  }
  return steps_[id];
}

void ModelReplay::begin(std::span<const uint32_t> blocks, std::span<const uint64_t> words,
                        const Block* from) {
  blocks_ = blocks;
  words_ = words;
  next_words_ = words_run_ = 0;
  if (blocks.empty() || from == nullptr || from->branches == 0 || !predictor_.exists()) return;
  if (predictor_.mispredicts(branch_of(*from), step_of(blocks.back()).address))
    ++counts_.branch_misses;
}

void ModelReplay::run_data(size_t until) {
  until = std::min(until, words_.size());
  if (until <= words_run_) return;
  data_.run(words_.first(until).subspan(std::exchange(words_run_, until)));
}

// The last level serves code and data, so the accesses before a fetch that misses must come first.
[[gnu::noinline]] void ModelReplay::fetch(const Step& step, size_t words) {
  timing::InstructionCache& code = caches_.code;
  if (step.first_line == &always_cached_) return;
  const uint64_t first = step.address >> code.shift();
  const uint64_t last = (step.branch.next - 1) >> code.shift();
  for (uint64_t line = first; line <= last; ++line) {
    Stamp& stamp = line == first       ? *step.first_line
                   : last == first + 1 ? *step.last_line
                                       : code.stamp_of(line);
    if (stamp == 0) run_data(words);
    caches_.fetch(line, stamp, [this](auto count) { ++(counts_.*count); });
  }
}

// A misprediction belongs to the block that it leaves, so the loop looks one block ahead.
void ModelReplay::reach(size_t left) {
  const uint32_t* const blocks = blocks_.data();
  size_t words = next_words_;
  uint64_t mispredictions = 0;
  for (size_t index = blocks_.size(); index > left;) {
    const uint32_t id = blocks[--index];
    const uint64_t next = index != 0 ? step_of(blocks[index - 1]).address : 0;
    const Step& step = step_of(id);
    if (!caches_.code.hits(*step.first_line, *step.last_line)) [[unlikely]] {
      fetch(step, words);
    }
    words += step.words;
    if (index == 0) break;
    if (step.exit == Exit::Conditional) {
      mispredictions +=
          predictor_.mispredicts_direction(step.predictor_entry, next != step.branch.next) ? 1 : 0;
    } else if (step.exit == Exit::Other) {
      mispredictions += predictor_.mispredicts(step.branch, next) ? 1 : 0;
    }
  }
  blocks_ = blocks_.first(std::min(left, blocks_.size()));
  next_words_ = words;
  counts_.branch_misses += mispredictions;
  run_data(left == 0 ? words_.size() : words);
  charge();
}

// `reach` fetches the block once more, which changes nothing.
void ModelReplay::reach_instruction(uint32_t index) {
  const Step& step = step_of(blocks_.back());
  fetch(step, next_words_);
  const auto first = instruction_words_.begin() + step.first_instruction;
  run_data(std::accumulate(first, first + index, next_words_));
  charge();
}

void ModelReplay::charge() {
  const Block* const block = counter_.current();
  if (block != nullptr) counter_.edges()->add_counts(*block, std::exchange(counts_, {}));
}

}  // namespace harness::trace
