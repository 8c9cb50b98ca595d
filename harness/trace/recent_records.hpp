#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace harness::trace {

/// A thread's cache of the records that it has used last, by the high bits of a hash. It grows with
/// the number of records, since a program may have thousands of threads that each run little code.
template <typename Record, unsigned MaxBits>
class RecentRecords {
 public:
  /// `none` matches no key, and fills the empty slots.
  void clear(Record* none) {
    shift_ = 64 - kFirstBits;
    slots_.assign(size_t{1} << kFirstBits, none);
  }

  [[gnu::always_inline]] Record*& slot_of(uint64_t hash) { return slots_[index_of(hash)]; }

  /// Two slots in a row.
  [[gnu::always_inline]] Record** set_of(uint64_t hash) {
    return &slots_[index_of(hash) & ~size_t{1}];
  }

  /// Grows to suit that many records. If it does, it forgets them, and references to slots end.
  void fit(size_t records, Record* none) {
    constexpr size_t kSlotsPerRecord = 8;
    if (records * kSlotsPerRecord <= slots_.size() || shift_ == 64 - MaxBits) return;
    --shift_;
    slots_.assign(2 * slots_.size(), none);
  }

 private:
  static constexpr unsigned kFirstBits = 8;

  [[nodiscard]] size_t index_of(uint64_t hash) const { return static_cast<size_t>(hash >> shift_); }

  unsigned shift_ = 64 - kFirstBits;
  std::vector<Record*> slots_{size_t{1} << kFirstBits};
};

}  // namespace harness::trace
