#include "harness/trace/call_recorder.hpp"

namespace harness::trace {
namespace {

/// Null if the shelf is full.
template <typename Record, size_t Capacity>
Record* next_record(CallTable::Shelf<Record, Capacity>& shelf, std::span<Record>& unused) {
  if (unused.empty() && !shelf.overflowed()) unused = shelf.take();
  if (unused.empty()) return nullptr;
  Record* const record = unused.data();
  unused = unused.subspan(1);
  return record;
}

}  // namespace

void CallRecorder::start(uint32_t process, uint32_t thread, bool is_task) {
  const std::span<CallTable::Thread> taken = book_.threads.take();
  thread_ = taken.empty() ? &spare_thread_ : taken.data();
  *thread_ = {.process = process, .first = thread, .count = 1, .is_task = is_task};
  number_ = book_.threads.number_of(thread_);
  running_ = {&spare_arc_, &spare_function_, &spare_node_};
  unused_functions_ = {};
  unused_arcs_ = {};
  unused_nodes_ = {};
  functions_.clear();
  arcs_.clear();
  nodes_.clear();
  spare_arc_ = {.callee_record = &spare_function_};
  recent_.fill(&spare_arc_);
}

void CallRecorder::book_all(Work& sum, bool negated) { add_work(sum, thread_->clock, negated); }

void CallRecorder::settle_all() {
  add_work(running_.function->self, thread_->clock);
  add_work(running_.function->self, thread_->settled, true);
  thread_->settled = thread_->clock;
}

CallTable::Function& CallRecorder::find_function(uint32_t module, uint64_t address) {
  CallTable::Function*& known = functions_[{module, address}];
  if (known != nullptr) return *known;
  known = next_record(book_.functions, unused_functions_);
  if (known == nullptr) return *(known = &spare_function_);
  return *known = {.thread = number_, .module = module, .address = address};
}

CallTable::Arc& CallRecorder::find_arc(const CallTable::Function* caller, const Block* site,
                                       const Block& entry, uint64_t address) {
  CallTable::Function& callee = find_function(entry.place.module, address - entry.place.bias);
  const uint64_t linked = site != nullptr ? site->last_address - site->place.bias : 0;
  const CallTable::Number from = book_.functions.number_of(caller);
  const CallTable::Number to = book_.functions.number_of(&callee);
  CallTable::Arc*& known = arcs_[{from, linked, to}];
  if (known == nullptr) {
    known = next_record(book_.arcs, unused_arcs_);
    if (known == nullptr) return *(known = &spare_arc_);
    *known = {.caller_record = caller,
              .callee_record = &callee,
              .site = linked,
              .thread = number_,
              .caller = from,
              .callee = to};
  }
  // A block that runs into other functions is the entry of each, so it stands for its first alone.
  known->site_address = site != nullptr ? site->last_address : 0;
  known->entry_block = address <= entry.address ? &entry : nullptr;
  return *known;
}

void CallRecorder::find_node(CallTable::Arc& arc, CallTable::Node* parent) {
  const CallTable::Number above = book_.nodes.number_of(parent);
  const CallTable::Number function = book_.functions.number_of(arc.callee_record);
  const uint64_t key = uint64_t{above} << 32U | function;
  arc.last_parent = parent;
  if (const auto known = nodes_.find(key); known != nodes_.end()) {
    arc.last_child = known->second;
  } else if (CallTable::Node* const node = next_record(book_.nodes, unused_nodes_)) {
    *node = {.thread = number_, .parent = above, .function = function};
    arc.last_child = nodes_[key] = node;
  } else {
    arc.last_child = parent != nullptr ? parent : &spare_node_;
  }
}

}  // namespace harness::trace
