#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace harness {

/// Finds records that hold their own keys, and lie elsewhere. A `Handle` is a pointer to one, or a
/// number from 1 up. Unlike std::unordered_map, it copies no key and allocates no nodes.
template <typename Handle>
class HashIndex {
 public:
  /// A key is any number that tells most records apart. Returns zero if `is_it` holds for none.
  [[gnu::always_inline]] Handle find(uint64_t key, auto is_it) const {
    size_t slot = slot_of(key);
    while (slots_[slot] != Handle{} && !is_it(slots_[slot])) slot = after(slot);
    return slots_[slot];
  }

  /// `key_of` gives the key of any handle.
  void add(Handle handle, auto key_of) {
    const auto put = [&](Handle one) {
      size_t slot = slot_of(key_of(one));
      while (slots_[slot] != Handle{}) slot = after(slot);
      slots_[slot] = one;
    };
    if (2 * ++size_ > slots_.size()) {
      for (const Handle old : std::exchange(slots_, std::vector<Handle>(size_t{1} << ++bits_))) {
        if (old != Handle{}) put(old);
      }
    }
    put(handle);
  }

  [[nodiscard]] size_t size() const { return size_; }

 private:
  [[nodiscard]] size_t slot_of(uint64_t key) const {
    return static_cast<size_t>(key * 0x9e3779b97f4a7c15U >> (64 - bits_));
  }
  [[nodiscard]] size_t after(size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  unsigned bits_ = 4;
  size_t size_ = 0;
  std::vector<Handle> slots_ = std::vector<Handle>(size_t{1} << bits_);
};

}  // namespace harness
