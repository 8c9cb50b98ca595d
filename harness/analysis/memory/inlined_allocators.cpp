#include "harness/analysis/memory/inlined_allocators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/text.hpp"
#include "harness/binary/debug/debug_info.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {

std::vector<InlinedAllocator> find_inlined(const std::string& path,
                                           const std::vector<Allocator>& allocators) {
  const std::optional<DebugInfo> debug = DebugInfo::open(path);
  if (!debug) return {};
  // DWARF also describes the functions that the linker discarded.
  std::set<uint64_t> linked;
  for (const CodeSymbol& symbol : debug->file().code_symbols()) linked.insert(symbol.address);
  const auto allocator_of = [&](std::string_view symbol) {
    return std::ranges::find_if(allocators, [&](const Allocator& allocator) {
      return symbol == allocator.name ||
             (allocator.is_pool && names_symbol(allocator.name, std::string(symbol)));
    });
  };
  std::map<std::string, InlinedAllocator> found;
  debug->for_each_definition(true, [&](const DebugInfo::Definition& caller) {
    if (caller.address == 0 || !linked.contains(caller.address)) return;
    for (const DebugInfo::Definition::Inlined& copy : caller.inlined) {
      const auto inner = allocator_of(copy.symbol);
      if (inner == allocators.end()) continue;
      // The inner working of an allocator is not followed in any case.
      const auto outer = allocator_of(caller.symbol);
      if (outer != allocators.end() && outer->is_pool == inner->is_pool) continue;
      found.try_emplace(inner->name,
                        InlinedAllocator{*inner, demangle(std::string(caller.symbol))});
    }
  });
  return transformed(found, [](const auto& each) { return each.second; });
}

void mark_inlined_allocators(const std::vector<InlinedAllocator>& copies, Run& run) {
  for (const auto& [allocator, caller] : copies) {
    warn(run, fmt::format("{} is inlined into {}, where it is not seen; declare it "
                          "__attribute__((noinline))",
                          quote(allocator.name), quote(caller)));
    const known::Allocator heap = known::allocator(allocator.is_pool);
    for (Counter& number : run.memory) {
      const bool is_bytes = is(number, heap.peak) || is(number, heap.unfreed);
      const bool is_count = is(number, heap.allocations) && !allocator.frees;
      if (!number.value || !(is_bytes || is_count)) continue;
      number.bound = combine(number.bound, allocator.frees ? Bound::Upper : Bound::Lower);
      number.note = quote(allocator.name) + " is inlined; declare it noinline";
    }
  }
}

}  // namespace harness
