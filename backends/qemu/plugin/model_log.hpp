#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "harness/base/helper_thread.hpp"
#include "harness/trace/model_replay.hpp"

namespace harness::qemu {

/// Logs one thread's blocks and accesses, and has its models run over them on another core.
///
/// The counts and the edges do not lag: only the models do. They are charged to the context that
/// holds when they catch up, so `catch_up` must come before anything that may change it.
class ModelLog {
 public:
  /// The counter records in `edges`, which have no models of their own.
  ModelLog(const Core& core, trace::ThreadCounter& counter, trace::EdgeRecorder& edges);

  /// In place of the counter's enter_recorded.
  void enter(const trace::Block& block);

  /// For a block that has been counted, and that EdgeRecorder::try_enter has taken.
  [[gnu::always_inline]] void add_block(const trace::Block& block) {
    const uint32_t index = first_block_ - 1;
    starts_[index] = end_word_;
    numbers_[index] = block.number;
    first_block_ = index;
    last_access_ = 0;
    if (index % kBlocks == 0) [[unlikely]] {
      hand_over();
    }
  }

  /// For an instruction that makes no other, of at most 8 bytes. `tag` is DataReplay's.
  [[gnu::always_inline]] void add_only_access(uint64_t address, uint8_t tag) {
    add_word(word_of(address, tag), true);
  }

  /// For a piece of an access that goes upwards, is shorter than a line and has that tag as a
  /// whole. The tag is also in `instruction`, which so differs from what `access` is given for the
  /// other pieces. It does nothing and returns false if the rest may reach into another line.
  [[gnu::always_inline]] bool try_piece(uint64_t address, uint8_t tag, uint64_t instruction) {
    const uint64_t access = (address | last_in_line_) ^ instruction;
    if (access == last_access_) return true;
    const uint64_t word = word_of(address, tag);
    if ((address & last_in_line_) + trace::DataReplay::size_less_one(word) > last_in_line_)
        [[unlikely]] {
      return false;
    }
    last_access_ = access;
    add_word(word, true);
    return true;
  }

  /// As EdgeRecorder::access. It does nothing and returns false if `size` is 0, the access spans
  /// two lines, or its address has a tag.
  [[gnu::always_inline]] bool try_access(uint64_t address, uint32_t size, bool is_store,
                                         uint64_t instruction) {
    if ((address & odd_bits_) + (size - 1) > last_in_line_) [[unlikely]] {
      return false;
    }
    const uint64_t word = word_of(address, trace::DataReplay::tag_of(size, is_store));
    add_word(word, note_access(word, instruction));
    return true;
  }
  void access(uint64_t address, uint32_t size, bool is_store, uint64_t instruction);

  /// Any thread may call it while the one that logs is outside its blocks.
  void catch_up() { run_here(0); }

  /// The thread goes on in the child of a fork, and had caught up.
  void start_child() { helper_.forget(); }

 private:
  // The logs have two halves of these sizes. The thread fills one while the other is run.
  static constexpr uint32_t kBlocks = 1U << 15U;
  static constexpr uint32_t kWords = 1U << 16U;

  static uint64_t word_of(uint64_t address, uint8_t tag) {
    return address | uint64_t{tag} << trace::DataReplay::kTagShift;
  }

  /// Whether it counts: those of one instruction to one line do so once.
  [[gnu::always_inline]] bool note_access(uint64_t word, uint64_t instruction) {
    const uint64_t access = (word & line_and_kind_) ^ instruction;
    return std::exchange(last_access_, access) != access;
  }

  [[gnu::always_inline]] void add_word(uint64_t word, bool is_kept) {
    const uint32_t index = end_word_;
    words_[index] = word;
    end_word_ = index + (is_kept ? 1 : 0);
    if (index >= kWords) [[unlikely]] {
      hand_over();
    }
  }

  [[nodiscard]] uint32_t end_block() const { return (half_ + 1) * kBlocks; }
  [[nodiscard]] bool has_blocks() const { return first_block_ != end_block(); }

  void hand_over();
  void run_here(size_t left);
  void begin_replay();
  void start_half(uint32_t half);

  uint64_t* words_ = nullptr;  // of this half
  uint32_t end_word_ = 0;
  uint32_t first_block_ = 0;
  uint64_t last_access_ = 0;
  uint64_t last_in_line_;
  uint64_t odd_bits_;  // of an address: those within a line, and those that a word has no room for
  uint64_t line_and_kind_;  // the bits of a word
  uint32_t half_ = 0;

  trace::ThreadCounter& counter_;
  trace::EdgeRecorder& edges_;
  const trace::Block* from_ = nullptr;       // whose branch leads to the oldest block of the half
  std::vector<const trace::Block*> blocks_;  // that have been logged, by number
  std::vector<uint32_t> undescribed_;        // those of them that the replay does not know
  bool is_uncharged_ = false;
  std::mutex mutex_;

  alignas(128) trace::ModelReplay replay_;
  alignas(128) HelperThread helper_;
  std::array<uint32_t, size_t{2} * kBlocks> numbers_;  // of the blocks, the newest first
  std::array<uint32_t, size_t{2} * kBlocks> starts_;   // where the words of each begin
  std::array<std::array<uint64_t, kWords + 2>, 2> halves_of_words_;
};

}  // namespace harness::qemu
