/* On AArch64, a begin and end of two events with no other visit between them.
 *
 * The probe has the events on counters 0 and 1, and raises an overflow flag long before either can
 * wrap. The begin only notes the region and the counts in HarnessLeaf; the end adds the difference
 * to HarnessFastCalls. Each costs the same whatever sends it to the
 * slow path. The next visit by the slow path records what happened meanwhile. */
#ifndef HARNESS_RUNTIME_BARE_FAST_PATH_H
#define HARNESS_RUNTIME_BARE_FAST_PATH_H

#include "frames.h"

#if HARNESS_HAS_FAST_PATH

/* The leaf is tested first, as the PMU may be absent or not harness's. A failure there skips
 * `skipped` instructions, and makes up for them. */
/* clang-format off */
#define HARNESS_FAST_ENTRY(name, skipped, body)                       \
  __asm__(".pushsection .text.harness_visit_" name ", \"ax\"\n"        \
          ".balign 16\n"                                               \
          ".weak harness_visit_" name "\n"                             \
          ".type harness_visit_" name ", %function\n"                  \
          "harness_visit_" name ":\n"                                  \
          "ldp x1, x2, [x0]\n" /* the region and the leaf */           \
          "mrs x3, daif\n"                                             \
          "msr daifset, #3\n"                                          \
          body                                                         \
          "msr daif, x3\n"                                             \
          "ret\n"                                                      \
          "2: .rept " #skipped "\nnop\n.endr\n"                        \
          "1: msr daif, x3\n"                                          \
          "b harness_long_" name "\n"                                  \
          ".size harness_visit_" name ", . - harness_visit_" name "\n" \
          ".popsection")
/* clang-format on */

HARNESS_FAST_ENTRY("begin", 2,
                   "ldr x4, [x2]\n"
                   "cbnz x4, 2f\n"
                   "mrs x5, pmovsclr_el0\n"
                   "cbnz x5, 1f\n"
                   "isb\n"
                   "mrs x4, pmevcntr0_el0\n"
                   "mrs x5, pmevcntr1_el0\n"
                   "orr x4, x4, x5, lsl #32\n"
                   "stp x1, x4, [x2]\n");

HARNESS_FAST_ENTRY("end", 7,
                   "ldp x7, x8, [x2]\n" /* what was begun, and its start */
                   "cmp x7, x1\n"
                   "b.ne 2f\n"
                   "isb\n"
                   "mrs x4, pmevcntr0_el0\n"
                   "mrs x5, pmevcntr1_el0\n"
                   "mrs x6, pmovsclr_el0\n"
                   "ldp x9, x10, [x1]\n" /* calls, open */
                   "orr x6, x6, x10\n"
                   "cbnz x6, 1f\n"
                   "str xzr, [x2]\n"
                   "add x9, x9, #1\n"
                   "str x9, [x1]\n"
                   "orr x4, x4, x5, lsl #32\n"
                   "sub x4, x4, x8\n"
                   "ldp x5, x6, [x1, #16]\n" /* total */
                   "add x5, x5, w4, uxtw\n"
                   "add x6, x6, x4, lsr #32\n"
                   "stp x5, x6, [x1, #16]\n"
                   "ldp x5, x6, [x1, #32]\n" /* min */
                   "cmp w4, w5\n"
                   "csel x5, x4, x5, lo\n"
                   "cmp x4, x6\n"
                   "csel x6, x4, x6, lo\n"
                   "stp x5, x6, [x1, #32]\n"
                   "ldp x5, x6, [x1, #48]\n" /* max */
                   "cmp w4, w5\n"
                   "csel x5, x4, x5, hi\n"
                   "cmp x4, x6\n"
                   "csel x6, x4, x6, hi\n"
                   "stp x5, x6, [x1, #48]\n");

HARNESS_INLINE uint64_t harness_half(uint64_t both, unsigned half) {
  return both >> 32 * half & UINT32_MAX;
}

HARNESS_INLINE uint64_t harness_fast_cost(HarnessVisit kind, unsigned half) {
  return (uint64_t)harness_state.costs[kind][harness_state.pair[half]];
}

/* Charges the fast pairs since the last visit to the region around them, and gives a frame to a
 * fast begin that is still open. The stretch is then that frame's, from its start on. */
HARNESS_LOCAL void harness_record_fast_calls(void) {
  if (!harness_state.is_pair) return;
  uint64_t calls = 0;
  for (unsigned place = 0; place < HARNESS_MAX_REGIONS; ++place) {
    const HarnessBareRegion* const region = &harness_state.regions[place];
    if (place >= 2 && region->name == NULL) break; /* calibration uses two before they have names */
    calls += region->fast.calls;
  }
  const uint64_t pairs = calls - harness_state.fast_calls;
  harness_state.fast_calls = calls;

  HarnessFrame* const outer = harness_top();
  const uintptr_t leaf = harness_state.leaf.region;
  HarnessFrame* const inner = leaf != 0 ? harness_push((HarnessBareRegion*)leaf) : NULL;
  harness_state.leaf.region = 0;
  for (unsigned half = 0; half < 2; ++half) {
    const unsigned event = harness_state.pair[half];
    uint64_t change = 0 - pairs * harness_fast_cost(HarnessFastOuter, half);
    if (leaf != 0) {
      const uint64_t start = harness_half(harness_state.leaf.start, half);
      const uint64_t own = start + harness_fast_cost(HarnessLateOwn, half);
      change += start - harness_fast_cost(HarnessLateOuter, half);
      *(inner != NULL ? &inner->sums[event] : &change) -= own;
    }
    if (outer != NULL) outer->sums[event] += change;
    HARNESS_PLAIN_LOOP();
  }
}

/* Moves a region's fast calls into its totals. */
HARNESS_LOCAL void harness_merge_fast_calls(HarnessBareRegion* region) {
  HarnessFastCalls* const fast = &region->fast;
  if (fast->calls == 0) return;
  for (unsigned half = 0; half < 2; ++half) {
    HarnessTotals* const totals = &region->totals[harness_state.pair[half]];
    const uint64_t cost = harness_fast_cost(HarnessFastOwn, half);
    const uint64_t min = harness_net(harness_half(fast->min[half], half), cost);
    const uint64_t max = harness_net(harness_half(fast->max[half], half), cost);
    /* Noise can take the sum of short calls below the longest of them. */
    const uint64_t total = harness_net(fast->total[half], fast->calls * cost);
    totals->total += total > max ? total : max;
    if (~min > totals->inverted_min) totals->inverted_min = ~min;
    if (max > totals->max) totals->max = max;
    HARNESS_PLAIN_LOOP();
    totals->calls += fast->calls;
  }
  region->calls += fast->calls;
}

#endif

#endif
