/* Notices work that a region offloads to other threads or processes, which its counters miss.
 *
 * At a checkpoint a thread reads the CPU clocks, and adds what has passed since the last one to its
 * open regions. It makes one at the first use of each site. In a process with several threads the
 * slow path also makes one whenever some 30 microseconds have passed. The end of a call makes one
 * if its begin did. */
#ifndef HARNESS_RUNTIME_LINUX_OFFLOAD_H
#define HARNESS_RUNTIME_LINUX_OFFLOAD_H

#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#include "summary.h"

#if defined(__GLIBC__) && __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define HARNESS_MAY_HAVE_THREADS() (__libc_single_threaded == 0)
#else
#define HARNESS_MAY_HAVE_THREADS() 1
#endif

/* Less than both of these is what it takes to start, wake and end threads. */
#define HARNESS_MIN_OFFLOADED_NS 100000U
#define HARNESS_MIN_OFFLOADED_PART 100U

/* A clock that takes one instruction to read. Without one, a checkpoint is always due. */
HARNESS_INLINE uint64_t harness_ticks(void) {
  uint64_t ticks = 0;
#if defined(__x86_64__)
  ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
  return ticks;
}

HARNESS_INLINE uint64_t harness_checkpoint_ticks(void) {
  uint64_t ticks_per_second = 0;
#if defined(__x86_64__)
  ticks_per_second = 3000000000U;
#elif defined(__aarch64__)
  __asm__("mrs %0, cntfrq_el0" : "=r"(ticks_per_second));
#endif
  return ticks_per_second >> 15;
}

HARNESS_INLINE uint32_t harness_checkpoint_is_due(const HarnessThread* thread) {
  uint32_t is_late = harness_ticks() >= thread->next_checkpoint;
  uint32_t is_wanted = (uint32_t)(HARNESS_MAY_HAVE_THREADS() | thread->wants_checkpoints);
  __asm__("" : "+r"(is_late), "+r"(is_wanted));
  return is_late & is_wanted;
}

/* 0 if it cannot be read. */
HARNESS_LOCAL uint64_t harness_nanoseconds(clockid_t clock) {
  struct timespec now = {0, 0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

HARNESS_LOCAL clockid_t harness_clock_of_this_thread(void) {
  clockid_t clock = CLOCK_THREAD_CPUTIME_ID;
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

HARNESS_LOCAL uint64_t harness_children_time(void) {
  struct rusage usage;
  if (getrusage(RUSAGE_CHILDREN, &usage) != 0) return 0;
  return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000U +
         (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000U;
}

HARNESS_LOCAL uint64_t harness_process_time(void) {
  return harness_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) + harness_children_time();
}

/* The thread's own clock is read last, so that the time between the reads is not taken for others'.
 * For the same reason `others` is kept from falling. */
HARNESS_LOCAL void harness_read_cpu_time(HarnessThread* thread) {
  const uint64_t children = harness_children_time();
  const uint64_t all = harness_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) + children;
  const uint64_t own = harness_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  const uint64_t more_others = harness_net(all, own + thread->cpu_time.others);
  thread->cpu_time.others += more_others;
  for (HarnessRegion* region = thread->top; region != &thread->root; region = region->parent) {
    region->cpu_time.own += own - thread->cpu_time.own;
    region->cpu_time.others += more_others;
    region->others_seen = thread->cpu_time.others;
  }
  thread->cpu_time.own = own;
  thread->wants_checkpoints = children != 0;
  thread->next_checkpoint = harness_ticks() + harness_checkpoint_ticks();
}

/* `now` is the thread's. The fast path makes no checkpoint, so a region that may have taken it is
 * charged with all that others have done since it was last seen open. */
HARNESS_LOCAL HARNESS_READS_LIVE_THREAD void harness_add_cpu_time(
    HarnessSummary* summary, const volatile HarnessRegion* region, HarnessCpuTime now,
    int has_fast_path) {
  if (region->calls == 0) return;
  summary->threads_time += now.own;
  summary->cpu_time.own += region->cpu_time.own;
  summary->cpu_time.others += region->cpu_time.others;
  if (has_fast_path && (region->calls > 1 || region->cpu_time.own == 0)) {
    summary->cpu_time.others += harness_net(now.others, region->others_seen);
  }
}

/* Threads that enter the region count for themselves, so only the time of the rest can have been
 * offloaded. Where there are several, the first thread is taken to be what started them. */
HARNESS_LOCAL int harness_was_offloaded(const HarnessSummary* summary, uint64_t process_time,
                                        uint64_t first_thread_time) {
  const int only_started_them = summary->threads > 1 && !summary->has_first_thread;
  const uint64_t rest = harness_net(
      process_time, summary->threads_time + (only_started_them ? first_thread_time : 0));
  const uint64_t offloaded = rest < summary->cpu_time.others ? rest : summary->cpu_time.others;
  return offloaded > HARNESS_MIN_OFFLOADED_NS * summary->threads &&
         offloaded > summary->cpu_time.own / HARNESS_MIN_OFFLOADED_PART;
}

#endif
