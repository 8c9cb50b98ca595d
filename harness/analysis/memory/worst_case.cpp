#include "harness/analysis/memory/worst_case.hpp"

#include "harness/base/text.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

void add(const KnownCounter& known, uint64_t bytes, bool has_holes, const Counter* peak, Run& run) {
  Counter worst = counted(known, bytes);
  const bool is_exceeded = peak != nullptr && peak->value > worst.value;
  if (is_exceeded && !has_holes) {
    warn(run, "the run went deeper than the static worst case of " + with_commas(bytes) +
                  " bytes, which leaves out handlers, other threads and any indirect call that "
                  "--calls omits");
  }
  if (is_exceeded || has_holes) worst.bound = Bound::Lower;
  run.memory.push_back(std::move(worst));
}

}  // namespace

void add_worst_case(const StaticStack& worst, bool are_named, Run& run) {
  if (worst.lacks_handlers) {
    warn(run,
         "no vector table of a Cortex-M was found, so the static worst case lists no interrupt "
         "handlers; name each with --function to see its own");
  }
  uint64_t bytes = 0;
  bool has_holes = false;
  // The C library calls main through a pointer, so the entry's chain need not include it.
  for (const StackRoot& root : worst.roots) {
    if (root.kind == StackRoot::Kind::Handler) continue;
    if (root.kind == StackRoot::Kind::Entry && are_named) continue;
    bytes = std::max(bytes, root.bytes);
    has_holes = has_holes || !root.holes.empty();
  }
  add(known::kStackStatic, bytes, has_holes,
      are_named ? nullptr : find_counter(run.memory, known::kStackPeak), run);
  for (const StackRoot& root : worst.roots) {
    if (root.function != "main") continue;
    return add(known::kStackStaticMain, root.bytes, !root.holes.empty(),
               find_counter(run.memory, known::kStackMain), run);
  }
}

}  // namespace harness
