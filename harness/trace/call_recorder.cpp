#include "harness/trace/call_recorder.hpp"

#include <utility>

namespace harness::trace {

void CallRecorder::start_thread(uint32_t process, uint32_t thread, bool is_task) {
  thread_ = table_.threads.add();
  if (thread_ == nullptr) thread_ = &spare_thread_;
  *thread_ = {.function = &spare_function_,
              .node = &spare_node_,
              .table = &table_,
              .process = process,
              .first = thread,
              .count = 1,
              .is_task = is_task};
  number_ = table_.threads.number_of(thread_);
  is_at_entry_point_ = thread == 1 && !is_task;
  unused_functions_ = {};
  unused_nodes_ = {};
  functions_.clear();
  arcs_.clear();
  nodes_.clear();
  spare_arc_ = {.callee_record = &spare_function_};
  recent_.clear(&spare_arc_);
  recent_nodes_.clear(&spare_node_);
}

void CallRecorder::start_child(uint32_t process, const CallRecorder& parent) {
  static_cast<CallFollower&>(*this) = parent;
  std::vector<uint64_t> addresses;  // read first, since start_thread clears the spare records
  for (const Frame& frame : frames_) {
    addresses.push_back(frame.function->address + frame.entry->place.bias);
  }
  start_thread(process, 1);
  is_at_entry_point_ = false;
  for (size_t index = 0; index < frames_.size(); ++index) {
    Frame& frame = frames_[index];
    const CallTable::Function* const caller =
        frame.link != Link::Root ? frames_[index - 1].function : nullptr;
    frame.arc = &find_arc(caller, frame.site, *frame.entry, addresses[index]);
    frame.function = frame.arc->callee_record;
  }
  on_reenter();
  if (frames_.size() > base()) on_resume();
}

void CallRecorder::reuse() {
  clear();
  ++thread_->count;
}

void CallRecorder::on_reenter() {
  for (size_t index = base(); index < frames_.size(); ++index) {
    open(frames_[index], index != base() ? frames_[index - 1].node : nullptr);
  }
}

// It matters which activation is meant only if another function lies between the two.
void CallRecorder::on_guess(size_t kept) {
  const Frame& resumed = frames_[kept - 1];
  if (!resumed.is_nested || frames_[kept].return_address == frames_.back().return_address) return;
  for (size_t index = kept - 1; index-- > 0;) {
    if (frames_[index].is_nested) continue;
    if (frames_[index].extent != resumed.extent) thread_->lost_track = true;
    break;
  }
}

void CallRecorder::run_into(const Block& block, const Entry& entry) {
  clock().instructions += entry.index;
  CallFollower::run_into(block, entry);
  clock().instructions -= entry.index;
}

void CallRecorder::add_all_counts(Work& sum, bool negated) {
  add_work(sum, thread_->clock, negated);
}

void CallRecorder::flush_all_counts() {
  add_work(thread_->function->self, thread_->clock);
  add_work(thread_->function->self, thread_->flushed, true);
  thread_->flushed = thread_->clock;
}

CallTable::Arc& CallRecorder::arc_without_caller(const Block& entry, uint64_t address) {
  // A loader's entry point has no unwind entry, and would be taken for the function before it.
  const bool is_entry = std::exchange(is_at_entry_point_, false) || entry.place.is_entry;
  CallTable::Arc& found = arc(nullptr, nullptr, entry, is_entry ? entry.address : address);
  if (is_entry || (!has_switched() && !entry.place.has_sure_extent)) ++found.calls;
  return found;
}

CallTable::Function& CallRecorder::find_function(uint32_t module, uint64_t address) {
  CallTable::Function*& known = functions_[{module, address}];
  if (known != nullptr) return *known;
  known = table_.functions.add(unused_functions_, kBatch);
  if (known == nullptr) return *(known = &spare_function_);
  return *known = {.thread = number_, .module = module, .address = address};
}

CallTable::Arc& CallRecorder::find_arc(const CallTable::Function* caller, const Block* site,
                                       const Block& entry, uint64_t address) {
  CallTable::Function& callee = find_function(entry.place.module, address - entry.place.bias);
  const uint64_t linked = site != nullptr ? site->last_address - site->place.bias : 0;
  const CallTable::Number from = table_.functions.number_of(caller);
  const CallTable::Number to = table_.functions.number_of(&callee);
  CallTable::Arc*& known = arcs_[{from, linked, to}];
  if (known == nullptr) {
    known = table_.arcs.add();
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
  const CallTable::Number above = table_.nodes.number_of(parent);
  const CallTable::Number function = table_.functions.number_of(arc.callee_record);
  const uint64_t key = uint64_t{above} << 32U | function;
  arc.last_parent = parent;
  CallTable::Node*& recent = recent_nodes_.slot_of(key * kSpread);
  if (recent->parent == above && recent->function == function && function != 0) {
    arc.last_child = recent;
  } else if (const auto known = nodes_.find(key); known != nodes_.end()) {
    arc.last_child = recent = known->second;
  } else if (CallTable::Node* const node = table_.nodes.add(unused_nodes_, kBatch)) {
    *node = {.thread = number_, .parent = above, .function = function};
    arc.last_child = nodes_[key] = node;
    recent_nodes_.fit(nodes_.size(), &spare_node_);
  } else {
    arc.last_child = parent != nullptr ? parent : &spare_node_;
  }
}

}  // namespace harness::trace
