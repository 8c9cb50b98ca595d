/* The figures as records of the wire format. */
#ifndef HARNESS_RUNTIME_BARE_REPORT_H
#define HARNESS_RUNTIME_BARE_REPORT_H

#include "../../core/wire.h"
#include "control.h"

#if HARNESS_HAS_MEMORY
#include "memory_report.h"
#endif

#ifndef HARNESS_PROGRAM
#define HARNESS_PROGRAM "firmware"
#endif

/* A probe with no event codes and no counter that saturates can save the flash that they take. */
#ifdef HARNESS_PROBE_IS_PLAIN
#define HARNESS_HAS_FLAG(flags, flag) 0
#else
#define HARNESS_HAS_FLAG(flags, flag) (((flags) & (flag)) != 0)
#endif

#ifdef __cplusplus
extern "C" {
#endif
/* An emulated board defines it. NOLINTNEXTLINE(readability-identifier-naming) */
extern const char harness_emulator[] __attribute__((weak));
#ifdef __cplusplus
}
#endif

/* Bytes go to the sink in pieces, since a call can cost a halt in a debugger. */
typedef struct HarnessPiece {
  size_t size;
  char bytes[64];
} HarnessPiece;

/* The encoder gives it one byte at a time. */
HARNESS_LOCAL void harness_gather(void* context, const char* byte,
                                  __attribute__((unused)) size_t one) {
  HarnessPiece* const piece = (HarnessPiece*)context;
  const char last = *byte;
  const size_t size = ++piece->size;
  piece->bytes[size - 1] = last;
  if (last != '\n' && size < sizeof piece->bytes - 1) return;
  piece->bytes[size] = '\0';
  piece->size = 0;
  harness_sink_write(piece->bytes, size);
}

/* These two take a word, which costs less flash at each call than a uint64_t. */
HARNESS_OUT_OF_LINE void harness_send_word(HarnessWire* wire, const char* key, size_t value) {
  harness_wire_number(wire, key, value);
}
HARNESS_OUT_OF_LINE void harness_send_any(HarnessWire* wire, const char* key, size_t value) {
  if (value != 0) harness_send_word(wire, key, value);
}

HARNESS_LOCAL void harness_send_hex(HarnessWire* wire, uint32_t value) {
  int digits = 8;
  while (digits > 1 && value >> 4 * (digits - 1) == 0) --digits;
  harness_wire_hex(wire, value, digits);
}

HARNESS_INLINE uint32_t harness_counted_events(void) {
#if HARNESS_HAS_PASSES
  return harness_state.ever;
#else
  return harness_state.active;
#endif
}

HARNESS_INLINE void harness_send_events(HarnessWire* wire) {
  const char* list = harness_event_list();
  char name[HARNESS_NAME_SIZE];
  for (unsigned event = 0; harness_next_event(&list, name); ++event) {
    const char* cause = "long-list";
    harness_wire_open(wire, "event");
    harness_send_word(wire, "id", event);
    harness_wire_text(wire, "name", name);
    if (event < HARNESS_MAX_EVENTS) {
      const HarnessSlot* const slot = &harness_state.slots[event];
      cause = (harness_counted_events() >> event & 1) != 0 ? NULL : slot->cause;
      harness_wire_text(wire, "native", slot->native);
      if (HARNESS_HAS_FLAG(slot->traits, HarnessHasCode)) harness_send_hex(wire, slot->code);
      if ((slot->traits & HarnessApproximate) != 0) harness_wire_plain(wire, " bound=approximate");
    }
    if (cause == NULL) harness_wire_plain(wire, " source=measured");
    harness_wire_text(wire, "cause", cause);
    harness_wire_close(wire);
  }
}

HARNESS_INLINE void harness_send_count(HarnessWire* wire, const HarnessBareRegion* region,
                                       unsigned event) {
  const HarnessTotals* const totals = &region->totals[event];
  const unsigned doubts = region->doubts[event];
#if HARNESS_HAS_PASSES
  if (totals->calls == 0) {
    harness_wire_text(wire, "reason", "no call ended while it had a counter");
    return;
  }
  if (totals->calls != region->calls) harness_wire_number(wire, "calls", totals->calls);
#endif
#ifdef HARNESS_PROBE_LOST_CAUSE
  if ((doubts & HarnessLost) != 0) {
    harness_wire_text(wire, "cause", HARNESS_PROBE_LOST_CAUSE);
    return;
  }
#elif defined(HARNESS_PROBE_LOST_REASON)
  if ((doubts & HarnessLost) != 0) {
    harness_wire_text(wire, "reason", HARNESS_PROBE_LOST_REASON);
    return;
  }
#endif
  harness_wire_number(wire, "total", totals->total);
  harness_wire_number(wire, "min", ~totals->inverted_min);
  harness_wire_number(wire, "max", totals->max);
  if (doubts == 0) return;
#ifdef HARNESS_PROBE_COUNTS_TICKS
  if (doubts == HarnessNeedsTicks && harness_state.has_ticked) return;
#endif
  const int is_full = HARNESS_HAS_FLAG(doubts, HarnessSaturated);
  harness_wire_plain(wire, is_full ? " bound=lower why=saturated" : " bound=lower why=wrap");
}

