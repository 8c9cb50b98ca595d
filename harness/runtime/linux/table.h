/* The table that a program prints when it runs on its own. */
#ifndef HARNESS_RUNTIME_LINUX_TABLE_H
#define HARNESS_RUNTIME_LINUX_TABLE_H

#include <inttypes.h>
#include <stdio.h>

#include "process.h"

typedef struct HarnessNumber {
  char text[32];
} HarnessNumber;

/* With commas, and in no locale's way. */
HARNESS_LOCAL HarnessNumber harness_whole(uint64_t value) {
  HarnessNumber number = {""};
  char digits[24];
  const int count = snprintf(digits, sizeof digits, "%" PRIu64, value);
  char* next = number.text;
  for (int index = 0; index < count; ++index) {
    if (index != 0 && (count - index) % 3 == 0) *next++ = ',';
    *next++ = digits[index];
  }
  return number;
}

/* With two decimals if it is small and not whole; empty if `divisor` is 0. */
HARNESS_LOCAL HarnessNumber harness_quotient(uint64_t value, uint64_t divisor) {
  HarnessNumber number = {""};
  if (divisor == 0) return number;
  if (value % divisor == 0 || value / divisor >= 1000) {
    return harness_whole((value + divisor / 2) / divisor);
  }
  const unsigned hundredths = (unsigned)(harness_scale(value, 200, divisor) + 1) / 2;
  snprintf(number.text, sizeof number.text, "%u.%02u", hundredths / 100, hundredths % 100);
  return number;
}

/* Control characters, C1 ones included, are spelled out. */
HARNESS_LOCAL void harness_print_name(FILE* out, const char* name) {
  for (const unsigned char* next = (const unsigned char*)name; *next != '\0'; ++next) {
    const int is_c1 = next[0] == 0xc2 && next[1] >= 0x80 && next[1] < 0xa0;
    if (is_c1) fprintf(out, "\\x%02x", *next++);
    if (is_c1 || *next < ' ' || *next == 0x7f) {
      fprintf(out, "\\x%02x", *next);
    } else {
      fputc(*next, out);
    }
  }
}

HARNESS_LOCAL void harness_print_region(FILE* out, const HarnessProcess* process,
                                        const HarnessEntry* entry, int with_items) {
  const HarnessSummary* const summary = &entry->summary;
  const uint64_t items = summary->item_calls == summary->calls ? summary->items : 0;
  fputs("\n ", out);
  harness_print_name(out, entry->name);
  fprintf(out, ": %s call%s", harness_whole(summary->calls).text, summary->calls == 1 ? "" : "s");
  if (summary->outermost != summary->calls) {
    fprintf(out, " (%s outermost)", harness_whole(summary->outermost).text);
  }
  if (summary->threads > 1) fprintf(out, ", %s threads", harness_whole(summary->threads).text);
  if (summary->items != 0) fprintf(out, ", %s items", harness_whole(summary->items).text);
  if (summary->items != items) fputs(" (not of the same calls, so there is no cost per item)", out);
  fputc('\n', out);
  for (unsigned index = 0; index < process->list.count; ++index) {
    if (!harness_has_figures(process, entry, index)) continue;
    const HarnessEvent* const event = &process->list.events[index];
    const HarnessFigures* const figures = &entry->figures[index];
    fprintf(out, " %16s %14s %14s %14s", harness_whole(figures->total).text,
            harness_whole(figures->min).text, harness_quotient(figures->total, figures->calls).text,
            harness_whole(figures->max).text);
    if (with_items) fprintf(out, " %10s", harness_quotient(figures->total, items).text);
    static const char* const sources[2][2] = {{"measured", "lower bound"},
                                              {"upper bound", "approximate"}};
    fprintf(out, "  %-11s  ",
            sources[event->is_inflated != 0][harness_is_partial(process, entry, index)]);
    harness_print_name(out, event->name);
    if (event->unit != NULL) fprintf(out, " (%s)", event->unit);
    if ((event->unit != NULL || strstr(event->name, "cycles") != NULL) &&
        figures->raw > 2 * figures->total) {
      fputs(": too short to time well", out);
    }
    fputc('\n', out);
  }
}

/* One line for each reason or note, with the events that share it. */
HARNESS_LOCAL void harness_print_remarks(FILE* out, const HarnessEventList* list) {
  const char* previous = NULL;
  for (unsigned index = 0; index < list->count; ++index) {
    const HarnessEvent* const event = &list->events[index];
    const char* const text = event->reason != NULL ? event->reason : event->note;
    if (text != NULL) {
      fputs(text == previous ? ", " : event->reason != NULL ? " unavailable: " : " note: ", out);
      harness_print_name(out, event->name);
      const HarnessEvent* const next = index + 1 < list->count ? event + 1 : NULL;
      if (next == NULL || (next->reason != NULL ? next->reason : next->note) != text) {
        fprintf(out, ": %s%s%s\n", text, event->remedy != NULL ? "; " : "",
                event->remedy != NULL ? event->remedy : "");
      }
    }
    previous = text;
  }
}

HARNESS_LOCAL void harness_print_warning(FILE* out, const char* name, uint64_t times,
                                         const char* what) {
  if (times == 0) return;
  fputs(" warning: region '", out);
  harness_print_name(out, name != NULL ? name : "");
  fprintf(out, "' %s (%s call%s not counted)\n", what, harness_whole(times).text,
          times == 1 ? "" : "s");
}

HARNESS_LOCAL void harness_print_table(FILE* out, const HarnessProcess* process) {
  int with_items = 0;
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    if (process->entries[index].summary.items != 0) with_items = 1;
  }
  fputs("\n regions of ", out);
  harness_print_name(out, program_invocation_short_name);
  if (process->forks != 0) fprintf(out, ", forked process %ld", (long)getpid());
  fprintf(out, " (probe: %s)\n\n %16s %14s %14s %14s%s\n",
          process->probe_name != NULL ? process->probe_name : "none", "total", "min", "mean", "max",
          with_items ? "   per item" : "");
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    const HarnessEntry* const entry = &process->entries[index];
    if (harness_was_used(entry)) harness_print_region(out, process, entry, with_items);
  }
  fputc('\n', out);
  harness_print_remarks(out, &process->list);
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    const HarnessEntry* const entry = &process->entries[index];
    harness_print_warning(out, entry->name, entry->summary.unclosed, "was begun but not ended");
    harness_print_warning(out, entry->name, entry->summary.strays, "was ended but not begun");
    if (!entry->summary.was_offloaded) continue;
    fputs(" warning: region '", out);
    harness_print_name(out, entry->name);
    fputs("' is a lower bound: other threads or processes worked while it was open\n", out);
  }
  harness_print_warning(out, process->dropped_name, process->dropped + process->lost_threads,
                        "found the region table full; raise HARNESS_MAX_REGIONS");
}

#endif
