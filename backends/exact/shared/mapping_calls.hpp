#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "backends/exact/shared/linux_abi.hpp"
#include "backends/exact/shared/mappings.hpp"
#include "harness/trace/memory/mapped_memory.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::exact {

/// Reads the process whose system call is under way.
struct ProcessReader {
  std::function<std::optional<uint64_t>(uint64_t address)> word;
  std::function<std::optional<Mapping>(uint64_t address)> mapping_at;
};

/// The writable memory that one process holds from mmap, shmat and brk, apart from shared files and
/// threads' stacks. Not thread-safe.
///
/// MAP_STACK does not say whose stack a mapping is, if anyone's. So it counts, and is taken out of
/// the past figures again when a thread starts on it or makes it its signal stack.
class MappingCalls {
 public:
  /// Memory is given up before the call, since from then on another thread may get it.
  void begin(const SystemRequest& request, const ProcessReader& memory);
  /// After a call that has succeeded with the result `address`. `is_direct` says that neither the
  /// loader nor an allocator that is followed made it.
  void end(const SystemRequest& request, uint64_t address, bool is_direct,
           const ProcessReader& memory);

  /// Starts the figures anew from what it holds now, as for a child process.
  void restart();

  void write_to(trace::ProcessRecord& record) const {
    record.mapped_peak = peak_;
    record.mapped_directly = taken_directly_;
  }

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

  void apply(const SystemRequest& request, uint64_t address, const ProcessReader& memory);
  void unmap(uint64_t start, uint64_t end);
  Stacks::iterator stack_at(uint64_t address);
  void give_to_thread(uint64_t address);

  bool has_set_up_thread_ = false;
  trace::MappedMemory mapped_;
  uint64_t break_ = 0;
  std::map<uint64_t, uint64_t> segments_;  // the end of each that shmat gave
  Stacks stacks_;
  uint64_t stack_count_ = 0;
  std::deque<Period> periods_{1};  // the first stands for all that are older
  uint64_t peak_ = 0;
  uint64_t taken_directly_ = 0;  // the sum of what direct calls have added
};

}  // namespace harness::exact
