#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace harness::trace {

/// A list that any thread of any process may add to, so that it can lie in shared memory. It is
/// empty when all its bytes are zero.
template <typename Record, size_t Capacity>
class SharedRecords {
 public:
  /// `count` new records in a row; none if there is no room.
  std::span<Record> take(size_t count) {
    const uint64_t first = used_.fetch_add(count);
    if (first + count > Capacity) return {};
    return std::span(records_).subspan(static_cast<size_t>(first), count);
  }

  /// Null if there is no room.
  Record* add() { return take(1).data(); }

  /// The same for a thread that takes `batch` records at a time, so that no other thread writes to
  /// its cache lines. `reserve` holds those that it has not used yet.
  Record* add(std::span<Record>& reserve, size_t batch) {
    if (reserve.empty() && !overflowed()) reserve = take(batch);
    if (reserve.empty()) return nullptr;
    Record* const record = reserve.data();
    reserve = reserve.subspan(1);
    return record;
  }

  /// Records are numbered from 1. One that is not in this list has the number 0.
  [[nodiscard]] uint32_t number_of(const Record* record) const {
    const auto offset =
        reinterpret_cast<uintptr_t>(record) - reinterpret_cast<uintptr_t>(&records_);
    return offset < sizeof records_ ? static_cast<uint32_t>(offset / sizeof(Record) + 1) : 0;
  }

  [[nodiscard]] bool overflowed() const { return used_ > Capacity; }
  [[nodiscard]] std::span<const Record> all() const {
    return std::span(records_).first(overflowed() ? Capacity : static_cast<size_t>(used_));
  }

 private:
  std::atomic<uint64_t> used_;
  alignas(128) std::array<Record, Capacity> records_;
};

/// Raises a shared maximum to `value`.
template <typename Number>
void raise_to(std::atomic<Number>& max, Number value) {
  for (Number known = max; known < value && !max.compare_exchange_weak(known, value);) {
  }
}

}  // namespace harness::trace
