#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/exact/shared/mappings.hpp"

namespace harness::qemu {

/// The emulated program's memory, which lies in our own address space at a fixed distance. Reads go
/// through the kernel, so a bad pointer from the program gives nothing rather than a crash.
class GuestMemory {
 public:
  explicit GuestMemory(unsigned bits) : word_size_(bits / 8) {}

  /// Learns the distance from one address that is known in both spaces.
  void calibrate(uint64_t guest_address, const void* host_address);

  /// A system call's argument as an address: QEMU extends the sign of a 32-bit one.
  [[nodiscard]] uint64_t address(uint64_t argument) const {
    return word_size_ == sizeof(uint32_t) ? static_cast<uint32_t>(argument) : argument;
  }

  [[nodiscard]] size_t word_size() const { return word_size_; }

  [[nodiscard]] void* host_address(uint64_t address) const {
    return reinterpret_cast<void*>(static_cast<uintptr_t>(address + distance_));
  }

  [[nodiscard]] std::optional<uint64_t> word(uint64_t address) const;
  [[nodiscard]] std::optional<uint32_t> literal(uint64_t address) const;
  [[nodiscard]] std::optional<std::string> string(uint64_t address) const;

  /// A word of an array that the program has just written, which needs no check.
  [[nodiscard]] uint64_t written_word(uint64_t array, size_t index) const;

  /// A null-terminated array of strings, as execve takes; a null pointer is an empty one.
  [[nodiscard]] std::optional<std::vector<std::string>> strings(uint64_t address) const;

  /// Does nothing if the program has no writable memory there.
  void write(uint64_t address, const void* source, size_t size) const;

  [[nodiscard]] std::optional<exact::Mapping> mapping_at(uint64_t address) const;

 private:
  bool read(uint64_t address, void* destination, size_t size) const {
    return copy(address, destination, size, false);
  }
  bool copy(uint64_t address, void* own, size_t size, bool to_guest) const;

  size_t word_size_;
  std::atomic<uint64_t> distance_ = 0;
};

}  // namespace harness::qemu
