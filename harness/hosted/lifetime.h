/* The runtime's start, and its report at exit. */
#ifndef HARNESS_HOSTED_LIFETIME_H
#define HARNESS_HOSTED_LIFETIME_H

#include <time.h>

#include "copies.h"
#include "output.h"
#include "records.h"
#include "table.h"
#include "threads.h"

HARNESS_LOCAL uint64_t harness_nanoseconds(void) {
  struct timespec now = {0, 0};
  clock_gettime(CLOCK_REALTIME, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* The process's id, after some digits of the time in a forked child: ids are used again. Under an
 * engine, writing a number that varies would make the program's own count vary. */
HARNESS_LOCAL uint64_t harness_stream_id(const HarnessProcess* process) {
  if (process->runner.engine != HarnessNoEngine) return 0;
  const uint64_t time = process->forks != 0 ? harness_nanoseconds() % 1000000000U : 0;
  return time * 10000000U + (uint64_t)getpid();
}

HARNESS_LOCAL void harness_start_first_copy(HarnessProcess* process) {
  process->run = harness_nanoseconds();
  process->layout = HARNESS_LAYOUT;
  process->join = harness_join;
  process->index_of = harness_shared_index_of;
  harness_find_runner(&process->runner);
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

HARNESS_LOCAL void harness_write_to_stream(void* stream, const char* bytes, size_t size) {
  fwrite(bytes, 1, size, (FILE*)stream);
}

/* Says so and returns 0 if it fails. */
HARNESS_LOCAL int harness_send_to(const char* output, const HarnessProcess* process) {
  char* text = NULL;
  size_t size = 0;
  FILE* const stream = open_memstream(&text, &size);
  HarnessWire wire = {harness_write_to_stream, stream, harness_stream_id(process), 0, 0};
  if (stream != NULL) harness_send_records(&wire, process);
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

/* Runs after the program's own destructors and atexit functions. */
__attribute__((destructor(101))) static void harness_report(void) {
  HarnessProcess* const process = &harness_process;
  if (harness_shared != process) return;
  harness_acquire(&process->lock);
  for (HarnessMember* member = process->members; member != NULL; member = member->next) {
    harness_merge(process, member);
    member->link = NULL;
  }
  process->members = NULL;
  int was_used = process->dropped + process->lost_threads != 0;
  for (uint32_t index = 0; index < process->entry_count; ++index) {
    was_used = was_used || harness_was_used(&process->entries[index]);
  }
  if (was_used) {
    const char* const channel = process->runner.channel;
    const int to_runner = *channel != '\0' && harness_send_to(channel, process);
    const int to_output = process->output != NULL && harness_send_to(process->output, process);
    if (!to_runner && !to_output) harness_show_table(process);
  }
  harness_release(&process->lock);
}

#endif
