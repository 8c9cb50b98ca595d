/* Regions that are named at run time: the copies of their names, and each task's stack of them.
 * The probe is paused and interrupts are held off throughout. */
#ifndef HARNESS_RUNTIME_BARE_NAMES_H
#define HARNESS_RUNTIME_BARE_NAMES_H

#include "../../core/names.h"
#include "frames.h"

#if HARNESS_NAME_BYTES

/* A site that points to itself never takes the fast path. */
#ifdef __aarch64__
#define HARNESS_SLOW_SITE(site) {&(site), &(site).leaf, NULL}
#else
#define HARNESS_SLOW_SITE(site) {&(site), NULL}
#endif
HarnessBareSite harness_naming_site = HARNESS_SLOW_SITE(harness_naming_site);
HarnessBareSite harness_named_site = HARNESS_SLOW_SITE(harness_named_site);

/* Calls of one region, each directly inside the one before. */
typedef struct HarnessNamedCalls {
  const HarnessTask* task;
  HarnessBareRegion* region; /* null if they are dropped */
  size_t calls;
  size_t dropped; /* calls inside those, for which `open` had no room */
} HarnessNamedCalls;

static struct {
  size_t used;
  size_t depth;
  HarnessNamedCalls open[HARNESS_MAX_OPEN]; /* of all tasks, the oldest first */
  char bytes[HARNESS_NAME_BYTES];
} harness_names;

HARNESS_LOCAL HarnessNamedCalls* harness_innermost_named(void) {
  for (size_t depth = harness_names.depth; depth != 0; --depth) {
    HarnessNamedCalls* const named = &harness_names.open[depth - 1];
    if (named->task == harness_this_task()) return named;
  }
  return NULL;
}

/* Null if there is no room for the region or its name. */
HARNESS_LOCAL HarnessBareRegion* harness_region_named(const HarnessGivenName* name) {
  for (unsigned place = 0; place < HARNESS_MAX_REGIONS && name->size != 0; ++place) {
    HarnessBareRegion* const region = &harness_state.regions[place];
    if (region->name == NULL) {
      if (name->size >= HARNESS_NAME_BYTES - harness_names.used) return NULL;
      harness_copy_bytes(&harness_names.bytes[harness_names.used], name->bytes, name->size);
      region->name = &harness_names.bytes[harness_names.used];
      harness_names.used += name->size + 1;
    }
    size_t same = 0;
    while (same < name->size && region->name[same] == name->bytes[same]) ++same;
    if (same == name->size && region->name[same] == '\0') return region;
  }
  return NULL;
}

HARNESS_LOCAL void harness_push_named(HarnessGivenName* name) {
  harness_check_name(name);
  harness_send_bytes(name->bytes, name->size);
  HarnessBareRegion* const region = harness_region_named(name);
  HarnessNamedCalls* named = harness_innermost_named();
  if (named != NULL && named->region == region && named->dropped == 0) {
    ++named->calls;
  } else if (harness_names.depth < HARNESS_MAX_OPEN && (named == NULL || named->dropped == 0)) {
    named = &harness_names.open[harness_names.depth++];
    harness_zero(named, sizeof *named);
    named->task = harness_this_task();
    HARNESS_PLAIN_LOOP();
    named->region = region;
    named->calls = 1;
  } else if (named != NULL) {
    ++named->dropped;
  }
}

static const HarnessGivenName kHarnessUnnamed = {HARNESS_UNNAMED, sizeof HARNESS_UNNAMED - 1};

/* The region of harness_named_site, or null. An end takes it off the stack. */
HARNESS_LOCAL HarnessBareRegion* harness_named_region(HarnessVisit visit) {
  HarnessNamedCalls* named = harness_innermost_named();
  if (named == NULL)
    return visit == HarnessVisitEnd ? harness_region_named(&kHarnessUnnamed) : NULL;
  HarnessBareRegion* const region = named->dropped == 0 ? named->region : NULL;
  if (visit != HarnessVisitEnd) return region;
  if (named->dropped != 0) {
    --named->dropped;
  } else if (--named->calls == 0) {
    for (--harness_names.depth; named != &harness_names.open[harness_names.depth]; ++named) {
      harness_copy_bytes(named, named + 1, sizeof *named);
    }
  }
  return region;
}

#endif

#endif
