// Situations of code, memory and processes.

#define _GNU_SOURCE
#include <asm/prctl.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/engines/native/programs/situation.h"

enum { Page = 4096 };

int five(void);
void faults(int how);
extern char bad_load[], bad_opcode[], bad_division[], after_breakpoint[];
__asm__(
    ".text\n"
    "five: mov $5, %eax\n ret\n"
    "faults: mov $77, %r11d\n xor %ecx, %ecx\n cmp $1, %edi\n je bad_opcode\n cmp $2, %edi\n"
    "je bad_division\n jg 1f\n"
    "bad_load: call *8(%rcx)\n bad_opcode: ud2\n bad_division: div %ecx\n"
    "1: int3\n after_breakpoint: ret\n");

static sigjmp_buf way_out;

static void report_fault(int signal, siginfo_t* info, void* context) {
  const greg_t* const saved = ((ucontext_t*)context)->uc_mcontext.gregs;
  const char* const place = (char*)saved[REG_RIP];
  printf("%d at %d%d%d%d names %d%d%d with %lld\n", signal, place == bad_load, place == bad_opcode,
         place == bad_division, place == after_breakpoint, info->si_addr == (void*)8,
         info->si_addr == bad_opcode, info->si_addr == bad_division, saved[REG_R11]);
  siglongjmp(way_out, 1);
}

static void sees_faults(void) {
  static char stack[1 << 16];
  const stack_t other = {.ss_sp = stack, .ss_size = sizeof stack};
  sigaltstack(&other, NULL);
  const int signals[] = {SIGSEGV, SIGILL, SIGFPE, SIGTRAP};
  for (volatile int how = 0; how < 4; ++how) {
    handle(signals[how], report_fault, SA_ONSTACK);
    if (sigsetjmp(way_out, 1) == 0) faults(how);
  }
}

static void shares_with_vfork(void) {
  static volatile int shared;
  if (vfork() == 0) _exit(shared = 1);  // NOLINT
  pid_t child = 0;
  char* words[] = {"/absent", NULL};
  printf("%d %d\n", shared, posix_spawn(&child, words[0], NULL, NULL, words, environ));
  while (wait(NULL) > 0) continue;
}

static void* exec_echo(void* unused) {
  execl("/bin/echo", "echo", "replaced", NULL);
  return unused;
}

static void execs_in_a_thread(void) {
  pthread_t thread;
  spin(1000);
  pthread_create(&thread, NULL, exec_echo, NULL);
  for (;;) pause();
}

static void reads_the_clock(void) {
  struct timespec first;
  struct timespec second;
  clock_gettime(CLOCK_MONOTONIC, &first);
  usleep(1000);
  clock_gettime(CLOCK_MONOTONIC, &second);
  printf("%d\n", second.tv_sec > first.tv_sec || second.tv_nsec > first.tv_nsec);
}

