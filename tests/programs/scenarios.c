/* Usage: scenarios SCENARIO TURNS [PROGRAM ARGS]. Each scenario spends a known number of calls of
 * spin(TURNS) in a way that is hard to count, so the count rises by a known amount with TURNS. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

static unsigned long turns;
static char** program;
static sigjmp_buf recovery;
static volatile sig_atomic_t ticks;

static void* spin_thread(void* unused) {
  spin(turns);
  return unused;
}

static void say_ready(void) {
  printf("%d\n", (int)getpid());
  fflush(stdout);
}

static void once(void) { spin(turns); }

/* 4 calls */
static void forks(void) {
  spin(turns);
  const pid_t child = fork();
  spin(turns);
  if (child == 0) _exit(0);
  waitpid(child, NULL, 0);
  spin(turns);
}

static void replaces(void) {
  spin(turns);
  execv("/nonexistent", program);
  execv(program[0], program);
  exit(9);
}

static void spawns(void) {
  pid_t child = 0;
  spin(turns);
  posix_spawn(&child, program[0], NULL, NULL, program, environ);
  waitpid(child, NULL, 0);
}

/* 200 calls, in 50 rounds of 4 threads */
static void threads(void) {
  for (int round = 0; round < 50; round++) {
    pthread_t ids[4];
    for (int i = 0; i < 4; i++) pthread_create(&ids[i], NULL, spin_thread, NULL);
    for (int i = 0; i < 4; i++) pthread_join(ids[i], NULL);
  }
}

__attribute__((noinline)) void* end_thread(void* unused) {
  syscall(SYS_exit, 0);
  return unused;
}

/* 1 call, in a thread that starts after another has ended in end_thread. */
static void follows_thread(void) {
  pthread_t id;
  pthread_create(&id, NULL, end_thread, NULL);
  pthread_join(id, NULL);
  pthread_create(&id, NULL, spin_thread, NULL);
  pthread_join(id, NULL);
}

static void is_killed(void) {
  spin(turns);
  kill(getpid(), SIGKILL);
}

static void aborts(void) {
  spin(turns);
  abort();
}

static void on_fault(int number) { siglongjmp(recovery, number); }

static void recovers(void) {
  static int* volatile nowhere;
  signal(SIGSEGV, on_fault);
  if (sigsetjmp(recovery, 1) == 0) *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
  spin(turns);
}

static void on_tick(int number) { ticks += number != 0; }

/* Calls `work` until a timer has interrupted it many times; prints how often it was called. */
static void under_signals(void (*work)(unsigned long)) {
  const struct itimerval often = {{0, 1000}, {0, 1000}};
  unsigned long calls = 0;
  signal(SIGALRM, on_tick);
  setitimer(ITIMER_REAL, &often, NULL);
  for (; ticks < 100; calls++) work(turns);
  printf("%lu\n", calls);
}

static void is_interrupted(void) { under_signals(spin); }

static void never_ends(void) {
  say_ready();
  for (;;) spin(turns);
}

static void ignores_requests(void) {
  signal(SIGTERM, SIG_IGN);
  signal(SIGINT, SIG_IGN);
  never_ends();
}

/* The child leaves the session, so that no signal from a terminal reaches it. */
static void has_daemon(void) {
  if (fork() == 0) {
    setsid();
    ignores_requests();
  }
  for (;;) spin(turns);
}

static void leaves_child(void) {
  const pid_t child = fork();
  if (child == 0) pause();
  printf("%d\n", (int)child);
}

/* The program does not ask how its child ended. */
static void outlives(void (*work)(void)) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (fork() == 0) {
    work();
    _exit(0);
  }
  wait(NULL);
}

static void raise_turns(void) { raise((int)turns); }

static void store_at_turns(void) { *(volatile char*)turns = 0; }

/* TURNS is the signal. */
static void child_raises(void) { outlives(raise_turns); }

/* TURNS is the address. */
static void child_faults(void) { outlives(store_at_turns); }

static void ends_busy_child(void) {
  volatile int* const has_spun =
      mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = fork();
  if (child == 0) {
    for (;; *has_spun = 1) spin(turns);
  }
  while (!*has_spun) usleep(1000);
  kill(child, SIGTERM);
  wait(NULL);
}

static void on_request(int number) { _exit(number); }

static void handles_requests(void) {
  signal(SIGINT, on_request);
  signal(SIGUSR1, on_request);
  never_ends();
}

#ifdef __x86_64__
/* 4 instructions, and n iterations for n up to 4096. */
void fill(unsigned long bytes);
/* 4n + 1 instructions. The addition crosses a cache line, so QEMU has to stop every other thread
 * and run it again on its own. */
void add_across(unsigned long times);
__asm__(
    ".pushsection .text\n"
    ".type fill, @function\n"
    "fill: mov %rdi, %rcx; lea area(%rip), %rdi; rep stosb; ret\n"
    ".size fill, . - fill\n"
    ".type add_across, @function\n"
    "add_across: nop; lock incl area + 62(%rip); dec %rdi; jnz add_across; ret\n"
    ".size add_across, . - add_across\n"
    ".bss; .balign 64; area: .space 4096\n"
    ".popsection\n");

static void fills(void) { under_signals(fill); }

static void adds_across(void) {
  pthread_t id;
  pthread_create(&id, NULL, spin_thread, NULL);
  pthread_join(id, NULL);
  add_across(turns);
}
#endif

static const struct {
  const char* name;
  void (*run)(void);
} kScenarios[] = {
    {"once", once},
    {"forks", forks},
    {"replaces", replaces},
    {"spawns", spawns},
    {"threads", threads},
    {"follows-thread", follows_thread},
    {"is-killed", is_killed},
    {"aborts", aborts},
    {"recovers", recovers},
    {"is-interrupted", is_interrupted},
    {"never-ends", never_ends},
    {"ignores-requests", ignores_requests},
    {"has-daemon", has_daemon},
    {"leaves-child", leaves_child},
    {"child-raises", child_raises},
    {"child-faults", child_faults},
    {"ends-busy-child", ends_busy_child},
    {"handles-requests", handles_requests},
#ifdef __x86_64__
    {"fills", fills},
    {"adds-across", adds_across},
#endif
};

int main(int count, char** arguments) {
  if (count < 3) return 2;
  turns = strtoul(arguments[2], NULL, 10);
  program = arguments + 3;
  for (size_t i = 0; i < sizeof kScenarios / sizeof *kScenarios; i++) {
    if (strcmp(kScenarios[i].name, arguments[1]) != 0) continue;
    kScenarios[i].run();
    return 0;
  }
  return 2;
}
