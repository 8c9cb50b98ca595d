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
  unused_arcs_ = {};
  unused_nodes_ = {};
  functions_ = {};
  arcs_ = {};
  nodes_ = {};
  spare_arc_ = {.callee_record = &spare_function_};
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

void CallRecorder::add_counts(const CallTable::Arc& arc, bool negated) {
  harness::add_to(table_.inclusive_counts[table_.arcs.number_of(&arc)], thread_->clock.counts,
                  negated);
}

void CallRecorder::flush_counts() {
  ModelCounts& self = table_.self_counts[table_.functions.number_of(thread_->function)];
  harness::add_to(self, thread_->clock.counts);
  harness::add_to(self, std::exchange(thread_->flushed.counts, thread_->clock.counts), true);
}

CallTable::Arc& CallRecorder::arc_without_caller(const Block& entry, uint64_t address) {
  // A loader's entry point has no unwind entry, and would be taken for the function before it.
  const bool is_entry = std::exchange(is_at_entry_point_, false) || entry.place.is_entry;
  CallTable::Arc& found = arc(nullptr, nullptr, entry, is_entry ? entry.address : address);
  if (is_entry || (!has_switched() && !entry.place.has_sure_extent)) ++found.calls;
  return found;
}

CallTable::Function& CallRecorder::find_function(uint32_t module, uint64_t address) {
  using Function = CallTable::Function;
  Function* known = functions_.find(address, [&](const Function* one) {
    return one->address == address && one->module == module;
  });
  if (known != nullptr) return *known;
  known = table_.functions.add(unused_functions_, kBatch);
  if (known == nullptr) return spare_function_;
  *known = {.thread = number_, .module = module, .address = address};
  functions_.add(known, [](const Function* one) { return one->address; });
  return *known;
}

CallTable::Arc& CallRecorder::find_arc(const CallTable::Function* caller, const Block* site,
                                       const Block& entry, uint64_t address) {
  using Arc = CallTable::Arc;
  CallTable::Function& callee = find_function(entry.place.module, address - entry.place.bias);
  const uint64_t linked = site != nullptr ? site->last_address - site->place.bias : 0;
  Arc* known = arcs_.find(key_of(caller, linked, callee.address), [&](const Arc* one) {
    return one->caller_record == caller && one->site == linked && one->callee_record == &callee;
  });
  if (known == nullptr) {
    known = table_.arcs.add(unused_arcs_, kBatch);
    if (known == nullptr) return spare_arc_;
    *known = {.caller_record = caller,
              .callee_record = &callee,
              .site = linked,
              .thread = number_,
              .caller = table_.functions.number_of(caller),
              .callee = table_.functions.number_of(&callee)};
    arcs_.add(known, [](const Arc* one) {
      return key_of(one->caller_record, one->site, one->callee_record->address);
    });
  }
  // A block that runs into other functions is the entry of each, so it stands for its first alone.
  known->site_address = site != nullptr ? site->last_address : 0;
  known->entry_block = address <= entry.address ? &entry : nullptr;
  return *known;
}

void CallRecorder::find_node(CallTable::Arc& arc, CallTable::Node* parent) {
  using Node = CallTable::Node;
  const Node wanted = {
      .thread = number_, .parent = table_.nodes.number_of(parent), .function = arc.callee};
  const auto key_of_node = [](const Node* one) {
    return uint64_t{one->parent} << 32U | one->function;
  };
  const uint64_t key = key_of_node(&wanted);
  arc.last_parent = parent;
  arc.last_child = nodes_.find(key, [&](const Node* one) { return key_of_node(one) == key; });
  if (arc.last_child != nullptr) return;
  if (Node* const node = table_.nodes.add(unused_nodes_, kBatch)) {
    *node = wanted;
    nodes_.add(arc.last_child = node, key_of_node);
  } else {
    arc.last_child = parent != nullptr ? parent : &spare_node_;
  }
}

}  // namespace harness::trace
