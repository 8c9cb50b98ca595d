#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace harness::native {

/// A hash table from addresses to values that never move. Looking branch targets up is a large part
/// of translation, and std::unordered_map takes several times as long for it.
template <typename Value>
class AddressMap {
 public:
  /// Adds a default value if the address has none.
  Value& operator[](uint64_t address) {
    Slot& slot = slot_of(address);
    if (slot.value != nullptr) return *slot.value;
    slot = {address, &values_.emplace_back()};
    if (2 * values_.size() > slots_.size()) {
      for (const Slot& old : std::exchange(slots_, std::vector<Slot>(size_t{1} << ++bits_))) {
        if (old.value != nullptr) slot_of(old.address) = old;
      }
    }
    return values_.back();
  }

 private:
  struct Slot {
    uint64_t address = 0;
    Value* value = nullptr;
  };

  Slot& slot_of(uint64_t address) {
    auto index = static_cast<size_t>(address * 0x9e3779b97f4a7c15U >> (64 - bits_));
    while (slots_[index].value != nullptr && slots_[index].address != address) {
      index = (index + 1) & (slots_.size() - 1);
    }
    return slots_[index];
  }

  unsigned bits_ = 4;
  std::vector<Slot> slots_{size_t{1} << bits_};
  std::deque<Value> values_;
};

}  // namespace harness::native