static void* new_page(int protection) {
  return mmap(NULL, Page, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void write_function(char* place, char value) {
  const char code[] = {(char)0xb8, value, 0, 0, 0, (char)0xc3};  // mov $value, %eax; ret
  memcpy(place, code, sizeof code);
}

static void generates_code(void) {
  const int file = memfd_create("code", 0);
  if (ftruncate(file, Page) != 0) abort();
  char* const view = mmap(NULL, Page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  char* const twin = mmap(NULL, Page, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
  char* const open = new_page(PROT_READ | PROT_WRITE | PROT_EXEC);
  char* const flipped = new_page(PROT_READ | PROT_WRITE);
  for (char value = 1; value <= 3; ++value) {
    char* const fresh = new_page(PROT_READ | PROT_WRITE);
    mprotect(flipped, Page, PROT_READ | PROT_WRITE);
    char* const places[] = {view, open, flipped, fresh};
    for (int index = 0; index < 4; ++index) write_function(places[index], value);
    mprotect(flipped, Page, PROT_EXEC);
    mprotect(fresh, Page, PROT_READ | PROT_EXEC);
    printf("%d %d %d %d\n", ((Function*)twin)(), ((Function*)open)(), ((Function*)flipped)(),
           ((Function*)fresh)());
    munmap(fresh, Page);
    handle(SIGSEGV, report_fault, 0);
    if (sigsetjmp(way_out, 1) == 0) faults(((Function*)fresh)());
  }
}

// To translate them all again after each change would fill the code cache.
static void patches_one_of_many(void) {
  enum { Functions = 2000, Size = 7, Rounds = 1000 };
  char* const code = mmap(NULL, (size_t)Functions * Size, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long sum = 0;
  for (long index = 0; index < Functions; ++index) write_function(code + index * Size, 1);
  for (long round = 0; round < Rounds; ++round) {
    write_function(code + round % 3 * Size, (char)(round % 100));
    for (long index = 0; index < Functions; ++index) sum += ((Function*)(code + index * Size))();
  }
  printf("%ld\n", sum);
}

// More blocks in a row than are translated at a time.
static void calls_on_and_on(void) {
  __asm__ volatile("sub $128, %%rsp\n.rept 500\ncall five\n.endr\nadd $128, %%rsp" ::: "rax");
}

static volatile int has_started;

static void* wait_for_six(void* unused) {
  while (five() == 5) has_started = 1;
  return unused;
}

static void patches_itself(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, wait_for_six, NULL);
  while (!has_started) sched_yield();
  mprotect((void*)((long)five & -Page), 2L * Page, PROT_READ | PROT_WRITE | PROT_EXEC);
  ((volatile char*)five)[1] = 6;
  pthread_join(thread, NULL);
  printf("%d\n", five());
}

static char* sixes;
static volatile int is_patched;

// It is deep in the `rep` when the code after that is changed, and no branch is taken on its way.
static void* fill_then_run_on(void* result) {
  long size = 1L << 28;
  char* place = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int value = 0;
  __asm__ volatile(
      "lea 2f(%%rip), %%rax; mov %%rax, %[code]; xor %%eax, %%eax; rep stosb\n"
      "1: cmpl $0, %[flag]; je 1b\n"
      "2: mov $5, %%eax"
      : "=&a"(value), "+D"(place), "+c"(size), [code] "=m"(sixes)
      : [flag] "m"(is_patched)
      : "memory");
  *(int*)result = value;
  return NULL;
}

static void patches_ahead_of_a_thread(void) {
  pthread_t thread;
  int value = 0;
  pthread_create(&thread, NULL, fill_then_run_on, &value);
  while (*(char* volatile*)&sixes == NULL) sched_yield();
  mprotect((void*)((long)sixes & -Page), 2L * Page, PROT_READ | PROT_WRITE | PROT_EXEC);
  ((volatile char*)sixes)[1] = 6;
  is_patched = 1;
  pthread_join(thread, NULL);
  printf("%d\n", value);
}

static void discards_code(void) {
  char* const page = new_page(PROT_READ | PROT_WRITE);
  write_function(page, 7);
  mprotect(page, Page, PROT_READ | PROT_EXEC);
  printf("%d\n", ((Function*)page)());
  madvise(page, Page, MADV_DONTNEED);
  munmap(page, Page);
}

static void patches_itself_through_proc(void) {
  const int before = five();
  const long written = pwrite(open("/proc/self/mem", O_RDWR), "\6", 1, (long)five + 1);
  printf("%d %ld %d\n", before, written, five());
}

static void patches_its_file(void) {
  char code[6];
  const int file = fileno(tmpfile());
  write_function(code, 5);
  if (write(file, code, sizeof code) != sizeof code) abort();
  Function* const function = mmap(NULL, Page, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
  const int before = function();
  printf("%d %zd\n", before, pwrite(file, "\6", 1, 1));
}

static void serves_its_faults(void) {
  struct uffdio_register range = {{(long)new_page(PROT_READ), Page}, UFFDIO_REGISTER_MODE_MISSING};
  printf("%d\n", ioctl(-1, UFFDIO_REGISTER, &range));
}

static void limits_its_memory(void) {
  const struct rlimit limit = {1L << 32, 1L << 32};
  printf("%d\n", setrlimit(RLIMIT_AS, &limit));
}

static void locks_its_memory(void) { mlockall(MCL_FUTURE | MCL_ONFAULT); }

static void uses_gs(void) {
  static long cell = 42;
  long value = 0;
  syscall(SYS_arch_prctl, ARCH_SET_GS, &cell);
  __asm__ volatile("mov %%gs:0, %0" : "=r"(value));
  printf("%ld\n", value);
}

static void filters_its_calls(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_tkill, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog filter = {4, rules};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  printf("%d\n", prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

static void traces_a_child(void) {
  const pid_t child = fork();
  if (child == 0) _exit(pause());
  printf("%ld\n", ptrace(PTRACE_SEIZE, child, NULL, NULL));
  kill(child, SIGKILL);
  wait(NULL);
}

static void returns_far(void) {
  __asm__ volatile(
      "sub $128, %%rsp; pushq $0x33; lea 1f(%%rip), %%rax; push %%rax; lretq\n"
      "1: add $128, %%rsp" ::
          : "rax");
  puts("back");
}

MAIN_OF(SITUATION(sees_faults), SITUATION(shares_with_vfork), SITUATION(execs_in_a_thread),
        SITUATION(reads_the_clock), SITUATION(generates_code), SITUATION(patches_itself),
        SITUATION(patches_one_of_many), SITUATION(calls_on_and_on),
        SITUATION(patches_ahead_of_a_thread), SITUATION(discards_code),
        SITUATION(patches_itself_through_proc), SITUATION(patches_its_file),
        SITUATION(serves_its_faults), SITUATION(limits_its_memory), SITUATION(locks_its_memory),
        SITUATION(uses_gs), SITUATION(filters_its_calls), SITUATION(traces_a_child),
        SITUATION(returns_far))
