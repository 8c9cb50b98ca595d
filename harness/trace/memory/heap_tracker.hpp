#pragma once

#include <optional>
#include <unordered_map>

#include "harness/binary/unwind_index.hpp"
#include "harness/result/allocator.hpp"
#include "harness/trace/memory/live_blocks.hpp"

namespace harness::trace {

/// One process's heaps, from the calls of its allocators. Not thread-safe.
class HeapTracker {
 public:
  struct Call {
    const Allocator* allocator = nullptr;
    std::array<uint64_t, Allocator::kMaxArguments> arguments{};
    HeapSite::Chain chain{};
    LiveBlock resized;

    /// The address of the new block, or 0. An allocator such as posix_memalign returns a status,
    /// and leaves the address where an argument points; `read` gets it from there.
    template <typename Read>
    [[nodiscard]] std::optional<uint64_t> block_of(uint64_t result, Read read) const {
      if (!allocator->out) return result;
      return static_cast<uint32_t>(result) != 0 ? 0 : read(arguments[*allocator->out]);
    }
  };

  /// A refused request of `impossible` bytes or more is no failure.
  HeapTracker(MemoryTable& table, uint32_t program, uint64_t impossible);

  /// Goes on as a new process, with the blocks that are live.
  void start_child();

  /// A block is given up before the allocator runs, since from then on another thread may get it.
  void begin(Call& call);

  /// `address` is that of the new block, or 0.
  void end(const Call& call, uint64_t address);

  /// The live block that holds the address; empty if there is none.
  [[nodiscard]] AddressRange block_around(uint64_t address) const;

  [[nodiscard]] uint32_t process() const { return process_; }
  [[nodiscard]] ProcessRecord& record() { return *record_; }

 private:
  struct ChainHash {
    size_t operator()(const HeapSite::Chain& chain) const noexcept;
  };

  void add_process(const ProcessRecord& first);
  HeapSite& site_of(bool is_pool, const HeapSite::Chain& chain);
  void add(const LiveBlock& block);
  void remove(const LiveBlock& block);
  void update_at_peak(HeapSite& site);

  MemoryTable& table_;
  uint64_t impossible_;
  uint32_t process_ = 0;
  ProcessRecord* record_ = nullptr;
  std::array<LiveBlocks, 2> blocks_;
  std::array<std::unordered_map<HeapSite::Chain, HeapSite*, ChainHash>, 2> sites_;

  // Written to, and lost, if the table is full.
  ProcessRecord spare_record_{};
  std::array<HeapSite, 2> spare_sites_{{{}, {.is_pool = true}}};
};

}  // namespace harness::trace
