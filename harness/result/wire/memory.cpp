#include "harness/result/wire/memory.hpp"

#include <algorithm>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/regions.hpp"
#include "harness/result/wire/record.hpp"

namespace harness {
namespace {

Counter missing(const KnownCounter& known, const std::string& word) {
  ProbeCause cause = probe_cause(word);
  if (cause.reason.empty()) cause.reason = "the log has no figure for it";
  Counter counter = unavailable(known, cause.reason, cause.remedy);
  counter.supported = false;
  return counter;
}

Counter number_of(const KnownCounter& known, const WireRecord& record, std::string_view key) {
  const auto value = record.number(key);
  return value ? counted(known, *value) : missing(known, record.text("cause"));
}

void warn_of_depth(const std::string& stack, uint64_t peak, uint64_t size, Run& run) {
  constexpr uint64_t kMinFreeShare = 16;
  if (peak >= size) {
    mark_incomplete(run,
                    stack + " is full: all " + plural(size, "byte") +
                        " were used, and it has probably overflowed; enlarge it and measure again");
  } else if (size - peak <= size / kMinFreeShare) {
    warn(run, stack + " is nearly full: " + with_commas(size - peak) + " of " +
                  plural(size, "byte") +
                  " still hold the fill pattern, and an overflow can skip over those");
  }
}

void describe_heap(const WireRecord& heap, Run& run) {
  const uint64_t untracked = heap.number("untracked").value_or(0);
  const auto add_bytes = [&](const KnownCounter& known, std::string_view key) {
    run.memory.push_back(number_of(known, heap, key));
    if (untracked == 0) return;
    run.memory.back().bound = Bound::Lower;
    run.memory.back().note = "some blocks were not tracked; raise HARNESS_MAX_BLOCKS";
  };
  add_bytes(known::kHeapPeak, "peak");
  run.memory.push_back(number_of(known::kHeapAllocations, heap, "allocations"));
  add_bytes(known::kHeapUnfreed, "unfreed");
  if (const auto size = heap.number("size")) {
    run.memory.push_back(counted(known::kHeapReserved, *size));
    const uint64_t span = heap.number("span").value_or(0);
    if (span > *size && heap.number("minimum")) {
      warn(run, "the heap took more than the " + plural(*size, "byte") +
                    " that the linker keeps free; raise _Min_Heap_Size to " + with_commas(span));
    } else if (span > *size) {
      mark_incomplete(run, "the heap outgrew the " + plural(*size, "byte") +
                               " that the linker script reserves: its blocks spread over " +
                               with_commas(span));
    }
  }
  if (const uint64_t failed = heap.number("failed").value_or(0); failed != 0) {
    mark_incomplete(run, "the heap had no room for " + plural(failed, "allocation"));
  }
  if (untracked != 0) {
    warn(run, "heap_peak and heap_unfreed leave out " + plural(untracked, "block") +
                  "; build harness.c with a greater HARNESS_MAX_BLOCKS");
  }
}

}  // namespace

void WireMemory::add(WireRecord record) {
  if (record.type == "heap") {
    heap_ = std::move(record);
  } else if (record.type == "stack") {
    const std::string task = record.text("name");
    stacks_[task] = std::move(record);
  }
}

Counter WireMemory::mark_of(uint64_t bytes) const {
  const auto main = stacks_.find("");
  const auto own = main != stacks_.end() ? main->second.number("own") : std::nullopt;
  Counter mark = counted(known::kStackPeak, bytes, Source::Measured);
  mark.bound = Bound::Lower;
  mark.note =
      "the deepest write, from the top of the painted stack; it misses space that is reserved but "
      "not written, and includes harness's own frames at a region's ends" +
      (own ? " (about " + plural(*own, "byte") + ")" : "");
  return mark;
}

void WireMemory::describe(Run& run) const {
  for (const auto& [task, record] : stacks_) {
    const auto peak = record.number("peak");
    const auto size = record.number("size");
    for (Counter counter :
         {peak ? mark_of(*peak) : missing(known::kStackPeak, record.text("cause")),
          number_of(known::kStackReserved, record, "size")}) {
      if (!task.empty()) counter.name.insert(0, std::string(known::kTaskPrefix) + task + ".");
      run.memory.push_back(std::move(counter));
    }
    if (peak && size) {
      warn_of_depth(task.empty() ? "the stack" : "the stack of " + quote(task), *peak, *size, run);
    }
  }
  if (heap_) describe_heap(*heap_, run);
}

void WireMemory::describe_region(const WireRecord& record, Region& region, Run& run) const {
  const std::string cause = record.text("stack_cause");
  const auto peak = record.number(known::kStackPeak.name);
  if (!peak) {
    if (!cause.empty()) region.counters.push_back(missing(known::kStackPeak, cause));
    return;
  }
  region.counters.push_back(mark_of(*peak));
  region.counters.back().max = peak;
  if (record.number("stack_full").value_or(0) != 0) {
    mark_incomplete(run, "the stack was full in region " + quote(region.name));
  }
  if (!cause.empty()) {
    warn(run, "stack_peak leaves out some calls of region " + quote(region.name) + ": " +
                  probe_cause(cause).reason);
  }
}

void add_memory(std::vector<Counter>& memory, const std::vector<Counter>& more) {
  for (const Counter& number : more) {
    Counter* const same = find_by(memory, &Counter::name, number.name);
    if (same == nullptr) {
      memory.push_back(number);
      continue;
    }
    const bool is_partial = same->value.has_value() != number.value.has_value();
    const Bound bound = is_partial ? Bound::Lower : combine(same->bound, number.bound);
    if (number.value > same->value) *same = number;
    same->bound = bound;
  }
}

void fill_in_memory(std::vector<Counter>& later, const std::vector<Counter>& earlier) {
  for (const Counter& number : earlier) {
    if (find_counter(later, number.name) != nullptr) continue;
    later.push_back(number);
    if (memory_row(number).role == KnownCounter::Role::Reserved) continue;
    later.back().bound = is(number, known::kHeapUnfreed) ? Bound::Neither : Bound::Lower;
    later.back().note =
        "it is from an earlier report of the run; let the program report at its end";
  }
}

}  // namespace harness
