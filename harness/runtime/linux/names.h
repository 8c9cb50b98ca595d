/* Regions that are named at run time. Once a name has been looked up, its begin and end take the
 * same paths as a literal's. */
#ifndef HARNESS_RUNTIME_LINUX_NAMES_H
#define HARNESS_RUNTIME_LINUX_NAMES_H

#include "../../core/names.h"
#include "calibration.h"
#include "copies.h"

/* Calls that are open at once, recursive ones included. Deeper ones are dropped. */
#define HARNESS_MAX_NAMED_DEPTH 16384U
#define HARNESS_RECENT_NAMES 1024U

/* One for each thread. It starts as zero bytes. */
typedef struct HarnessNames {
  size_t depth;
  uint32_t recent[HARNESS_RECENT_NAMES]; /* indices of regions, by the hash of their names */
  char text[HARNESS_MAX_NAME + 1];
  HarnessSite sites[HARNESS_MAX_NAMED_DEPTH + 1];
} HarnessNames;

static HarnessSite harness_unnamed_site = {HARNESS_UNKNOWN_REGION, HARNESS_UNNAMED};
static const char kHarnessTrialName[] = "trial";

/* As harness_index_of. A name that the thread has used before seldom needs the lock. */
HARNESS_LOCAL uint32_t harness_index_of_name(HarnessNames* names, HarnessGivenName name) {
  if (name.bytes == kHarnessTrialName) return 1;
  if (name.size == 0) return HARNESS_NO_ROOM_FOR_REGION;
  uint32_t* const recent =
      &names->recent[harness_hash(name.bytes, name.size) % HARNESS_RECENT_NAMES];
  if (*recent != 0) {
    const char* const known = harness_shared->entries[*recent - HARNESS_RESERVED_REGIONS].name;
    if (strncmp(known, name.bytes, name.size) == 0 && known[name.size] == '\0') return *recent;
  }
  if (harness_holds(&harness_shared->lock)) return HARNESS_UNKNOWN_REGION; /* `text` is in use */
  memcpy(names->text, name.bytes, name.size);
  names->text[name.size] = '\0';
  const uint32_t index = harness_index_of(names->text);
  if (index < HARNESS_NO_ROOM_FOR_REGION) *recent = index;
  return index;
}

HARNESS_INLINE HarnessSite* harness_site_at_depth(HarnessNames* names, size_t depth) {
  return &names->sites[depth < HARNESS_MAX_NAMED_DEPTH ? depth : HARNESS_MAX_NAMED_DEPTH];
}

HARNESS_OUT_OF_LINE HarnessSite* harness_look_up_name(HarnessNames* names, const char* bytes,
                                                      size_t size) {
  HarnessGivenName name = {bytes, size};
  harness_check_name(&name);
  if (harness_shared->runner.engine != HarnessNoEngine) harness_send_bytes(name.bytes, name.size);
  const uint32_t index = names->depth < HARNESS_MAX_NAMED_DEPTH ? harness_index_of_name(names, name)
                                                                : HARNESS_NO_ROOM_FOR_REGION;
  HarnessSite* const site = harness_site_at_depth(names, names->depth++);
  site->offset = index < HARNESS_NO_ROOM_FOR_REGION ? harness_offset_of(index) : index;
  site->name = HARNESS_UNNAMED; /* only calibration's sites have none */
  return site;
}

/* The look-up is measured on the spot, if there is a region around it to charge. */
HARNESS_ENTRY HarnessSite* harness_push_name(const char* bytes, size_t size) {
  HarnessThread* thread = harness_this_thread();
  if (thread == &harness_no_thread) thread = harness_attach_thread();
  if (thread == NULL) return &harness_unnamed_site;
  if (thread->top == &thread->root) return harness_look_up_name(thread->names, bytes, size);
  HarnessValues before = {0};
  harness_probe_read(&thread->probe, before);
  HarnessSite* const site = harness_look_up_name(thread->names, bytes, size);
  harness_probe_read(&thread->probe, thread->spent);
  for (unsigned slot = 0; slot < thread->count; ++slot) thread->spent[slot] -= before[slot];
  harness_charge_find(thread, HarnessCostName);
  return site;
}

HARNESS_ENTRY void harness_commit_named(HarnessThread* thread) {
  /* Another copy of the runtime may have begun the call. */
  const HarnessThread* const owner =
      thread != &harness_no_thread ? thread : harness_attach_thread();
  if (owner == NULL) return;
  HarnessNames* const names = owner->names;
  harness_commit(thread, names->depth != 0 ? harness_site_at_depth(names, --names->depth)
                                           : &harness_unnamed_site);
}

#define HARNESS_NAMED_PAIR()                                                        \
  HARNESS_BLANK_MARK();                                                             \
  HarnessSite* const site = harness_push_name(kHarnessTrialName, HARNESS_C_STRING); \
  HARNESS_BLANK_MARK();                                                             \
  HARNESS_BLANK_MARK();                                                             \
  harness_begin(site);                                                              \
  HARNESS_BLANK_MARK();                                                             \
  HARNESS_BLANK_MARK();                                                             \
  harness_commit_named(harness_stop());                                             \
  HARNESS_BLANK_MARK()

HARNESS_TRIAL(name, 0, HARNESS_IN(0, HARNESS_NAMED_PAIR()))

#endif
