/* On AArch64, a begin and end of two events with no other visit between them.
 *
 * The probe has the events on counters 0 and 1, and raises an overflow flag long before either can
 * wrap. The begin only notes the region and the counts in HarnessLeaf; the end adds the difference
 * to HarnessShortCalls. Each costs the same whatever sends it to the
 * long path. The next long visit books what happened meanwhile. */
#ifndef HARNESS_RUNTIME_BARE_SHORT_PATH_H
#define HARNESS_RUNTIME_BARE_SHORT_PATH_H

#include "frames.h"

#if HARNESS_HAS_SHORT_PATH

/* The leaf is tested first, as the PMU may be absent or not harness's. A failure there skips
 * `skipped` instructions, and makes up for them. */
/* clang-format off */
#define HARNESS_SHORT_ENTRY(name, skipped, body)                       \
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

HARNESS_SHORT_ENTRY("begin", 2,
                    "ldr x4, [x2]\n"
                    "cbnz x4, 2f\n"
                    "mrs x5, pmovsclr_el0\n"
                    "cbnz x5, 1f\n"
                    "isb\n"
                    "mrs x4, pmevcntr0_el0\n"
                    "mrs x5, pmevcntr1_el0\n"
                    "orr x4, x4, x5, lsl #32\n"
                    "stp x1, x4, [x2]\n");

HARNESS_SHORT_ENTRY("end", 7,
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
                    "ldp x5, x6, [x1, #32]\n" /* least */
                    "cmp w4, w5\n"
                    "csel x5, x4, x5, lo\n"
                    "cmp x4, x6\n"
                    "csel x6, x4, x6, lo\n"
                    "stp x5, x6, [x1, #32]\n"
                    "ldp x5, x6, [x1, #48]\n" /* most */
                    "cmp w4, w5\n"
                    "csel x5, x4, x5, hi\n"
                    "cmp x4, x6\n"
                    "csel x6, x4, x6, hi\n"
                    "stp x5, x6, [x1, #48]\n");

HARNESS_INLINE uint64_t harness_half(uint64_t both, unsigned half) {
  return both >> 32 * half & UINT32_MAX;
}

HARNESS_INLINE uint64_t harness_short_cost(HarnessVisit kind, unsigned half) {
  return (uint64_t)harness_state.costs[kind][harness_state.pair[half]];
}

/* Charges the short pairs since the last visit to the region around them, and gives a frame to a
 * short begin that is still open. The stretch is then that frame's, from its start on. */
HARNESS_LOCAL void harness_book_short_calls(void) {
  if (!harness_state.is_pair) return;
  uint64_t calls = 0;
  for (unsigned place = 0; place < HARNESS_MAX_REGIONS; ++place) {
    const HarnessBareRegion* const region = &harness_state.regions[place];
    if (place >= 2 && region->name == NULL) break; /* calibration uses two before they have names */
    calls += region->quick.calls;
  }
  const uint64_t pairs = calls - harness_state.short_calls;
  harness_state.short_calls = calls;

  HarnessFrame* const outer = harness_top();
  const uintptr_t leaf = harness_state.leaf.region;
  HarnessFrame* const inner = leaf != 0 ? harness_push((HarnessBareRegion*)leaf) : NULL;
  harness_state.leaf.region = 0;
  for (unsigned half = 0; half < 2; ++half) {
    const unsigned event = harness_state.pair[half];
    uint64_t change = 0 - pairs * harness_short_cost(HarnessShortOuter, half);
    if (leaf != 0) {
      const uint64_t start = harness_half(harness_state.leaf.start, half);
      const uint64_t own = start + harness_short_cost(HarnessLateOwn, half);
      change += start - harness_short_cost(HarnessLateOuter, half);
      *(inner != NULL ? &inner->sums[event] : &change) -= own;
    }
    if (outer != NULL) outer->sums[event] += change;
    HARNESS_PLAIN_LOOP();
  }
}

/* Moves a region's short calls into its tallies. */
HARNESS_LOCAL void harness_merge_short_calls(HarnessBareRegion* region) {
  HarnessShortCalls* const quick = &region->quick;
  if (quick->calls == 0) return;
  for (unsigned half = 0; half < 2; ++half) {
    HarnessTally* const tally = &region->tallies[harness_state.pair[half]];
    const uint64_t cost = harness_short_cost(HarnessShortOwn, half);
    const uint64_t least = harness_net(harness_half(quick->least[half], half), cost);
    const uint64_t most = harness_net(harness_half(quick->most[half], half), cost);
    /* Noise can take the sum of short calls below the longest of them. */
    const uint64_t total = harness_net(quick->total[half], quick->calls * cost);
    tally->total += total > most ? total : most;
    if (~least > tally->not_least) tally->not_least = ~least;
    if (most > tally->most) tally->most = most;
    HARNESS_PLAIN_LOOP();
    tally->calls += quick->calls;
  }
  region->calls += quick->calls;
}

#endif

#endif
