/* A PMU and its Linux driver, for a program linked with --wrap=syscall,--wrap=opendir. The trap
 * flag counts the program's instructions, and the fault of each real rdpmc is answered from that
 * count. The perf pages follow linux/perf_event.h. SIMULATE chooses a variant:
 *
 *   nothing    the program only finds whether rdpmc faults
 *   narrow     counters of 40 bits, not 48
 *   forbidden  the pages lack cap_user_rdpmc, though they have an index
 *   hybrid     there are two core types, 4 and 10, and the thread moves to the other in each loop
 *   old-arm    the same, but the kernel refuses a generic event that names its PMU
 *   zynq       the PMU refuses every exclude bit
 *   paranoid   the same, and counting the kernel is denied
 *   frozen     only cycles are counted
 *   evicted    from the first loop on, the pages have index 0
 *   preempted  from the first loop on, the events move to other counters in the midst of reads
 *
 * SYSFS is the folder that stands for /sys/bus/event_source/devices.
 *
 * The program ends with status 77 if rdpmc does not fault here, and 70 if it used rdpmc wrongly. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MostEvents = 32, Counters = 64, Period = 700, TrapFlag = 0x100 };

typedef struct Event {
  struct perf_event_mmap_page* page;
  const volatile uint64_t* count;
  unsigned leader;
  const volatile uint64_t* running;
} Event;

static Event events[MostEvents];
static unsigned event_count;
static volatile uint64_t retired[2]; /* in user code, and in the kernel */
static volatile uint64_t on_core[2]; /* in user code, by core type */
static const uint64_t kFrozen;
static unsigned core;
static volatile int in_kernel;
static volatile int is_stepping;
static volatile int has_faulted;
static int has_looped;
static uint64_t last_reload;
static unsigned rotation;

static int simulates(const char* variant) {
  const char* const chosen = getenv("SIMULATE");
  return chosen != NULL && strcmp(chosen, variant) == 0;
}

static int is_hybrid(void) { return simulates("hybrid") || simulates("old-arm"); }

/* A counter starts below zero and wraps as its period ends. Each event's period is different, so
 * that a count is wrong with any offset but its own. */
static void load_counter(unsigned number) {
  struct perf_event_mmap_page* const page = events[number].page;
  const uint64_t period = rotation % 2 == 0 ? Period - number : (uint64_t)(number + 1) << 33;
  page->lock += 2;
  page->index = has_looped && simulates("evicted") ? 0 : (number + rotation) % Counters + 1;
  page->offset = (int64_t)(*events[number].count + period);
}

static void reload_counters(void) {
  ++rotation;
  last_reload = retired[0];
  for (unsigned number = 0; number < event_count; ++number) load_counter(number);
}

/* Counters are reloaded only in the loop of contract.c, so that reads keep their exact cost. */
static void on_step(int signal, siginfo_t* details, void* context) {
  (void)signal, (void)details;
  greg_t* const registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  const unsigned char* const next = (const unsigned char*)registers[REG_RIP];
  registers[REG_EFL] = (registers[REG_EFL] & ~TrapFlag) | (is_stepping ? TrapFlag : 0);
  ++retired[in_kernel];
  on_core[core] += !in_kernel;
  const int in_loop = event_count != 0 && next[0] == 0x75 && next[1] == 0xfc;
  has_looped |= in_loop;
  if (in_loop && retired[0] - last_reload > Period + Period / 2) reload_counters();
  if (in_loop && registers[REG_RCX] == 100) core = !core;
}

static uint64_t counter_value(uint32_t counter) {
  for (unsigned number = 0; number < event_count; ++number) {
    const struct perf_event_mmap_page* const page = events[number].page;
    if (page->index != counter + 1) continue;
    const uint64_t mask = ((uint64_t)1 << page->pmc_width) - 1;
    return (*events[number].count - (uint64_t)page->offset) & mask;
  }
  return 0x123456789a;
}

