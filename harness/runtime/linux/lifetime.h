/* The runtime's start, and its report at exit. */
#ifndef HARNESS_RUNTIME_LINUX_LIFETIME_H
#define HARNESS_RUNTIME_LINUX_LIFETIME_H

#include "copies.h"
#include "output.h"
#include "records.h"
#include "table.h"
#include "threads.h"

HARNESS_LOCAL void harness_start_first_copy(HarnessProcess* process) {
  process->run = harness_nanoseconds(CLOCK_REALTIME);
  process->layout = HARNESS_LAYOUT;
  process->join = harness_join;
  process->index_of = harness_shared_index_of;
  harness_find_runner(&process->runner);
  harness_identify(process);
  /* An engine does the counting, and a clock would tell the emulator's time. */
  if (process->runner.engine == HarnessNoEngine) {
    process->list = harness_parse_events(harness_default_events());
  }
  const char* const output = getenv("HARNESS_OUTPUT");
  if (output != NULL && *output != '\0') process->output = harness_claim_output(output);
  pthread_mutex_init(&process->lock.mutex, NULL);
  pthread_key_create(&process->key, harness_leave);
  pthread_atfork(harness_before_fork, harness_after_fork, harness_start_child);
}

/* Runs before the program's own constructors, or at a region in one that comes even earlier. */
__attribute__((constructor(101))) static void harness_start(void) {
  static int has_begun; /* it allocates, and the program's malloc may have a region */
  if (has_begun) return;
  has_begun = 1;
  const int saved = errno;
  HarnessProcess* const first = harness_find_first_copy();
  if (first == NULL) harness_start_first_copy(&harness_process);
  harness_shared = first != NULL ? first : &harness_process;
  errno = saved;
}

static HarnessThread* harness_attach_thread(void) {
  harness_start();
  HarnessThread* const thread = harness_shared != NULL ? harness_shared->join() : NULL;
  if (thread != NULL) harness_current = thread;
  return thread;
}

static uint32_t harness_index_of(const char* name) { return harness_shared->index_of(name); }

static const HarnessProcess* harness_this_process(void) {
  harness_start();
  return harness_shared != NULL ? harness_shared : &harness_process;
}

/* Room for a program's name of 255 bytes that are all escaped. */
typedef struct HarnessLine {
  size_t size;
  char bytes[1024];
} HarnessLine;

HARNESS_LOCAL void harness_write_to_line(void* context, const char* bytes, size_t size) {
  HarnessLine* const line = (HarnessLine*)context;
  if (size > sizeof line->bytes - line->size) return;
  memcpy(line->bytes + line->size, bytes, size);
  line->size += size;
}

/* Says that a report is to come, so that a process that never makes it is missed. It allocates
 * nothing, since the program's malloc may be what has the region. */
HARNESS_OUT_OF_LINE void harness_announce(HarnessProcess* process) {
  harness_acquire(&process->lock);
  if (!__atomic_exchange_n(&process->has_announced, 1, __ATOMIC_RELAXED)) {
    HarnessLine line;
    line.size = 0;
    HarnessWire wire = {harness_write_to_line, &line, process->stream, 0, 0};
    harness_send_begin(&wire, process);
    harness_wire_number(&wire, "started", 1);
    harness_wire_close(&wire);
    const char* const channel = process->runner.channel;
    const char* const output = process->output;
    if (*channel != '\0') harness_deliver(channel, line.bytes, line.size);
    if (output != NULL &&
        (harness_takes_many(output) || (process->forks != 0 && harness_is_tcp(output)))) {
      harness_deliver(output, line.bytes, line.size);
    }
  }
  harness_release(&process->lock);
}

static void harness_checkpoint(HarnessThread* thread, HarnessRegion* region, int is_end) {
  HarnessProcess* const process = harness_shared;
  if (process->runner.engine != HarnessNoEngine) {
    thread->next_checkpoint = UINT64_MAX; /* the engine sees all of this for itself */
    return;
  }
  if (!__atomic_load_n(&process->has_announced, __ATOMIC_RELAXED)) {
    const int is_parents = is_end && region != NULL && region->inherited != 0;
    if (is_parents || harness_holds(&process->lock)) {
      thread->pair_limit = 0;
      return;
    }
    harness_announce(process);
  }
  const int saved = errno;
  harness_read_cpu_time(thread);
  errno = saved;
  if (region != NULL) region->is_watched = !is_end;
}

