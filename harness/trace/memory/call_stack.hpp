#pragma once

#include <cstdint>
#include <vector>

#include "harness/trace/memory/memory_table.hpp"

namespace harness::trace {

/// One stack of one thread: the calls that are under way on it, and its peaks.
class CallStack {
 public:
  struct Call {
    Site site = 0;
    uint64_t pointer = 0;  ///< the stack pointer before it
    uint64_t return_address = 0;
    uint64_t added = 0;  ///< by wrappers, up to and with this call
  };

  /// The record must be empty.
  CallStack(StackRecord& record, uint64_t top);

  /// Goes on in another record, with nothing used below `pointer`.
  void move_to(StackRecord& record, uint64_t pointer);

  /// The stack is in use down to `address`, by the instruction `site`.
  void reach(uint64_t address, Site site) {
    address += added();
    if (address < whole_.lowest) save(whole_, address, site);
    if (address < in_main_.lowest) save(in_main_, address, site);
  }

  void raise_top(uint64_t pointer) { whole_.peak->top = std::max(top(), pointer); }

  /// `call.added` is its own part alone.
  void push(Call call);
  void pop();

  /// Drops the calls that were made with the stack pointer below `pointer`.
  void drop_below(uint64_t pointer) {
    while (!calls_.empty() && calls_.back().pointer < pointer) pop();
  }

  /// Drops those that were made at `pointer` too, except that of `main`. If `main` has no frame,
  /// that is where it calls others and is interrupted.
  void drop_from(uint64_t pointer);

  /// Drops the call of `main` if it returns to this address.
  void return_from_main(uint64_t address);

  /// The newest call is that of `main`, which has a peak of its own.
  void begin_main();

  void note_unresolved(Site site) {
    if (record_->unresolved == 0) record_->unresolved = site;
    if (record_->unresolved_in_main == 0 && in_main_.lowest != 0)
      record_->unresolved_in_main = site;
  }

  /// The thread may be stopped at any time. 0 once the amount is known.
  void note_growing(Site site) {
    record_->growing = site;
    record_->is_growing_in_main = site != 0 && in_main_.lowest != 0;
  }

  [[nodiscard]] const std::vector<Call>& calls() const { return calls_; }
  [[nodiscard]] uint64_t top() const { return whole_.peak->top; }
  [[nodiscard]] uint64_t lowest() const { return whole_.lowest; }

 private:
  struct Mark {
    StackPeak* peak = nullptr;
    uint64_t lowest = 0;  ///< 0 while the mark is off
    size_t saved = 0;     ///< the peak has this many of the calls already
  };

  [[nodiscard]] size_t calls_to_main() const {
    return in_main_.lowest != 0 ? in_main_.peak->first : 0;
  }
  [[nodiscard]] uint64_t added() const { return calls_.empty() ? 0 : calls_.back().added; }
  void save(Mark& mark, uint64_t address, Site site);

  StackRecord* record_ = nullptr;
  std::vector<Call> calls_;
  Mark whole_;
  Mark in_main_;
};

}  // namespace harness::trace
