#include "backends/exact/memory_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "backends/exact/observations.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/result/allocator.hpp"
#include "harness/result/facts.hpp"
#include "harness/result/known_counters.hpp"
#include "harness/result/memory_detail.hpp"

namespace harness::exact {
namespace {

using trace::StackPeak;

class MemoryReader {
 public:
  MemoryReader(SharedCounters& shared, Run& run)
      : modules_(shared.modules), table_(*memory_of(shared)), run_(run) {}

  MemoryDetail read(bool has_pools, bool is_firmware) && {
    if (table_.processes.overflowed() || table_.stacks.overflowed()) {
      mark_incomplete(run_, "there were too many processes or threads to follow them all");
    }
    if (table_.sites.overflowed()) {
      warn(
          run_,
          "too many distinct call chains allocated memory, so the list of functions is incomplete");
    }
    check_failures();
    // A run that was cut short may not have reached its peak.
    bound_ = run_.complete && run_.signal == 0 ? Bound::None : Bound::Lower;
    read_stacks();
    read_heap(false);
    if (has_pools) read_heap(true);
    if (!is_firmware) read_mappings();
    return std::move(detail_);
  }

 private:
  /// `cause` is the cause of a bound with its remedy, unless the run's end is the only one.
  void add(const KnownCounter& known, uint64_t value, Bound bound, std::string_view cause = "") {
    run_.memory.push_back(counted(known, value));
    run_.memory.back().bound = bound;
    if (bound == Bound::None || known.role == KnownCounter::Role::Detail) return;
    run_.memory.back().note =
        cause.empty() ? "the run did not finish normally; see its warnings" : cause;
  }

  [[nodiscard]] CallFrame frame_at(trace::Site site, uint64_t bytes = 0) const {
    return {.module = std::string(modules_.at(trace::module_of(site))),
            .address = trace::address_of(site),
            .bytes = bytes};
  }

  [[nodiscard]] std::vector<CallFrame> chain_of(const StackPeak& peak) const {
    std::vector<CallFrame> chain;
    uint64_t above = peak.top;
    const auto bytes_to = [&](uint64_t pointer) {
      const uint64_t below = std::max(std::min(pointer, above), peak.lowest);
      return std::exchange(above, below) - below;
    };
    for (uint64_t index = peak.first; index < peak.count; ++index) {
      const bool is_lost = index >= StackPeak::kOuter && peak.count - index > StackPeak::kInner;
      const uint64_t kept = is_lost ? peak.count - StackPeak::kInner : index;
      const StackPeak::Call& call = peak.calls[StackPeak::slot_of(static_cast<size_t>(kept))];
      // The first call after a gap only tells where the gap ends.
      if (is_lost) {
        chain.push_back(
            {.bytes = bytes_to(call.pointer), .calls = kept - index + 1, .is_gap = true});
      } else if (call.site != 0) {
        chain.push_back(frame_at(call.site, bytes_to(call.pointer)));
      }
      index = kept;
    }
    chain.push_back(frame_at(peak.site, bytes_to(peak.lowest)));
    return chain;
  }

  [[nodiscard]] StackUse use_of(const trace::StackRecord& record, const StackPeak& peak) const {
    StackUse use{.process = uint64_t{record.process} + 1,
                 .thread = record.thread,
                 .order = uint64_t{record.order} + 1,
                 .top = peak.top,
                 .peak = peak.top - peak.lowest};
    if (use.peak != 0) use.chain = chain_of(peak);
    // Once the heap is no longer followed, what was a stack's block may be part of a larger one.
    const bool knows_blocks = table_.processes.all().front().cut_after == 0;
    if (record.floor != 0 && knows_blocks) use.room = peak.top - record.floor;
    const bool is_whole = &peak == &record.whole;
    trace::Site hole = is_whole ? record.unresolved : record.unresolved_in_main;
    if (hole == 0 && (is_whole || record.is_growing_in_main)) hole = record.growing;
    if (hole != 0) use.unresolved = frame_at(hole);
    return use;
  }

