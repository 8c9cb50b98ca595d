#pragma once

#include <atomic>
#include <optional>

#include "harness/result/call_trace.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/shared_records.hpp"

namespace harness::trace {

/// The functions, calls and chains of calls of every thread. Any thread of any process may add to
/// it, so it can lie in shared memory, and it can be read whenever they have stopped, even by a
/// kill. It is empty when all its bytes are zero. Pointers in it are those of the writer's process.
class CallTable {
 public:
  /// Records are numbered from 1, so that 0 is none.
  using Number = uint32_t;

  struct alignas(32) Node {
    Number thread;
    Number parent;
    Number function;
    uint64_t instructions;
  };
  struct alignas(64) Function {
    Number thread;
    uint32_t module;
    uint64_t address;
    uint64_t activations;
    Node* outermost;  ///< the node of the first of them
    Work self;
  };
  struct alignas(64) Arc {
    uint64_t site_address;  ///< this and the next two are those of the last call, as it ran
    const Block* entry_block;
    const Function* caller_record;
    Function* callee_record;
    Node* last_parent;
    Node* last_child;
    uint64_t calls;
    bool is_open;  ///< then `inclusive` lacks the thread's clock
    Work inclusive;
    uint64_t nested;
    uint64_t site;
    Number thread;
    Number caller;
    Number callee;
  };
  struct alignas(128) Thread {
    Work clock;
    Work flushed;        ///< the clock when `function` and `node` were last brought up to date
    Function* function;  ///< this and the node are those that run
    Node* node;
    const CallTable* table;  ///< where the thread sees it
    uint32_t process;
    uint32_t first;  ///< its number in the process
    uint32_t count;  ///< more than 1 if later threads have gone on in this record
    bool is_task;
    bool lost_track;
  };

  std::atomic<uint32_t> processes;
  SharedRecords<Thread, size_t{1} << 15U> threads;
  SharedRecords<Function, size_t{1} << 20U> functions;
  SharedRecords<Arc, size_t{1} << 21U> arcs;
  SharedRecords<Node, size_t{1} << 20U> nodes;

  /// Without events. Nothing if there was no room for a thread, a function or an arc.
  [[nodiscard]] std::optional<CallTrace> read() const;
};

/// Adds `work` to `sum`, or takes it away. Numbers wrap.
inline void add_work(Work& sum, const Work& work, bool negated = false) {
  const uint64_t sign = negated ? UINT64_MAX : 1;
  sum.instructions += sign * work.instructions;
  for (const auto count : kModelCounts) sum.counts.*count += sign * (work.counts.*count);
}

}  // namespace harness::trace
