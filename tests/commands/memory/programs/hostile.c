// Usage: hostile SCENARIO. What is hard on an engine that logs a thread's stack and heap.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { Turns = 200000 };

static void escape(const void* pointer) { __asm__ __volatile__("" : : "r"(pointer) : "memory"); }

__attribute__((noipa)) static void hold(size_t size) {
  char space[size];
  space[0] = 0;
  escape(space);
}

__attribute__((noipa)) static void* take(size_t size) {
  void* const block = malloc(size);
  escape(block);
  return block;
}

__attribute__((noipa)) static void align(void) {
  for (int turn = 0; turn < Turns; ++turn) {
    void* block = NULL;
    if (posix_memalign(&block, 64, 100) != 0) abort();
    if (turn != 0) free(block);
  }
}

// Each block is freed by another thread than the one that took it, and only one is ever live.
static void* _Atomic passed;

static void* receive(void* unused) {
  for (int turn = 0; turn < Turns / 100; ++turn) {
    while (passed == NULL) sched_yield();
    free(passed);
    passed = NULL;
  }
  return unused;
}

static void pass_blocks(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, receive, NULL);
  for (int turn = 0; turn < Turns / 100; ++turn) {
    passed = take(50000);
    while (passed != NULL) sched_yield();
  }
  pthread_join(thread, NULL);
}

static volatile int ticks;
static void on_tick(int number) { ticks += number != 0; }

static int allocate_under_a_timer(void) {
  signal(SIGALRM, on_tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 700}, {0, 700}}, NULL);
  for (int round = 0; round < 5; ++round) align();
  return ticks == 0;
}

// The deepest call of each stack comes late, when the engine has long stopped logging the others.
static ucontext_t own;
static ucontext_t other;

static void run_task(void) {
  for (int turn = 0;; ++turn) {
    hold(turn == Turns / 20 ? 9000 : 5000);
    swapcontext(&other, &own);
  }
}

static void switch_often(void) {
  getcontext(&other);
  other.uc_stack = (stack_t){.ss_sp = take(20000), .ss_size = 20000};
  makecontext(&other, run_task, 0);
  for (int turn = 0; turn < Turns / 10; ++turn) {
    hold(turn == Turns / 15 ? 70000 : 60000);
    swapcontext(&own, &other);
  }
}

// Unless it is optimised, it reaches the red zone through the frame pointer in a later block.
__attribute__((noipa)) static int leaf(int is_deep) {
  volatile char bytes[96];
  if (is_deep) bytes[0] = 1;
  return is_deep;
}

// It fills an array in the red zone from the end, as far as the number needs.
__attribute__((noipa)) static int first_digit(unsigned long number) {
  volatile char digits[64];
  volatile char* next = digits + sizeof digits;
  for (; number != 0; number /= 2) *--next = (char)(number % 2);
  return *next;
}

int main(int count, char** words) {
  const char* const scenario = count > 1 ? words[1] : "";
  if (strcmp(scenario, "align") == 0) align();
  if (strcmp(scenario, "pass") == 0) pass_blocks();
  if (strcmp(scenario, "timer") == 0) return allocate_under_a_timer();
  if (strcmp(scenario, "switch") == 0) switch_often();
  if (strcmp(scenario, "leaf") == 0) {
    for (int turn = 0; turn < Turns; ++turn) leaf(turn == Turns - 1);
  }
  if (strcmp(scenario, "digits") == 0) {
    for (unsigned long turn = 1; turn < Turns; ++turn) first_digit(turn);
  }
  if (strcmp(scenario, "fork") == 0) {
    take(3000);
    fork() == 0 ? (void)take(4000) : (void)wait(NULL);
  }
  if (strcmp(scenario, "killed") == 0) {
    take(3000);
    hold(40000);
    raise(SIGKILL);
  }
  if (strcmp(scenario, "gs") == 0) {
    take(3000);
    __asm__ volatile("mov %%gs, %%eax; movw %%ax, %%gs" : : : "eax");
    take(4000);
  }
  return 0;
}
