#include "harness/analysis/memory/room.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <utility>

#include "harness/base/rounding.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/reservations.hpp"
#include "harness/binary/unwind_index.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

/// A program that dies this close to the end of its stack has run out of it.
constexpr uint64_t kLastPage = 4096;
/// So has one that comes this close and lives on.
constexpr uint64_t kLastFrame = 256;

void add_reserved(const KnownCounter& known, const Reservation& reserved, Run& run) {
  if (find_counter(run.memory, known) != nullptr) return;
  run.memory.push_back(counted(known, reserved.size));
}

void check_excess(const char* what, uint64_t used, const Reservation& reserved, Run& run) {
  if (used <= reserved.size) return;
  if (reserved.is_minimum()) {
    return warn(run, fmt::format("{} took more than the {} bytes that the linker keeps free ({}); "
                                 "raise that to {}, so that a link fails when RAM is too small",
                                 what, with_commas(reserved.size), printable(reserved.evidence),
                                 with_commas(used)));
  }
  mark_incomplete(
      run,
      fmt::format("{} outgrew what the linker script reserves: {} of {} bytes ({})", what,
                  with_commas(used), with_commas(reserved.size), printable(reserved.evidence)));
}

/// The stack that starts in the reserved space. Where that is only a size to check, as STM32's
/// scripts have it, the stack starts elsewhere, and is the one that `main` runs on.
StackUse* stack_in(const Reservation& reserved, MemoryDetail& detail) {
  StackUse* of_main = nullptr;
  for (StackUse& stack : detail.stacks) {
    if (stack.top - reserved.address <= reserved.size) {
      if (!reserved.is_minimum()) stack.room = stack.top - reserved.address;
      return &stack;
    }
    const bool is_first = stack.thread == 1 && stack.order == 1;
    if (detail.in_main ? stack.order == detail.in_main->order : is_first) of_main = &stack;
  }
  if (of_main != nullptr && reserved.use == Reservation::Use::Stack && !reserved.is_minimum())
    of_main->room = reserved.size;
  return of_main;
}

/// With the allocator's own headers and gaps, if the blocks lie where the space is.
uint64_t heap_in(const Reservation& reserved, const MemoryDetail& detail, const Run& run) {
  const Counter* const peak = find_counter(run.memory, known::kHeapPeak);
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

void check_reservations(const Reservations& reserved, MemoryDetail& detail, Run& run) {
  if (reserved.stack && find_counter(run.memory, known::kStackPeak) == nullptr) {
    warn_of_worst_case(*reserved.stack, detail.worst_case, run);
  }
  const StackUse* const stack = reserved.stack ? stack_in(*reserved.stack, detail) : nullptr;
  const uint64_t heap = reserved.heap ? heap_in(*reserved.heap, detail, run) : 0;
  if (reserved.stack && reserved.stack->use == Reservation::Use::Both) {
    add_reserved(known::kStackAndHeapReserved, *reserved.stack, run);
    return check_excess("stack and heap together", heap + (stack != nullptr ? stack->peak : 0),
                        *reserved.stack, run);
  }
  if (reserved.stack) {
    add_reserved(known::kStackReserved, *reserved.stack, run);
    Reservation own = *reserved.stack;
    if (stack != nullptr) own.size = stack->room.value_or(own.size);
    check_excess("the stack", stack != nullptr ? stack->peak : 0, own, run);
  }
  if (reserved.heap) {
    add_reserved(known::kHeapReserved, *reserved.heap, run);
    check_excess("the heap", heap, *reserved.heap, run);
  }
}

/// The variables and writable sections of a file, and the stacks that it reserves.
std::vector<AddressRange> areas_of(const ElfFile& elf) {
  const std::vector<Section> sections = sections_of(elf);
  const std::vector<Symbol> symbols = symbols_of(elf);
  std::vector<AddressRange> areas;
  const auto add = [&](const auto& area) {
    if (area.size != 0) areas.push_back({area.address, area.address + area.size});
  };
  std::set<uint32_t> free;  // sections that only stand for a minimum
  for (const Reservation& area : find_reservations(sections, symbols)) {
    if (area.is_minimum()) {
      free.insert(area.section);
    } else {
      add(area);
    }
  }
  for (const Section& section : sections) {
    if (free.contains(section.index)) continue;
    if (section.allocated() && section.writable() && !section.per_thread()) add(section);
  }
  for (const Symbol& symbol : symbols) {
    if (symbol.type == STT_OBJECT) add(symbol);
  }
  return areas;
}

/// A stack may use the area that it starts in. In firmware one that has none reserved may grow down
/// to the next.
void find_rooms(const ElfFile& elf, bool is_firmware, MemoryDetail& detail) {
  if (detail.stacks.empty() || elf.type() != ET_EXEC) return;
  const std::vector<AddressRange> areas = areas_of(elf);
  for (StackUse& stack : detail.stacks) {
    if (!is_firmware && stack.process != 1) continue;  // it may be another program's
    const bool is_open = is_firmware && !stack.room;
    for (const auto& [start, end] : areas) {
      if (start >= stack.top || (end < stack.top && !is_open)) continue;
      const uint64_t room = stack.top - (end < stack.top ? end : start);
      stack.room = std::min(stack.room.value_or(room), room);
    }
  }
}

void check_overflows(const MemoryDetail& detail, bool is_guarded, Run& run) {
  // A program may catch the fault, and end as if all were well.
  const uint64_t margin = !is_guarded ? 0 : run.signal == SIGSEGV ? kLastPage : kLastFrame;
  for (const StackUse& stack : detail.stacks) {
    const bool has_guard = stack.order == 1;
    if (!stack.room || stack.peak + (has_guard ? margin : 0) <= *stack.room) continue;
    mark_incomplete(
        run, fmt::format("thread {} ran out of stack{}, of which it had {} bytes", stack.thread,
                         has_guard ? "" : fmt::format(" at {:#x}", stack.top),
                         with_commas(*stack.room)));
  }
}

/// Where the first stack and the heap grow towards each other, with nothing between them.
void check_collision(const MemoryDetail& detail, Run& run) {
  for (const StackUse& stack : detail.stacks) {
    for (const HeapUse& heap : detail.heaps) {
      if (heap.is_pool || stack.order != 1 || heap.start >= stack.top ||
          heap.end <= stack.top - stack.peak) {
        continue;
      }
      mark_incomplete(run, fmt::format("the stack and the heap ran into each other: the stack went "
                                       "down to {:#x}, and the heap up to {:#x}",
                                       stack.top - stack.peak, heap.end));
    }
  }
}

}  // namespace

void check_room(const ElfFile& program, bool is_firmware, MemoryDetail& detail, Run& run) {
  const bool was_complete = std::exchange(run.complete, true);
  if (is_firmware) check_reservations(reservations_of(program), detail, run);
  find_rooms(program, is_firmware, detail);
  const bool has_outgrown = !run.complete;
  run.complete = was_complete && !has_outgrown;
  if (has_outgrown) return;  // the others would say the same again
  check_overflows(detail, !is_firmware, run);
  if (is_firmware) check_collision(detail, run);
}

}  // namespace harness
