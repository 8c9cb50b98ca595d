// Situations in which the engine's own memory, or its accesses to memory, could be in the way.

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/engines/native/programs/situation.h"

enum { Page = 4096, Private = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

// As a Java machine does to tell one CPU from another. It returns the flag, which is 1 << 18.
extern char toggle[], toggle_end[];
__asm__(
    ".text\n"
    "toggle: pushf\n orl $0x40000, (%rsp)\n popf\n"
    "pushf\n pop %rax\n and $0x40000, %eax\n"
    "pushf\n xor %eax, (%rsp)\n popf\n ret\n toggle_end:\n");

static void checks_alignment(void) {
  char* const page = mmap(NULL, Page, PROT_READ | PROT_WRITE | PROT_EXEC, Private, -1, 0);
  for (int offset = 0; offset < 4; ++offset) {
    memcpy(page + offset, toggle, toggle_end - toggle);
    printf("%d\n", ((Function*)(page + offset))());
  }
}

static void wants_round_addresses(void) {
  for (size_t address = 0x10000; address < 0x400000; address *= 2) {
    printf("%p\n", mmap((void*)address, Page, PROT_NONE, Private | MAP_FIXED_NOREPLACE, -1, 0));
  }
}

static void* stay_busy(void* unused) {
  for (;;) getppid();
  return unused;
}

static void map_low_addresses(int flags) {
  printf("%p\n", mmap((void*)0x70000000, 0x10000000, PROT_NONE, Private | flags, -1, 0));
  fflush(stdout);
}

static void takes_every_low_address(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, stay_busy, NULL);
  map_low_addresses(MAP_FIXED);
}

static void asks_for_every_low_address(void) {
  const pid_t child = fork();
  wait(NULL);
  map_low_addresses(MAP_FIXED_NOREPLACE);
  if (child == 0) _exit(0);
}

static void is_let_go_while_its_parent_waits(void) {
  if (vfork() == 0) _exit(open("/proc/self/mem", O_RDWR) < 0);  // NOLINT
  int status = 1;
  wait(&status);
  printf("%d\n", status);
}

static int ends[2];
static volatile int child_has_started;

static void* release_child(void* unused) {
  while (!child_has_started) usleep(1000);
  if (open("/proc/self/mem", O_RDWR) < 0 || write(ends[1], "x", 1) != 1) abort();
  return unused;
}

static void is_let_go_while_a_sibling_waits(void) {
  pthread_t thread;
  char byte = 0;
  if (pipe(ends) != 0) abort();
  pthread_create(&thread, NULL, release_child, NULL);
  if (vfork() == 0) _exit((child_has_started = 1) != read(ends[0], &byte, 1));  // NOLINT
  wait(NULL);
  pthread_join(thread, NULL);
  printf("%c\n", byte);
}

static void mend(int signal, siginfo_t* info, void* context) {
  const unsigned char code[] = {0x0f, 0x05, 0xc3};  // syscall; ret
  memcpy(info->si_addr, code, sizeof code);
  ((ucontext_t*)context)->uc_mcontext.gregs[REG_RAX] = SYS_getppid;
  (void)signal;
}

static void mends_an_invalid_instruction(void) {
  unsigned char* const page = mmap(NULL, Page, PROT_READ | PROT_WRITE | PROT_EXEC, Private, -1, 0);
  page[0] = 0x06;
  handle(SIGILL, mend, 0);
  ((Function*)page)();
  puts("back");
}

static void runs_code_that_it_cannot_read(void) {
  const int file = memfd_create("code", 0);
  if (write(file, toggle, toggle_end - toggle) < 0) abort();
  printf("%d\n", ((Function*)mmap(NULL, Page, PROT_EXEC, MAP_SHARED, file, 0))());
}

static void denies_itself_all_memory(void) {
  __asm__ volatile(
      "rdpkru; mov %%eax, %%esi; or $3, %%eax; wrpkru; jmp 1f\n"
      "1: mov %%esi, %%eax; wrpkru" ::"c"(0)
      : "rax", "rdx", "rsi", "memory");
  puts("back");
}

MAIN_OF(SITUATION(checks_alignment), SITUATION(mends_an_invalid_instruction),
        SITUATION(wants_round_addresses), SITUATION(takes_every_low_address),
        SITUATION(asks_for_every_low_address), SITUATION(is_let_go_while_its_parent_waits),
        SITUATION(is_let_go_while_a_sibling_waits), SITUATION(runs_code_that_it_cannot_read),
        SITUATION(denies_itself_all_memory))
