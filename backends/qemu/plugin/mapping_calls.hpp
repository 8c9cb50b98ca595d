#pragma once

#include "backends/qemu/plugin/memory_requests.hpp"
#include "harness/trace/memory/mapped_memory.hpp"

namespace harness::qemu {

/// The writable memory that one process holds from mmap and brk, apart from files and stacks. Not
/// thread-safe.
class MappingCalls {
 public:
  explicit MappingCalls(const GuestMemory& memory) : memory_(memory) {}

  /// Memory is given up before the call, since from then on another thread may get it.
  void begin(const SystemRequest& request);
  void end(const SystemRequest& request, int64_t result);

  /// Leaves out all that it holds by now.
  void forget() { mapped_ = {}; }

  [[nodiscard]] uint64_t bytes() const { return mapped_.writable_bytes(); }

 private:
  [[nodiscard]] bool is_plain_memory(uint64_t address, uint64_t flags) const;

  const GuestMemory& memory_;
  trace::MappedMemory mapped_;
  uint64_t break_ = 0;
};

}  // namespace harness::qemu
