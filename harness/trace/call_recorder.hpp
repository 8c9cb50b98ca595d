#pragma once

#include <array>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "harness/trace/call_table.hpp"

namespace harness::trace {

/// Writes one thread's calls and returns into a CallTable. What is a call or a return is for a
/// CallFollower to say.
///
/// A call adds to the inclusive work of its arc only if the callee was not running already, so
/// recursion counts nothing twice.
class CallRecorder {
 public:
  /// What runs after a call.
  struct Activation {
    CallTable::Arc* arc = nullptr;
    CallTable::Function* function = nullptr;
    CallTable::Node* node = nullptr;
  };

  /// `has_models` says that the clock counts more than instructions.
  CallRecorder(CallTable& book, bool has_models) : book_(book), has_models_(has_models) {}

  /// Goes on in new records, as the child of a fork must. Earlier activations are void.
  void start(uint32_t process, uint32_t thread, bool is_task);

  /// Another thread goes on in these records.
  void reuse() { ++thread_->count; }

  [[nodiscard]] Work& clock() { return thread_->clock; }
  [[nodiscard]] bool has_models() const { return has_models_; }
  void note_lost_track() { thread_->lost_track = true; }

  /// The arc from `site` in `caller`, both null for none, to the function that `entry` is in. That
  /// one is known by `address`.
  [[gnu::always_inline]] CallTable::Arc& arc(const CallTable::Function* caller, const Block* site,
                                             const Block& entry, uint64_t address) {
    const uint64_t from = site != nullptr ? site->last_address : 0;
    const uint64_t key = from * 3 + entry.address;
    CallTable::Arc*& recent = recent_[(key * kSpread) >> (64 - kRecentBits)];
    if (recent->site_address != from || recent->entry_block != &entry ||
        recent->caller_record != caller) [[unlikely]] {
      recent = &find_arc(caller, site, entry, address);
    }
    return *recent;
  }
  CallTable::Arc& find_arc(const CallTable::Function* caller, const Block* site, const Block& entry,
                           uint64_t address);

  /// Begins an activation below `parent`, which is null for none. It counts no call.
  [[gnu::always_inline]] Activation open(CallTable::Arc& arc, CallTable::Node* parent) {
    CallTable::Function& function = *arc.callee_record;
    if (function.activations++ != 0) return {&arc, &function, function.outermost};
    if (arc.last_parent != parent || arc.last_child == nullptr) find_node(arc, parent);
    arc.is_open = true;
    book_work(arc.inclusive, true);
    return {&arc, &function, function.outermost = arc.last_child};
  }

  /// Activations are closed in the reverse of the order in which they were opened.
  [[gnu::always_inline]] void close(const Activation& activation) {
    if (--activation.function->activations != 0) return;
    activation.arc->is_open = false;
    book_work(activation.arc->inclusive, false);
  }

  /// The work from now on is that of `activation` itself.
  [[gnu::always_inline]] void run(const Activation& activation) {
    CallTable::Thread& thread = *thread_;
    const uint64_t instructions = thread.clock.instructions - thread.settled.instructions;
    running_.node->instructions += instructions;
    if (has_models_) [[unlikely]] {
      settle_all();
    } else {
      running_.function->self.instructions += instructions;
      thread.settled.instructions = thread.clock.instructions;
    }
    running_ = activation;
    thread.function = book_.functions.number_of(activation.function);
    thread.node = book_.nodes.number_of(activation.node);
  }

 private:
  static constexpr unsigned kRecentBits = 13;
  static constexpr uint64_t kSpread = 0x9e3779b97f4a7c15U;

  [[gnu::always_inline]] void book_work(Work& sum, bool negated) {
    if (has_models_) [[unlikely]] {
      return book_all(sum, negated);
    }
    sum.instructions += negated ? -thread_->clock.instructions : thread_->clock.instructions;
  }
  void book_all(Work& sum, bool negated);
  void settle_all();
  CallTable::Function& find_function(uint32_t module, uint64_t address);
  void find_node(CallTable::Arc& arc, CallTable::Node* parent);

  CallTable& book_;
  bool has_models_;
  CallTable::Thread* thread_ = &spare_thread_;
  Activation running_;
  CallTable::Number number_ = 0;

  std::span<CallTable::Function> unused_functions_;
  std::span<CallTable::Arc> unused_arcs_;
  std::span<CallTable::Node> unused_nodes_;
  std::map<std::pair<uint32_t, uint64_t>, CallTable::Function*> functions_;
  std::map<std::tuple<CallTable::Number, uint64_t, CallTable::Number>, CallTable::Arc*> arcs_;
  std::unordered_map<uint64_t, CallTable::Node*> nodes_;
  std::array<CallTable::Arc*, size_t{1} << kRecentBits> recent_{};

  // Counted into, and lost, if the book is full.
  CallTable::Thread spare_thread_{};
  CallTable::Function spare_function_{};
  CallTable::Arc spare_arc_{};
  CallTable::Node spare_node_{};
};

}  // namespace harness::trace
