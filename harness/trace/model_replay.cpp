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
  if (id >= steps_.size())
    steps_.resize(id + size_t{1}, {.first_line = &never_cached_, .last_line = &never_cached_});
  Step& step = steps_[id];
  step = {.first_line = &always_cached_,
          .last_line = &always_cached_,
          .address = block.address,
          .branch = branch_of(block),
          .predictor_entry = predictor_.index_of(block.last_address),
          .first_instruction = static_cast<uint32_t>(instruction_words_.size()),
          .first_stamp = static_cast<uint32_t>(stamps_.size()),
          .words = static_cast<uint16_t>(std::accumulate(words.begin(), words.end(), 0U))};
  instruction_words_.insert(instruction_words_.end(), words.begin(), words.end());
  if (timing::InstructionCache& code = caches_.code; code.exists() && block.end != block.address) {
    const uint64_t first = block.address >> code.shift();
    const uint64_t last = (block.end - 1) >> code.shift();
    for (uint64_t line = first; line <= last; ++line) stamps_.push_back(&code.stamp_of(line));
    step.first_line = stamps_[step.first_stamp];
    step.last_line = last <= first + 1 ? stamps_.back() : &never_cached_;
  }
  if (!predictor_.exists() || block.branches == 0) return;
  if (block.exit.kind != isa::Transfer::Kind::Jump || !block.exit.target) {
    step.exit = Exit::Other;
  } else if (block.exit.conditional) {
    step.exit = Exit::Conditional;
  }
}

[[gnu::always_inline]] inline const ModelReplay::Step& ModelReplay::step_of(uint32_t id) {
  if (id >= steps_.size() || steps_[id].first_line == &never_cached_) [[unlikely]] {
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
    Stamp& stamp = *stamps_[step.first_stamp + (line - first)];
    if (stamp == 0) run_data(words);
    caches_.fetch(line, stamp, [this](auto count) { ++(counts_.*count); });
  }
}

[[gnu::always_inline]] inline bool ModelReplay::mispredicts(const Step& from, uint64_t to) {
  if (from.exit == Exit::Conditional) [[likely]] {
    return predictor_.mispredicts_direction(from.predictor_entry, to != from.branch.next);
  }
  return from.exit == Exit::Other && predictor_.mispredicts(from.branch, to);
}

// It calls nothing, so that all of its state stays in registers.
[[gnu::noinline]] const ModelReplay::Step* ModelReplay::run_cached(const Step* from, size_t left) {
  const uint32_t* const end = blocks_.data() + left;
  const uint32_t* next = blocks_.data() + blocks_.size();
  const std::span<const Step> steps = steps_;
  Stamp clock = caches_.code.clock();
  size_t words = next_words_;
  uint64_t mispredictions = 0;
  for (; next != end && next[-1] < steps.size(); --next) {
    const Step& step = steps[next[-1]];
    if (!timing::InstructionCache::hits(*step.first_line, *step.last_line, clock)) break;
    words += step.words;
    mispredictions += mispredicts(*std::exchange(from, &step), step.address) ? 1 : 0;
  }
  caches_.code.clock() = clock;
  next_words_ = words;
  counts_.branch_misses += mispredictions;
  blocks_ = {blocks_.data(), next};
  return from;
}

// A misprediction belongs to the block that it leaves, so this looks one block further.
void ModelReplay::run(size_t left) {
  static constexpr Step kNoStep;
  for (const Step* from = &kNoStep; blocks_.size() > left;) {
    from = run_cached(from, left);
    while (!blocks_.empty()) {
      // Describing a block may move the others.
      const ptrdiff_t index = from != &kNoStep ? from - steps_.data() : -1;
      const Step& step = step_of(blocks_.back());
      if (index >= 0 && mispredicts(steps_.data()[index], step.address)) ++counts_.branch_misses;
      if (blocks_.size() == left) break;
      fetch(step, start_of(blocks_.size() - 1, next_words_));
      next_words_ += step.words;
      blocks_ = blocks_.first(blocks_.size() - 1);
      from = &step;
      if (blocks_.size() != left) break;
    }
  }
  run_data(left == 0 ? words_.size() : start_of(left - 1, next_words_));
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
