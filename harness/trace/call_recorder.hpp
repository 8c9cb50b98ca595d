#pragma once

#include <span>
#include <vector>

#include "harness/base/hash_index.hpp"
#include "harness/trace/call_follower.hpp"
#include "harness/trace/call_table.hpp"

namespace harness::trace {

/// A frame's records in the CallTable.
struct Activation {
  CallTable::Arc* arc = nullptr;
  CallTable::Function* function = nullptr;
  CallTable::Node* node = nullptr;
  const Block* site = nullptr;
  const Block* entry = nullptr;
  bool is_nested = false;  ///< the function was running already
};

/// Writes the calls and returns of one thread or task into a CallTable, for a profile.
///
/// A call adds to the inclusive work of its arc only if the callee was not running already, so
/// recursion counts nothing twice.
class CallRecorder : public CallFollower<CallRecorder, Activation> {
 public:
  /// A profile keeps this many threads of a process apart. Later ones reuse the records of those
  /// that have ended.
  static constexpr uint32_t kMaxSeparateThreads = 256;

  /// `has_models` says that the clock counts more than instructions.
  CallRecorder(CallTable& table, bool has_models) : table_(table), has_models_(has_models) {
    if (has_models) table.has_models = true;
  }

  void start_thread(uint32_t process, uint32_t thread, bool is_task = false);

  /// The thread goes on as the first of a new process, with the calls that are under way in
  /// `parent`. That is this recorder itself if the fork has copied it.
  void start_child(uint32_t process, const CallRecorder& parent);

  /// The thread has ended, and another goes on in its records.
  void reuse();

  /// Its user adds each block to it, after the edge to that block has been followed.
  [[nodiscard]] Work& clock() { return thread_->clock; }
  [[nodiscard]] bool has_models() const { return has_models_; }

  /// From now on, an edge tries `*guess` first for the arc that it opens, and leaves that arc
  /// there. It may be null, or an arc of any thread. A null `guess` ends this.
  void use_guess(CallTable::Arc** guess) { guess_ = guess; }

 private:
  friend CallFollower;

  static constexpr size_t kBatch = 16;

  [[gnu::always_inline]] void on_push(Frame& frame, const Block* site, const Block& entry,
                                      uint64_t address) {
    if (site != nullptr) {
      frame.site = site;
      frame.arc = address <= entry.address ? &arc(frame.function, site, entry, address)
                                           : &find_arc(frame.function, site, entry, address);
      ++frame.arc->calls;
    } else if (frame.arc != nullptr) {
      // The target of a stub is called from where the stub was.
      frame.arc = &arc(frame.arc->caller_record, frame.site, entry, entry.address);
      ++frame.arc->calls;
    } else {
      frame.arc = &arc_without_caller(entry, address);
    }
    frame.entry = &entry;
    frame.is_nested = frame.arc->callee_record->activations != 0;
    if (frame.is_nested) ++frame.arc->nested;
    open(frame, frame.link != Link::Root ? frames_.back().node : nullptr);
    run(frame);
  }

  [[gnu::always_inline]] void on_leave(const Frame& frame) {
    if (--frame.function->activations != 0) return;
    frame.arc->is_open = false;
    add_clock(*frame.arc, false);
  }

  [[gnu::always_inline]] void on_resume() { run(frames_.back()); }
  void on_reenter();
  void on_guess(size_t kept);
  void on_doubt(CallDoubt doubt) {
    if (doubt != CallDoubt::UnknownReturn) thread_->lost_track = true;
  }
  void run_into(const Block& block, const Entry& entry);
  static bool is_replaceable(const Frame& frame) { return frame.is_nested; }

  /// `site` and `callee` are addresses as linked.
  static uint64_t key_of(const CallTable::Function* caller, uint64_t site, uint64_t callee) {
    return site * 3 + (callee << 32U) + (reinterpret_cast<uintptr_t>(caller) << 12U);
  }

  /// The arc from `site` in `caller`, both null for none, to the function that `entry` is in. That
  /// function is known by `address`.
  [[gnu::always_inline]] CallTable::Arc& arc(const CallTable::Function* caller, const Block* site,
                                             const Block& entry, uint64_t address) {
    const uint64_t from = site != nullptr ? site->last_address : 0;
    const auto is_it = [&](const CallTable::Arc* arc) {
      return arc->site_address == from && arc->entry_block == &entry &&
             arc->caller_record == caller;
    };
    // Only its caller's record shows that an arc is this thread's.
    if (guess_ != nullptr && *guess_ != nullptr && caller != nullptr && is_it(*guess_))
      return **guess_;
    CallTable::Arc* found = arcs_.find(
        key_of(caller, site != nullptr ? from - site->place.bias : 0, address - entry.place.bias),
        is_it);
    if (found == nullptr) [[unlikely]] {
      found = &find_arc(caller, site, entry, address);
    }
    if (guess_ != nullptr && found != &spare_arc_) *guess_ = found;
    return *found;
  }

  /// Opens the activation's arc below `parent`, which is null for none. It counts no call.
  [[gnu::always_inline]] void open(Activation& activation, CallTable::Node* parent) {
    CallTable::Arc& arc = *activation.arc;
    CallTable::Function& function = *arc.callee_record;
    if (function.activations++ == 0) {
      if (arc.last_parent != parent || arc.last_child == nullptr) find_node(arc, parent);
      arc.is_open = true;
      add_clock(arc, true);
      function.outermost = arc.last_child;
    }
    activation.function = &function;
    activation.node = function.outermost;
  }

  /// The work from here on is that of `activation` itself.
  [[gnu::always_inline]] void run(const Activation& activation) {
    CallTable::Thread& thread = *thread_;
    const uint64_t instructions = thread.clock.instructions - thread.flushed.instructions;
    thread.node->instructions += instructions;
    thread.function->self += instructions;
    thread.flushed.instructions = thread.clock.instructions;
    if (has_models_) [[unlikely]] {
      flush_counts();
    }
    thread.function = activation.function;
    thread.node = activation.node;
  }

  [[gnu::always_inline]] void add_clock(CallTable::Arc& arc, bool negated) {
    arc.inclusive += negated ? -thread_->clock.instructions : thread_->clock.instructions;
    if (has_models_) [[unlikely]] {
      add_counts(arc, negated);
    }
  }
  void add_counts(const CallTable::Arc& arc, bool negated);
  void flush_counts();
  CallTable::Arc& arc_without_caller(const Block& entry, uint64_t address);
  CallTable::Arc& find_arc(const CallTable::Function* caller, const Block* site, const Block& entry,
                           uint64_t address);
  CallTable::Function& find_function(uint32_t module, uint64_t address);
  void find_node(CallTable::Arc& arc, CallTable::Node* parent);

  CallTable& table_;
  bool has_models_;
  CallTable::Thread* thread_ = &spare_thread_;
  CallTable::Arc** guess_ = nullptr;
  CallTable::Number number_ = 0;
  bool is_at_entry_point_ = false;

  std::span<CallTable::Function> unused_functions_;
  std::span<CallTable::Arc> unused_arcs_;
  std::span<CallTable::Node> unused_nodes_;
  HashIndex<CallTable::Function*> functions_;
  HashIndex<CallTable::Arc*> arcs_;
  HashIndex<CallTable::Node*> nodes_;

  // Counted into, and lost, if the table is full.
  CallTable::Thread spare_thread_{.function = &spare_function_, .node = &spare_node_};
  CallTable::Function spare_function_{};
  CallTable::Arc spare_arc_{};
  CallTable::Node spare_node_{};
};

}  // namespace harness::trace