HARNESS_LOCAL void harness_write_to_stream(void* stream, const char* bytes, size_t size) {
  fwrite(bytes, 1, size, (FILE*)stream);
}

/* Says so and returns 0 if it fails. */
HARNESS_LOCAL int harness_send_to(const char* output, const HarnessProcess* process, int status) {
  char* text = NULL;
  size_t size = 0;
  FILE* const stream = open_memstream(&text, &size);
  HarnessWire wire = {harness_write_to_stream, stream, process->stream, 0, 0};
  if (stream != NULL) harness_send_records(&wire, process, status);
  if (harness_standard_stream(output) == STDOUT_FILENO) fflush(stdout);
  const int failure =
      stream != NULL && fclose(stream) == 0 ? harness_deliver(output, text, size) : ENOMEM;
  free(text);
  if (failure == 0) return 1;
  fputs("harness: cannot write the regions to '", stderr);
  harness_print_name(stderr, output);
  fprintf(stderr, "': %s; set HARNESS_OUTPUT to a file or to tcp://IP-ADDRESS:PORT\n",
          strerror(failure));
  return 0;
}

/* The table is put together first, so that those of several processes do not mix. */
HARNESS_LOCAL void harness_show_table(const HarnessProcess* process) {
  char* text = NULL;
  size_t size = 0;
  FILE* const stream = open_memstream(&text, &size);
  if (stream == NULL) return;
  harness_print_table(stream, process);
  fflush(stdout);
  if (fclose(stream) == 0) harness_deliver("/dev/stderr", text, size);
  free(text);
}

/* Takes in the threads that are left, and returns whether any region was reached. */
HARNESS_LOCAL int harness_close_entries(HarnessProcess* process) {
  const int has_counted = process->list.count != 0;
  const uint64_t process_time = has_counted ? harness_process_time() : 0;
  const uint64_t first_thread_time = has_counted ? harness_nanoseconds(process->first_clock) : 0;
  for (HarnessMember* member = process->members; member != NULL; member = member->next) {
    harness_merge(process, member);
    member->link = NULL;
  }
  process->members = NULL;
  int was_used = process->dropped + process->lost_threads != 0;
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    HarnessSummary* const summary = &process->entries[index].summary;
    summary->was_offloaded = harness_was_offloaded(summary, process_time, first_thread_time);
    was_used = was_used || harness_was_used(&process->entries[index]);
  }
  return was_used;
}

/* `status` is negative if it is not known. */
HARNESS_LOCAL void harness_report(int status) {
  HarnessProcess* const process = &harness_process;
  harness_acquire(&process->lock);
  const char* const channel = process->runner.channel;
  const char* const output = process->output;
  if (harness_close_entries(process) || process->has_announced) {
    const int to_runner = *channel != '\0' && harness_send_to(channel, process, status);
    const int to_output = output != NULL && harness_send_to(output, process, status);
    if (!to_runner && !to_output) harness_show_table(process);
  } else if (output != NULL && process->has_forked && process->forks == 0) {
    harness_send_to(output, process, status); /* its children's regions need the exit status */
  }
  harness_release(&process->lock);
}

HARNESS_LOCAL void harness_report_status(int status, __attribute__((unused)) void* nothing) {
  harness_report(status & 0xff);
}

/* Runs after the program's own destructors and atexit functions. glibc calls a function that is
 * registered now once all libraries' destructors have run too, and tells it the exit status. */
__attribute__((destructor(101))) static void harness_finish(void) {
  if (harness_shared != &harness_process) return;
#ifdef __GLIBC__
  if (harness_process.outlives_exit && on_exit(harness_report_status, NULL) == 0) return;
#endif
  harness_report(-1);
}

#endif