  void read_stacks() {
    constexpr std::string_view kInMain =
        "harness could not see how large an alloca was; write to its lowest byte, or give it a "
        "fixed size";
    constexpr std::string_view kElsewhere =
        "harness could not see how large an alloca outside main was, such as the loader's; put the "
        "limit on stack_main";
    Bound bound = bound_;
    std::string_view cause;
    for (const trace::StackRecord& record : table_.stacks.all()) {
      const StackUse use = use_of(record, record.whole);
      if (use.unresolved) {
        bound = Bound::Lower;
        const bool is_outside =
            record.in_main.top != 0 && !use_of(record, record.in_main).unresolved;
        if (cause != kInMain) cause = is_outside ? kElsewhere : kInMain;
      }
      if (use.peak != 0 || use.unresolved) detail_.stacks.push_back(use);
      if (record.in_main.top == 0 || record.process != 0 || detail_.in_main) continue;
      detail_.in_main = use_of(record, record.in_main);
    }
    std::ranges::stable_sort(detail_.stacks, std::greater(), &StackUse::peak);
    if (detail_.stacks.empty()) {
      run_.memory.push_back(unavailable(known::kStackPeak, "no access showed where the stack is",
                                        "see the static worst case"));
      return;
    }
    add(known::kStackPeak, detail_.stacks.front().peak, bound, cause);
    if (!detail_.in_main) return;
    const bool has_hole = detail_.in_main->unresolved.has_value();
    add(known::kStackMain, detail_.in_main->peak, has_hole ? Bound::Lower : bound_,
        has_hole ? kInMain : "");
  }

  /// In any process, not only the one whose heap is shown.
  void check_failures() {
    for (const size_t index : {0U, 1U}) {
      uint64_t failures = 0;
      for (const trace::ProcessRecord& process : table_.processes.all()) {
        failures += process.heaps[index].failures;
      }
      if (failures == 0) continue;
      mark_incomplete(run_, fmt::format("the {} ran out: {} failed", index == 0 ? "heap" : "pool",
                                        plural(failures, "allocation")));
    }
  }

  void read_mappings() {
    uint64_t peak = 0;
    for (const trace::ProcessRecord& process : table_.processes.all()) {
      peak = std::max(peak, process.mapped_peak);
    }
    add(known::kMappedPeak, peak, bound_);
  }

  /// Whether memory was given out by other means than the allocators that are followed.
  bool check_bypasses() {
    uint64_t mapped = 0;
    size_t other = 0;
    for (const trace::ProcessRecord& process : table_.processes.all()) {
      if (process.sees_heap || process.program == table_.processes.all().front().program) {
        mapped = std::max(mapped, process.mapped_directly);
        other = std::max(other, process.bypassed_by);
      }
    }
    if (other != 0) {
      warn(run_, fmt::format("heap_peak leaves out what {} gave out without calling malloc; "
                             "harness memory follows it with --alloc and --free",
                             quote(plain_name(std::string(other_allocators()[other - 1])))));
    }
    if (mapped != 0) {
      warn(run_, fmt::format("heap_peak leaves out {} that the program took from mmap or brk "
                             "without malloc; mapped_peak covers them",
                             plural(mapped, "byte")));
    }
    return other != 0 || mapped != 0;
  }

  /// Whether every allocation was seen.
  bool check_processes() {
    bool is_whole = true;
    for (const trace::ProcessRecord& process : table_.processes.all()) {
      const bool is_other = process.program != table_.processes.all().front().program;
      if (process.missed_calls)
        warn(run_, "the results of some allocations could not be read, so those are missing");
      if (!process.sees_heap && is_other) {
        warn(run_,
             fmt::format(
                 "the heap of {} is not followed; run harness memory on that program directly",
                 quote(modules_.at(process.program))));
      }
      if (process.cut_after != 0) {
        warn(run_, fmt::format("the heap is followed for only {} of its allocators, as each is "
                               "slow; set {} to more, or run harness memory without it",
                               plural(process.cut_after, "call"), trace::kHeapCallsVariable));
      }
      if (process.missed_calls || process.cut_after != 0 || (!process.sees_heap && is_other)) {
        is_whole = false;
      }
    }
    return is_whole;
  }

  void add_sites(size_t process, uint64_t peaks, HeapUse& use) const {
    for (const trace::HeapSite& site : table_.sites.all()) {
      if (site.process != process || site.is_pool != use.is_pool) continue;
      Allocations row{.count = site.allocations,
                      .bytes = site.bytes,
                      .at_peak = site.peaks == peaks ? site.at_peak : site.live,
                      .unfreed = site.live,
                      .unfreed_blocks = site.live_blocks};
      for (const trace::Site call : site.chain) {
        if (call != 0) row.chain.push_back(frame_at(call));
      }
      use.functions.push_back(std::move(row));
    }
  }

