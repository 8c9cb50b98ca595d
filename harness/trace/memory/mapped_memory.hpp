#pragma once

#include <cstdint>
#include <map>

namespace harness::trace {

/// The anonymous memory of one process. Ranges are [start, end). Not thread-safe.
class MappedMemory {
 public:
  /// It replaces what was there.
  void map(uint64_t start, uint64_t end, bool is_writable);
  void unmap(uint64_t start, uint64_t end);

  /// These two leave out what was not mapped here.
  void protect(uint64_t start, uint64_t end, bool is_writable);
  void move(uint64_t start, uint64_t end, uint64_t new_start, uint64_t new_end);

  [[nodiscard]] uint64_t writable_bytes() const { return writable_; }

 private:
  struct Range {
    uint64_t end = 0;
    bool is_writable = false;
  };
  using Ranges = std::map<uint64_t, Range>;

  /// Parts a range that spans the address, and returns the first from there on.
  Ranges::iterator split_at(uint64_t address);

  Ranges ranges_;
  uint64_t writable_ = 0;
};

}  // namespace harness::trace
