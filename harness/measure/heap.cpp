#include "harness/measure/heap.hpp"

#include <algorithm>
#include <set>

#include "harness/analysis/memory/blame.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/trace/memory/allocator_symbols.hpp"

namespace harness::measure {
namespace {

void withhold_unfollowed(const HeapPlan& plan, bool has_pools, MemoryDetail& detail, Run& run) {
  const auto drop = [&](bool is_pool, const Error& why) {
    withhold(known::allocator(is_pool).peak, why, run);
    std::erase_if(detail.heaps, [&](const HeapUse& heap) { return heap.is_pool == is_pool; });
  };
  if (plan.obstacle) {
    drop(false, *plan.obstacle);
  } else if (plan.has_allocator && detail.heaps.empty()) {
    drop(false, {"no allocator that harness had found was loaded", "link the program statically"});
  }
  for (Counter& number : run.memory) {
    if (!is(number, known::kHeapPeak) || number.value != 0 || plan.has_allocator) continue;
    number.note = "the program has no malloc; --alloc names an allocator of its own";
  }
  const Counter* const used = find_counter(run.memory, known::kPoolAllocations);
  if (has_pools && (plan.pool_obstacle || used == nullptr || used->value == 0)) {
    drop(true, plan.pool_obstacle.value_or(
                   Error("no function named by --alloc allocated a block",
                         "if it is inlined, declare it __attribute__((noinline))")));
  }
  mark_inlined_allocators(plan.inlined, run);
}

/// What the libraries keep for themselves is no leak of the program's.
void set_aside_kept(uint64_t bytes, Run& run) {
  const auto unfreed = std::ranges::find(run.memory, known::kHeapUnfreed.name, &Counter::name);
  if (bytes == 0 || unfreed == run.memory.end()) return;
  unfreed->value = unfreed->value.value_or(0) - static_cast<double>(bytes);
  Counter kept = counted(known::kHeapKept, bytes);
  kept.bound = unfreed->bound;
  run.memory.insert(unfreed + 1, std::move(kept));
}

/// If FreeRTOS's pool is the only heap in use, a limit on the heap must not pass without it.
void doubt_heap_beside_rtos(const MemoryDetail& detail, Run& run) {
  if (detail.heaps.size() < 2) return;
  const HeapUse& heap = detail.heaps.front();
  const HeapUse& pool = detail.heaps.back();
  if (pool.functions.empty() || (pool.start >= heap.start && pool.end <= heap.end)) return;
  for (Counter& number : run.memory) {
    if (memory_row(number).subject != KnownCounter::Subject::Heap) continue;
    if (is(number, known::kHeapPeak) && number.bound == Bound::None) {
      number.note = "without FreeRTOS's heap; put a limit for that on pool_peak";
    }
    if (heap.functions.empty()) number.bound = combine(number.bound, Bound::Lower);
  }
}

}  // namespace

void withhold(const KnownCounter& peak, const Error& why, Run& run) {
  std::erase_if(run.memory,
                [&](const Counter& number) { return memory_row(number).subject == peak.subject; });
  run.memory.push_back(unavailable(peak, why.cause(), why.remedy()));
}

void check_pools(const std::vector<Allocator>& pools) {
  std::set<std::string> standard;
  std::set<std::string> named;
  for (const Allocator& allocator : all_allocators(pools)) {
    if (!allocator.is_pool) {
      standard.insert(allocator.name);
    } else if (standard.contains(allocator.name)) {
      throw Error(quote(allocator.name) + " is followed already, as the heap",
                  "name only the pool's own functions, and write a member function as Pool::free");
    } else if (!named.insert(allocator.name).second) {
      throw Error(quote(allocator.name) + " is named twice", "give it one --alloc or --free");
    }
  }
}

std::vector<Allocator> rtos_pool(const Job& job) {
  const std::optional<ElfFile> elf = ElfFile::open(job.file);
  if (!elf || !is_firmware(job)) return {};
  const std::vector<Allocator> pool = {parse_allocator("pvPortMalloc", false),
                                       parse_allocator("vPortFree", true)};
  std::vector<Allocator> present;
  for (const auto& [address, number] : trace::find_allocators(*elf, pool))
    present.push_back(pool[number]);
  return std::ranges::all_of(present, &Allocator::frees) ? std::vector<Allocator>{} : present;
}

void interpret_heaps(const HeapPlan& plan, bool names_pools, MemoryDetail& detail, Run& run) {
  withhold_unfollowed(plan, names_pools, detail, run);
  if (!names_pools) doubt_heap_beside_rtos(detail, run);
  set_aside_kept(assign_blame(detail, plan.originals), run);
}

}  // namespace harness::measure