  static std::string_view cause_of_bound(const trace::ProcessRecord& process,
                                         const trace::HeapRecord& heap, bool is_bypassed,
                                         bool is_whole) {
    if (is_bypassed) return "memory was taken without malloc; limit mapped_peak, or use --alloc";
    if (process.cut_after != 0) return "not all calls were followed; raise HARNESS_HEAP_CALLS";
    if (!is_whole) return "not every process or call was followed; see the warnings";
    if (heap.strays != 0) return "an unknown block was freed; name its allocator with --alloc";
    if (heap.reused != 0)
      return "a call that frees blocks was missed; name its function with --free";
    return heap.halved != 0 ? "sizes were read as 32 bits; check which argument is the size" : "";
  }

  void read_heap(bool is_pool) {
    const std::string name = is_pool ? "pool" : "heap";
    const std::span<const trace::ProcessRecord> processes = table_.processes.all();
    if (processes.empty()) return;
    const auto heap_of = [&](const trace::ProcessRecord& process) -> const trace::HeapRecord& {
      return process.heaps[is_pool ? 1 : 0];
    };
    const auto peak_of = [&](const trace::ProcessRecord& process) { return heap_of(process).peak; };
    const auto greatest = std::ranges::max_element(processes, {}, peak_of);
    const auto index = static_cast<size_t>(greatest - processes.begin());
    const trace::HeapRecord& heap = heap_of(*greatest);
    const bool is_bypassed = !is_pool && check_bypasses();
    const bool is_whole = check_processes();
    const Bound seen = is_whole && heap.strays == 0 && !is_bypassed ? bound_ : Bound::Lower;
    Bound bytes = combine(seen, heap.reused != 0 ? Bound::Upper : Bound::None);
    if (heap.halved != 0) bytes = Bound::Neither;
    // What is live where the following ends might yet have been freed.
    const bool saw_end =
        bound_ == Bound::None && greatest->cut_after == 0 && !greatest->missed_calls;
    add(known::allocator(is_pool).peak, heap.peak, bytes,
        cause_of_bound(*greatest, heap, is_bypassed, is_whole));
    add(known::allocator(is_pool).allocations, heap.allocations, seen);
    add(known::allocator(is_pool).unfreed, heap.live, saw_end ? bytes : Bound::Neither);
    if (std::ranges::none_of(processes, &trace::ProcessRecord::sees_heap)) return;

    HeapUse use{.is_pool = is_pool, .start = heap.start, .end = heap.end};
    add_sites(index, heap.peaks, use);
    detail_.heaps.push_back(std::move(use));
    if (processes.size() > 1 && heap.peak != 0) {
      warn(run_, fmt::format("of {} processes, the {} shown is that of number {} ({}), the largest",
                             with_commas(processes.size()), name, index + 1,
                             printable(file_name(modules_.at(greatest->program)))));
    }
    warn_of_mismatches(name, heap);
  }

  void warn_of_mismatches(const std::string& name, const trace::HeapRecord& heap) {
    if (heap.reused != 0) {
      warn(run_,
           fmt::format("the {} allocated {} again that harness had not seen freed: the function "
                       "that frees them is inlined, or not named by --free",
                       name, plural(heap.reused, "block")));
    }
    if (heap.halved != 0) {
      warn(run_, fmt::format("the {} seemed to allocate {} of 4 GiB or more, so its sizes are read "
                             "as 32 bits; check which argument is the size, and make it a size_t",
                             name, plural(heap.halved, "block")));
    }
    if (heap.strays != 0) {
      warn(run_, fmt::format("the {} freed {} that harness had not seen allocated: an allocator "
                             "is inlined or not named, or a block is freed twice",
                             name, plural(heap.strays, "block")));
    }
  }

  const SharedList& modules_;
  const trace::MemoryTable& table_;
  Run& run_;
  Bound bound_ = Bound::None;
  MemoryDetail detail_;
};

}  // namespace

void describe_memory(SharedCounters& shared, bool has_pools, Run& run) {
  // It may include wrappers, so it is no counter; but it shows how much work the run did.
  if (shared.machine.cores == 0) {
    run.engine.emplace_back(fact::kWork, static_cast<int64_t>(totals_in(shared).all.instructions));
  }
  run.memory_detail = std::make_shared<MemoryDetail>(
      MemoryReader(shared, run).read(has_pools, shared.machine.cores != 0));
}

}  // namespace harness::exact
