#pragma once

#include <deque>
#include <map>

#include "backends/qemu/plugin/memory_requests.hpp"
#include "harness/trace/memory/mapped_memory.hpp"

namespace harness::qemu {

/// The writable memory that one process holds from mmap, shmat and brk, apart from shared files and
/// threads' stacks. Not thread-safe.
///
/// MAP_STACK does not say whose stack a mapping is, if anyone's. So it counts, and is taken out of
/// the past figures again when a thread starts on it or makes it its signal stack.
class MappingCalls {
 public:
  explicit MappingCalls(const GuestMemory& memory) : memory_(memory) {}

  /// Memory is given up before the call, since from then on another thread may get it.
  void begin(const SystemRequest& request);
  /// `is_direct` says that neither the loader nor an allocator that is followed made the call.
  void end(const SystemRequest& request, int64_t result, bool is_direct);

  /// Starts the figures anew from what it holds now, as for a child process.
  void restart();
  /// The same, and leaves out all that it holds by now.
  void forget();

  [[nodiscard]] uint64_t peak() const { return peak_; }
  /// The sum of what direct calls have added.
  [[nodiscard]] uint64_t taken_directly() const { return taken_directly_; }

 private:
  /// A mapping with MAP_STACK that is no thread's yet.
  struct Stack {
    uint64_t end = 0;
    uint64_t number = 0;
    uint64_t taken_directly = 0;
  };
  using Stacks = std::map<uint64_t, Stack>;

  /// The time from one change of such a mapping to the next.
  struct Period {
    uint64_t stack = 0;  ///< the number of the one that changed
    int64_t change = 0;
    uint64_t peak = 0;
  };

  [[nodiscard]] bool is_plain_memory(uint64_t address, uint64_t flags) const;
  void apply(const SystemRequest& request, uint64_t address);
  void unmap(uint64_t start, uint64_t end);
  Stacks::iterator stack_at(uint64_t address);
  void give_to_thread(uint64_t address);

  const GuestMemory& memory_;
  trace::MappedMemory mapped_;
  uint64_t break_ = 0;
  std::map<uint64_t, uint64_t> segments_;  // the end of each that shmat gave
  Stacks stacks_;
  uint64_t stack_count_ = 0;
  std::deque<Period> periods_{1};  // the first stands for all that are older
  uint64_t peak_ = 0;
  uint64_t taken_directly_ = 0;
};

}  // namespace harness::qemu
