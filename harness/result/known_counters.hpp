#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/base/lists.hpp"
#include "harness/result/result.hpp"

namespace harness {

/// A number of Run::memory, Run::size or Run::times whose meaning harness knows. A stored file may
/// have others too, which are carried along under their names.
struct KnownCounter {
  enum class Subject : uint8_t { Other, Stack, Heap, Pool, Mappings, Resident };
  enum class Role : uint8_t {
    Amount,
    Peak,      ///< the greatest use at any one time
    Detail,    ///< it is shown under the peak of its subject
    Reserved,  ///< it comes from the linker script, and not from a run
  };

  std::string_view name;  ///< as it is stored, and as limits name it
  std::string_view unit = "bytes";
  Subject subject = Subject::Other;
  Role role = Role::Amount;
  std::string_view title;
  std::string_view meaning;
};

namespace known {

using enum KnownCounter::Subject;
using enum KnownCounter::Role;

inline constexpr KnownCounter kStackPeak{
    "stack_peak", "bytes", Stack, Peak, "stack peak", "the deepest that any one stack went"};
inline constexpr KnownCounter kStackStatic{
    "stack_static", "bytes", Stack, Amount, "static worst case", "from the code, not from a run"};
inline constexpr KnownCounter kStackMain{
    "stack_main", "bytes", Stack, Amount, "stack from main", "the same without start-up and exit"};
inline constexpr KnownCounter kStackStaticMain{"stack_static_main", "bytes", Stack, Amount,
                                               "worst case from main"};
inline constexpr KnownCounter kStackReserved{
    "stack_reserved", "bytes", Stack, Reserved, "stack reserved", "by the linker script"};
inline constexpr KnownCounter kHeapPeak{
    "heap_peak", "bytes",     Heap,
    Peak,        "heap peak", "live at once, as asked for: no headers or rounding"};
inline constexpr KnownCounter kHeapAllocations{"heap_allocations", "", Heap, Detail, "allocations"};
inline constexpr KnownCounter kHeapUnfreed{"heap_unfreed", "bytes", Heap, Detail, "never freed"};
inline constexpr KnownCounter kHeapKept{"heap_kept",
                                        "bytes",
                                        Heap,
                                        Detail,
                                        "kept by libraries",
                                        "to the end, such as buffers of streams"};
inline constexpr KnownCounter kHeapReserved{
    "heap_reserved", "bytes", Heap, Reserved, "heap reserved", "by the linker script"};
inline constexpr KnownCounter kStackAndHeapReserved{
    "stack_and_heap_reserved", "bytes", Stack, Reserved, "reserved for both",
    "by the linker script"};
inline constexpr KnownCounter kPoolPeak{
    "pool_peak", "bytes",     Pool,
    Peak,        "pool peak", "of the functions named by --alloc and --free, or FreeRTOS's"};
inline constexpr KnownCounter kPoolAllocations{"pool_allocations", "", Pool, Detail, "allocations"};
inline constexpr KnownCounter kPoolUnfreed{"pool_unfreed", "bytes", Pool, Detail, "never freed"};
inline constexpr KnownCounter kMappedPeak{
    "mapped_peak", "bytes",       Mappings,
    Peak,          "mapped peak", "from mmap and brk, for malloc or not; no threads' stacks"};
inline constexpr KnownCounter kRssPeak{
    "rss_peak", "bytes", Resident, Peak, "resident peak", "pages in RAM, with code and libraries"};

/// In the order in which they are shown.
inline constexpr std::array kMemory = {
    kStackPeak,       kStackStatic, kStackMain,  kStackStaticMain, kStackReserved,        kHeapPeak,
    kHeapAllocations, kHeapUnfreed, kHeapKept,   kHeapReserved,    kStackAndHeapReserved, kPoolPeak,
    kPoolAllocations, kPoolUnfreed, kMappedPeak, kRssPeak};

/// What is counted alike for the C library's heap and for a pool.
struct Allocator {
  KnownCounter peak;
  KnownCounter allocations;
  KnownCounter unfreed;
};
constexpr Allocator allocator(bool is_pool) {
  return is_pool ? Allocator{kPoolPeak, kPoolAllocations, kPoolUnfreed}
                 : Allocator{kHeapPeak, kHeapAllocations, kHeapUnfreed};
}

/// The stack of an RTOS task has counters such as "task.idle.stack_peak".
inline constexpr std::string_view kTaskPrefix = "task.";

inline constexpr KnownCounter kText{"text"};
inline constexpr KnownCounter kData{"data"};
inline constexpr KnownCounter kBss{"bss"};
inline constexpr KnownCounter kFlash{"flash"};
inline constexpr KnownCounter kRam{"ram"};
inline constexpr KnownCounter kStaticInstructions{"static_instructions", ""};

inline constexpr KnownCounter kElapsed{"elapsed", kNanoseconds};
inline constexpr KnownCounter kUserTime{"user", kNanoseconds};
inline constexpr KnownCounter kSystemTime{"system", kNanoseconds};

}  // namespace known

inline bool is(const Counter& counter, const KnownCounter& known) {
  return counter.name == known.name;
}

/// The row of a memory counter, a task's included; a blank one if its name is not known.
inline KnownCounter memory_row(const Counter& counter) {
  std::string_view name = counter.name;
  if (name.starts_with(known::kTaskPrefix)) name.remove_prefix(name.rfind('.') + 1);
  const KnownCounter* const row = find_by(known::kMemory, &KnownCounter::name, name);
  return row != nullptr ? *row : KnownCounter{};
}

inline const Counter* find_counter(const std::vector<Counter>& counters,
                                   const KnownCounter& known) {
  return find_counter(counters, known.name);
}

inline Counter counted(const KnownCounter& known, uint64_t value, Source source = Source::Exact) {
  return counted(std::string(known.name), value, source, std::string(known.unit));
}

/// It could have been measured, but was not in this run.
inline Counter unavailable(const KnownCounter& known, std::string reason, std::string remedy) {
  return {.name = std::string(known.name),
          .unit = std::string(known.unit),
          .reason = std::move(reason),
          .remedy = std::move(remedy)};
}

}  // namespace harness
