#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backends/exact/shared/mapping_calls.hpp"
#include "backends/exact/shared/refusals.hpp"
#include "backends/native/address_space.hpp"
#include "backends/native/probe_table.hpp"
#include "harness/trace/memory/allocator_calls.hpp"

namespace harness::native {

/// Turns the events that one thread's memory probes log into the peaks of its stacks and into its
/// process's heaps. Except for `replay`, the thread must be stopped and in no probe.
class MemoryRecorder {
 public:
  /// For a thread that has just exec'ed a program.
  MemoryRecorder(ProbeTable& probes, const Tracee& tracee);

  /// For a new thread, or else for the child of a fork, which goes on where `parent` is.
  MemoryRecorder(MemoryRecorder& parent, bool is_thread);

  MemoryRecorder(const MemoryRecorder&) = delete;
  MemoryRecorder& operator=(const MemoryRecorder&) = delete;
  ~MemoryRecorder();

  /// The thread runs from here on with that Context, in that cache.
  void attach(Tracee& tracee, const AddressSpace::ContextPlace& place, const CodeCache& cache);

  /// Takes the events from a log that is full, and empties it.
  void collect();

  /// Records what has been collected. The thread may be running again.
  void replay();

  /// Records all that the thread has done.
  void flush();

  /// The thread leaves the cache in that state with RSP at `pointer`, so it misses the probes in
  /// the rest of its block.
  void stop_at(const PcMapEntry& state, uint64_t pointer);

  /// A handler is about to start. The program was at `address`, with RSP at `pointer`.
  void enter_handler(Tracee& tracee, uint64_t address, uint64_t pointer);
  void leave_handler(uint64_t pointer);

  /// The system calls that must be announced with the next two.
  static std::span<const size_t> system_calls();

  /// Returns whether the call's result is needed.
  bool begin_system_call(Tracee& tracee);
  /// `call` has the registers with which it was made, and `address` is that of its instruction.
  void end_system_call(const Tracee& tracee, const user_regs_struct& call, uint64_t address,
                       int64_t result);

 private:
  struct Process;
  static constexpr uint64_t kNoEvent = UINT64_MAX;

  void take_log();
  void take_down_to(uint64_t cursor);
  void open_window();
  uint64_t replay_before(uint64_t time);
  // `words` and `its_return` are events without their ids.
  void apply(const ProbeTable::Entry& probe, const uint64_t* words, uint64_t pointer,
             const uint64_t* its_return);
  void begin_call(const ProbeTable::Entry& probe, const uint64_t* arguments, uint64_t pointer,
                  const uint64_t* its_return);
  void end_call(const trace::HeapTracker::Call& call, const uint64_t* words);
  void end_calls(const uint64_t* words, uint64_t pointer);
  [[nodiscard]] trace::Site site_at(uint64_t address) const;

  std::shared_ptr<Process> process_;
  trace::StackTracker stack_;
  trace::AllocatorCalls calls_{stack_};

  Context* context_ = nullptr;
  const CodeCache* cache_ = nullptr;
  uint64_t capacity_ = 0;         // of the log, in words
  uint64_t taken_ = 0;            // the cursor down to which the log has been taken
  std::vector<uint64_t> events_;  // the newest last
  size_t replayed_ = 0;           // of those words
};

}  // namespace harness::native
