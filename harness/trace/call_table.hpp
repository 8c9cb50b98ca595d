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
  static constexpr size_t kMaxFunctions = size_t{1} << 20U;
  static constexpr size_t kMaxArcs = size_t{1} << 21U;

  struct Node {
    Number thread;
    Number parent;
    Number function;
    uint64_t instructions;
  };
  struct Function {
    Number thread;
    uint32_t module;
    uint64_t address;
    uint64_t activations;
    Node* outermost;  ///< the node of the first of them
    uint64_t self;    ///< instructions
  };
  struct alignas(32) Arc {
    uint64_t site_address;  ///< this and the next two are those of the last call, as it ran
    const Block* entry_block;
    const Function* caller_record;
    Function* callee_record;
    Node* last_parent;
    Node* last_child;
    uint64_t calls;
    uint64_t inclusive;  ///< instructions
    uint64_t nested;
    uint64_t site;
    Number thread;
    Number caller;
    Number callee;
    bool is_open;  ///< then what is inclusive lacks the thread's clock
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
  SharedRecords<Function, kMaxFunctions> functions;
  SharedRecords<Arc, kMaxArcs> arcs;
  SharedRecords<Node, size_t{1} << 20U> nodes;

  /// The rest of their work, by number. It lies apart, and so takes no memory without models.
  std::atomic<bool> has_models;
  std::array<ModelCounts, kMaxFunctions + 1> self_counts;
  std::array<ModelCounts, kMaxArcs + 1> inclusive_counts;

  /// Without events. Nothing if there was no room for a thread, a function or an arc.
  [[nodiscard]] std::optional<CallTrace> read() const;
};

}  // namespace harness::trace
