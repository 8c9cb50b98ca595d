#include "harness/trace/memory/call_stack.hpp"

namespace harness::trace {

CallStack::CallStack(StackRecord& record, uint64_t top)
    : record_(&record), whole_{&record.whole, top}, in_main_{&record.in_main} {
  record.whole.top = record.whole.lowest = top;
}

void CallStack::move_to(StackRecord& record, uint64_t pointer) {
  record.whole.top = top();
  record_ = &record;
  whole_ = {&record.whole};
  in_main_ = {&record.in_main};
  save(whole_, std::min(pointer, top()), 0);
}

void CallStack::drop_from(uint64_t pointer) {
  drop_below(pointer);
  while (calls_.size() > calls_to_main() && calls_.back().pointer == pointer) pop();
}

void CallStack::return_from_main(uint64_t address) {
  const size_t depth = calls_to_main();
  if (depth == 0 || calls_[depth - 1].return_address != address) return;
  while (calls_.size() >= depth) pop();
}

void CallStack::push(Call call) {
  drop_from(call.pointer);
  call.added += added();
  calls_.push_back(call);
}

void CallStack::pop() {
  calls_.pop_back();
  whole_.saved = std::min(whole_.saved, calls_.size());
  in_main_.saved = std::min(in_main_.saved, calls_.size());
  if (calls_.size() < in_main_.peak->first) in_main_.lowest = 0;
}

void CallStack::begin_main() {
  if (calls_.empty() || in_main_.peak->top != 0) return;
  in_main_.peak->first = calls_.size();
  in_main_.peak->top = in_main_.peak->lowest = in_main_.lowest = calls_.back().pointer;
}

// A recursion makes a new peak with each call, so only the calls that have changed are written.
void CallStack::save(Mark& mark, uint64_t address, Site site) {
  StackPeak& peak = *mark.peak;
  const size_t count = calls_.size();
  if (count < peak.count) mark.saved = 0;  // the inner slots may hold later calls
  for (size_t index = mark.saved; index < count; ++index) {
    if (index >= StackPeak::kOuter && count > StackPeak::kInner) {
      index = std::max(index, count - StackPeak::kInner);
    }
    const uint64_t added = index == 0 ? 0 : calls_[index - 1].added;
    const Call& call = calls_[index];
    peak.calls[StackPeak::slot_of(index)] = {call.site, call.pointer + added};
  }
  mark.saved = count;
  peak.count = count;
  peak.site = site;
  peak.lowest = mark.lowest = address;
}

}  // namespace harness::trace
