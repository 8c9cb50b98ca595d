#include "backends/qemu/plugin/model_log.hpp"

#include <span>

namespace harness::qemu {
namespace {

using trace::DataReplay;

constexpr uint64_t kAddressBits = DataReplay::kEscape - 1;

/// An access that spans two lines is an escape, whose lowest bit says if it counts, and its word.
size_t run_spanning_access(std::span<const uint64_t> words, DataReplay& replay) {
  const bool is_store = words[1] >> 63U != 0;
  const uint64_t first = words[1] & kAddressBits;
  (is_store ? replay.counts().stores : replay.counts().loads) += words[0] & 1U;
  replay.touch(first, first + DataReplay::size_less_one(words[1]), is_store);
  return 2;
}

}  // namespace

ModelLog::ModelLog(const Core& core, trace::ThreadCounter& counter, trace::EdgeRecorder& edges)
    : last_in_line_(core.caches.data.line - 1),
      odd_bits_(last_in_line_ | ~kAddressBits),
      line_and_kind_(word_of(~odd_bits_, DataReplay::tag_of(1, true))),
      counter_(counter),
      edges_(edges),
      replay_(
          core, counter,
          [this](uint32_t number) { return trace::ModelReplay::Description{*blocks_[number], {}}; },
          run_spanning_access) {
  start_half(0);
}

void ModelLog::start_half(uint32_t half) {
  half_ = half;
  first_block_ = end_block();
  words_ = halves_of_words_[half].data();
  end_word_ = 0;
}

// Each block comes here on its first run, and so does the first one after catch_up.
void ModelLog::enter(const trace::Block& block) {
  if (block.number >= blocks_.size()) blocks_.resize(block.number + size_t{1});
  if (std::exchange(blocks_[block.number], &block) == nullptr) undescribed_.push_back(block.number);
  const trace::Block* from = counter_.current();
  if (!counter_.is_plain(block)) {
    catch_up();  // it may be a restart or a signal handler, which no branch leads to
  } else if (edges_.ends_phase(block)) {
    // The branch that leads here belongs to the phase that ends, and the block to the next.
    catch_up();
    from_ = std::exchange(from, nullptr);
    add_block(block);
    run_here(1);
  }
  counter_.enter_recorded(block, edges_);
  if (!has_blocks()) from_ = edges_.has_edge() ? from : nullptr;
  add_block(block);
}

void ModelLog::access(uint64_t address, uint32_t size, bool is_store, uint64_t instruction) {
  address &= kAddressBits;
  if (try_access(address, size, is_store, instruction)) return;
  const uint64_t word = word_of(address, DataReplay::tag_of(size, is_store));
  words_[end_word_++] = DataReplay::kEscape | (note_access(word, instruction) ? 1U : 0U);
  add_word(word, true);
}

void ModelLog::begin_replay() {
  for (const uint32_t number : undescribed_) replay_.describe(number);
  undescribed_.clear();
  const size_t blocks = end_block() - first_block_;
  replay_.begin(std::span(numbers_).subspan(first_block_, blocks), {words_, end_word_}, from_,
                std::span(starts_).subspan(first_block_, blocks));
}

void ModelLog::hand_over() {
  const std::lock_guard lock(mutex_);
  helper_.wait();
  if (std::exchange(is_uncharged_, true)) replay_.charge();
  begin_replay();
  helper_.start([this] { replay_.run(0); });
  start_half(1 - half_);
  from_ = counter_.current();
}

void ModelLog::run_here(size_t left) {
  const std::lock_guard lock(mutex_);
  edges_.break_chain();
  if (!is_uncharged_ && !has_blocks() && end_word_ == 0) return;
  helper_.wait();
  begin_replay();
  replay_.reach(left);
  is_uncharged_ = false;
  start_half(half_);
}

}  // namespace harness::qemu
