#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// An instruction as a pipeline sees it.
namespace harness {

/// A list without a heap, which drops what does not fit.
template <typename T, size_t Capacity>
class SmallList {
 public:
  void add(const T& item) {
    if (size_ < Capacity) items_[size_++] = item;
  }
  [[nodiscard]] const T* begin() const { return items_.data(); }
  [[nodiscard]] const T* end() const { return items_.data() + size_; }

 private:
  std::array<T, Capacity> items_{};
  uint8_t size_ = 0;
};

/// Registers that overlap have a part in common. Parts are numbered from 1, below this.
inline constexpr size_t kRegisterParts = 1024;

struct RegisterRead {
  uint16_t part = 0;
  int8_t advance = 0;        ///< the cycles by which the value may be late
  bool for_address = false;  ///< it is a base or an index
  uint32_t bypasses = 0;     ///< a bit for each RegisterWrite::bypass that `advance` holds for
};

struct RegisterWrite {
  uint16_t part = 0;
  uint8_t latency = 0;
  uint8_t bypass = 0;  ///< below 32
};

/// One of a kind of execution unit, of which the core has `units`, is busy for `cycles`.
struct UnitUse {
  uint16_t kind = 0;
  uint16_t units = 0;
  uint16_t cycles = 0;
};

struct PipelineOperation {
  SmallList<RegisterRead, 8> reads;
  SmallList<RegisterWrite, 6> writes;
  std::span<const UnitUse> uses;  ///< lasts as long as the decoder

  int32_t displacement = 0;  ///< as encoded, so possibly in units of the access's size
  bool from_pc = false;      ///< the address is relative to the instruction
  bool loads = false;
  bool stores = false;
  uint8_t listed = 0;  ///< the registers in the list of ARM's LDM, PUSH and their like

  bool timed = false;  ///< false if the core's model does not cover it: what follows is a default
  bool starts_group = false;  ///< it must be the first to issue in its cycle
  bool ends_group = false;
  uint8_t micro_ops = 1;
  uint8_t latency = 1;
};

struct PipelineShape {
  unsigned width = 1;   ///< micro-operations a cycle
  unsigned window = 0;  ///< of those in flight; 0 for a core that issues in order
  unsigned unit_kinds = 0;
};

}  // namespace harness