/* Handlers and other tasks go on recording, so a copy is sent. */
HARNESS_INLINE void harness_send_region(HarnessWire* wire, unsigned place) {
  HarnessBareRegion region;
  uintptr_t key;
  HARNESS_LOCK(key);
  harness_copy_bytes(&region, &harness_state.regions[place], sizeof region);
  HARNESS_UNLOCK(key);
#if HARNESS_HAS_FAST_PATH
  harness_merge_fast_calls(&region);
#endif
  if (region.calls == 0 && (region.strays | region.unclosed) == 0) return;

  harness_wire_open(wire, "region");
  harness_send_word(wire, "id", place);
  harness_wire_text(wire, "name", region.name);
  harness_wire_number(wire, "calls", region.calls + region.recursions);
  harness_wire_number(wire, "outermost", region.calls);
  if (region.items != 0) {
    harness_wire_number(wire, "items", region.items);
    harness_send_word(wire, "item_calls", region.item_calls);
  }
  harness_send_any(wire, "strays", region.strays);
  harness_send_any(wire, "unclosed", region.unclosed);
#if HARNESS_HAS_MEMORY
  harness_send_depth(wire, &region);
#endif
  harness_wire_close(wire);

  for (unsigned event = 0; event < HARNESS_MAX_EVENTS && region.calls != 0; ++event) {
    if ((harness_counted_events() >> event & 1) == 0) continue;
    harness_wire_open(wire, "count");
    harness_send_word(wire, "region", place);
    harness_send_word(wire, "event", event);
    harness_send_count(wire, &region, event);
    harness_wire_close(wire);
  }
}

/* Leaves the line open. */
HARNESS_OUT_OF_LINE void harness_send_first(HarnessWire* wire, HarnessPiece* piece,
                                            const char* type) {
  piece->size = 0;
  harness_zero(wire, sizeof *wire);
  wire->write = harness_gather;
  wire->context = piece;
  harness_wire_byte(wire, '\n');
  harness_wire_open(wire, type);
  harness_send_word(wire, "report", harness_state.reports);
}

void harness_report_exit(int status) {
  HarnessPiece piece;
  HarnessWire wire;
  if (!harness_has_sink()) return;
  harness_send_first(&wire, &piece, "exit");
  harness_send_word(&wire, "status", (uint8_t)status);
  harness_send_any(&wire, "unclosed", harness_open_regions());
  harness_wire_close(&wire);
}

HARNESS_INLINE HarnessStatus harness_send_report(void) {
  HarnessPiece piece;
  HarnessWire wire;
  harness_sink_open();
  harness_send_first(&wire, &piece, "begin");
  ++harness_state.reports;
  harness_wire_text(&wire, "program", HARNESS_PROGRAM);
  harness_wire_text(&wire, "probe", HARNESS_PROBE_NAME);
  harness_wire_text(&wire, "emulator", harness_emulator);
  harness_wire_plain(&wire, " cpu=0x");
  harness_wire_hex(&wire, harness_probe_cpu(&harness_state.probe), 8);
  harness_wire_close(&wire);

  harness_send_events(&wire);
  for (unsigned place = 0; place < HARNESS_MAX_REGIONS; ++place) harness_send_region(&wire, place);
#if HARNESS_HAS_MEMORY
  harness_send_memory(&wire);
#endif

  harness_wire_open(&wire, "end");
  harness_send_any(&wire, "dropped", harness_state.dropped);
  if (harness_state.dropped != 0) harness_wire_text(&wire, "first", harness_state.first_dropped);
  harness_wire_close(&wire);
  return harness_sink_close();
}

#if HARNESS_HAS_MEMORY

static HARNESS_APART HarnessStatus harness_send_apart(void) { return harness_send_report(); }

/* As below, and the frames of set-up and of the sink leave no mark. */
HarnessStatus harness_report(void) {
  uintptr_t key;
  HarnessStack* stack = NULL;
  size_t kept = 0;
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_LOCK(key);
  HarnessStatus status = harness_objection();
  if (status == HarnessOk) {
    harness_read_all_marks();
    stack = harness_take_old_mark();
    if (stack != NULL) kept = stack->peak;
    if (!harness_state.is_calibrated) harness_set_up();
    harness_stop_probe();
    harness_drop_marks(stack, kept);
  }
  HARNESS_UNLOCK(key);
  HARNESS_MARK(HARNESS_MARKER_RESUME, "");
  if (status != HarnessOk) return status;
  status = harness_send_apart();
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_LOCK(key);
  if (harness_top() == NULL) harness_drop_marks(stack, kept);
  HARNESS_UNLOCK(key);
  HARNESS_MARK(HARNESS_MARKER_RESUME, "");
  return status;
}

#else

HarnessStatus harness_report(void) {
  uintptr_t key;
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_LOCK(key);
  const HarnessStatus status = harness_objection();
  if (status == HarnessOk) {
    if (!harness_state.is_calibrated) harness_set_up();
    harness_stop_probe();
  }
  HARNESS_UNLOCK(key);
  HARNESS_MARK(HARNESS_MARKER_RESUME, "");
  return status == HarnessOk ? harness_send_report() : status;
}

#endif

#endif