static void on_fault(int signal, siginfo_t* details, void* context) {
  (void)signal, (void)details;
  static unsigned reads;
  greg_t* const registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  const uint32_t counter = (uint32_t)registers[REG_RCX];
  if (memcmp((const void*)registers[REG_RIP], "\x0f\x33", 2) != 0) abort();
  if (has_faulted && (counter >= Counters || simulates("forbidden") || is_hybrid())) {
    _exit(70);
  }
  has_faulted = 1;
  if (has_looped && simulates("preempted") && ++reads % 7 == 0) reload_counters();
  const uint64_t value = counter_value(counter);
  registers[REG_RAX] = (greg_t)(value & 0xffffffff);
  registers[REG_RDX] = (greg_t)(value >> 32);
  registers[REG_RIP] += 2;
  ++retired[0];
}

__attribute__((constructor)) static void start_stepping(void) {
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGILL, &action, NULL);
  __asm__ __volatile__("rdpmc" : : "c"(0) : "rax", "rdx", "memory");
  if (!has_faulted) _exit(77);
  if (simulates("nothing")) _exit(0);
  action.sa_sigaction = on_step;
  sigaction(SIGTRAP, &action, NULL);
  is_stepping = 1;
  raise(SIGTRAP);
}

__attribute__((destructor)) static void stop_stepping(void) { is_stepping = 0; }

/* An event's descriptor is a file that holds its page, with the event's number as `version`. */
static unsigned event_of(long file) {
  uint32_t number = 0;
  if (pread((int)file, &number, sizeof number, 0) != sizeof number) abort();
  return number;
}

/* A generic event that names no PMU goes to the first. */
static unsigned core_of(const struct perf_event_attr* attributes) {
  return attributes->type == 10 || attributes->config >> 32 == 10;
}

/* The errno value with which the kernel refuses an event, or 0. */
static int refusal_of(const struct perf_event_attr* attributes, long leader) {
  if (simulates("paranoid") && !attributes->exclude_kernel) return EACCES;
  if ((simulates("paranoid") || simulates("zynq")) && attributes->exclude_kernel) return EINVAL;
  if (simulates("old-arm") && attributes->config >> 32 != 0) return ENOENT;
  if (!is_hybrid() || leader < 0) return 0;
  return events[event_of(leader)].running == &on_core[core_of(attributes)] ? 0 : EINVAL;
}

static long open_event(const struct perf_event_attr* attributes, long leader) {
  errno = attributes != NULL ? refusal_of(attributes, leader) : EFAULT;
  if (errno != 0) return -1;
  const int file = memfd_create("event", 0);
  if (event_count == MostEvents || ftruncate(file, 4096) != 0) abort();
  Event* const event = &events[event_count];
  event->page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  event->count = &retired[attributes->exclude_user];
  event->running = is_hybrid() ? &on_core[core_of(attributes)] : &retired[0];
  if (is_hybrid()) event->count = event->running;
  if (simulates("frozen") && attributes->config != PERF_COUNT_HW_CPU_CYCLES)
    event->count = &kFrozen;
  event->leader = leader < 0 ? event_count : event_of(leader);
  event->page->version = event_count;
  event->page->cap_user_rdpmc = !simulates("forbidden");
  event->page->pmc_width = simulates("narrow") ? 40 : 48;
  load_counter(event_count++);
  return file;
}

static long read_group(long file, uint64_t* reading) {
  const unsigned leader = event_of(file);
  reading[0] = 0;
  reading[1] = retired[0];
  reading[2] = is_hybrid() ? *events[leader].running : reading[1];
  for (unsigned number = 0; number < event_count; ++number) {
    if (events[number].leader == leader) reading[3 + reading[0]++] = *events[number].count;
  }
  return (long)((3 + reading[0]) * sizeof *reading);
}

long simulated_syscall(long number, long first, long second, long third,
                       long fourth) __asm__("__wrap_syscall");
long simulated_syscall(long number, long first, long second, long third, long fourth) {
  (void)third;
  long result = -1;
  in_kernel = 1;
  errno = EBADF;
  if (number == SYS_perf_event_open) result = open_event((struct perf_event_attr*)first, fourth);
  if (number == SYS_read) result = read_group(first, (uint64_t*)second);
  in_kernel = 0;
  return result;
}

DIR* real_opendir(const char* path) __asm__("__real_opendir");
DIR* simulated_opendir(void) __asm__("__wrap_opendir");
DIR* simulated_opendir(void) { return real_opendir(getenv("SYSFS")); }
