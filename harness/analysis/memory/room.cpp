#include "harness/analysis/memory/room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// A program that dies this close to the end of its stack has run out of it.
constexpr uint64_t kLastPage = 4096;

void add_reserved(const std::string& name, const Reservation& reserved, Run& run) {
  if (find_counter(run.memory, name) != nullptr) return;
  run.memory.push_back(counted(name, reserved.size, Source::Exact, "bytes"));
}

void warn_of_excess(const char* what, uint64_t used, const Reservation& reserved, Run& run) {
  if (used <= reserved.size) return;
  warn(run,
       fmt::format("{} outgrew what the linker script reserves: {} of {} bytes ({})", what,
                   with_commas(used), with_commas(reserved.size), printable(reserved.evidence)));
}

/// The stack that starts in the reserved space. Where that is only a size to check, as STM32's
/// scripts have it, the stack starts elsewhere, and is the one that `main` runs on.
StackUse* stack_in(const Reservation& reserved, MemoryDetail& detail) {
  StackUse* of_main = nullptr;
  for (StackUse& stack : detail.stacks) {
    if (stack.top - reserved.address <= reserved.size) {
      stack.room = stack.top - reserved.address;
      return &stack;
    }
    const bool is_first = stack.thread == 1 && stack.order == 1;
    if (detail.in_main ? stack.order == detail.in_main->order : is_first) of_main = &stack;
  }
  if (of_main != nullptr && reserved.use == Reservation::Use::Stack) of_main->room = reserved.size;
  return of_main;
}

/// With the allocator's own headers and gaps, if the blocks lie where the space is.
uint64_t heap_in(const Reservation& reserved, const MemoryDetail& detail, const Run& run) {
  const Counter* const peak = find_counter(run.memory, "heap_peak");
  uint64_t used = nearest_count(peak != nullptr ? peak->value.value_or(0) : 0);
  for (const HeapUse& heap : detail.heaps) {
    if (heap.is_pool || heap.start - reserved.address > reserved.size) continue;
    used = std::max(used, heap.end - reserved.address);
  }
  return used;
}

/// With no run to go by. Other starts than these two may have stacks of their own.
void warn_of_worst_case(const Reservation& reserved, const StaticStack& worst, Run& run) {
  uint64_t bytes = 0;
  for (const StackRoot& root : worst.roots) {
    if (root.kind == StackRoot::Kind::Entry || root.function == "main") {
      bytes = std::max(bytes, root.bytes);
    }
  }
  if (bytes <= reserved.size) return;
  warn(run,
       fmt::format("the static worst case does not fit what the linker script reserves: {} "
                   "of {} bytes ({})",
                   with_commas(bytes), with_commas(reserved.size), printable(reserved.evidence)));
}

}  // namespace

void check_room(const Reservations& reserved, MemoryDetail& detail, Run& run) {
  for (const StackUse& stack : detail.stacks) {
    if (run.signal != SIGSEGV || !stack.room || stack.peak + kLastPage < *stack.room) continue;
    warn(run, fmt::format("thread {} ran out of stack, of which it had {} bytes", stack.thread,
                          with_commas(*stack.room)));
  }
  if (reserved.stack && find_counter(run.memory, "stack_peak") == nullptr) {
    warn_of_worst_case(*reserved.stack, detail.worst_case, run);
  }
  const StackUse* const stack = reserved.stack ? stack_in(*reserved.stack, detail) : nullptr;
  const uint64_t heap = reserved.heap ? heap_in(*reserved.heap, detail, run) : 0;
  if (reserved.stack && reserved.stack->use == Reservation::Use::Both) {
    add_reserved("stack_and_heap_reserved", *reserved.stack, run);
    return warn_of_excess("stack and heap together", heap + (stack != nullptr ? stack->peak : 0),
                          *reserved.stack, run);
  }
  if (reserved.stack) {
    add_reserved("stack_reserved", *reserved.stack, run);
    Reservation own = *reserved.stack;
    if (stack != nullptr) own.size = stack->room.value_or(own.size);
    warn_of_excess("the stack", stack != nullptr ? stack->peak : 0, own, run);
  }
  if (reserved.heap) {
    add_reserved("heap_reserved", *reserved.heap, run);
    warn_of_excess("the heap", heap, *reserved.heap, run);
  }
}

}  // namespace harness
