/* Faults, and what QEMU does otherwise than Linux. Usage: troubles CASE
   Each of the latter exits with 0 if it has seen what it would under Linux. */

#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#line 100
__attribute__((noipa)) static void runs_undefined(void) {
#if defined(__x86_64__)
  __asm__ volatile("nop; ud2");
#elif defined(__riscv)
  __asm__ volatile("nop; unimp");
#else
  __asm__ volatile("nop; udf #7");
#endif
}

#line 200
__attribute__((noipa)) static void stores(volatile int* place, int value) { *place = value; }

#line 300
__attribute__((noipa)) static int divides(int dividend, int divisor) { return dividend / divisor; }

static int undefined(void) {
  runs_undefined();
  return 1;
}

static int null_pointer(void) {
  stores(NULL, 1);
  return 1;
}

static int beyond_file(void) {
  stores(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0), 1);
  return 1;
}

static int by_zero(void) { return divides(1, 0); }

static int raised(void) { return raise(SIGSEGV); }

static int aborts(void) { abort(); }

/* Code that returns `value`. */
static void write_code(unsigned* code, unsigned value) {
#if defined(__x86_64__)
  code[0] = 0xb8 | value << 8, code[1] = 0xc300; /* mov $value, %eax; ret */
#elif defined(__aarch64__)
  code[0] = 0x52800000 | value << 5, code[1] = 0xd65f03c0; /* mov w0, #value; ret */
#elif defined(__arm__)
  code[0] = 0xe3a00000 | value, code[1] = 0xe12fff1e; /* mov r0, #value; bx lr */
#else
  code[0] = 0x513 | value << 20, code[1] = 0x8067; /* li a0, value; ret */
#endif
}

static int run_shared_code(unsigned versions) {
  const int file = memfd_create("code", 0);
  if (ftruncate(file, 4096) != 0) return 2;
  unsigned* const written = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  char* const run = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
  for (unsigned version = 1; version <= versions; ++version) {
    write_code(written, version);
    __builtin___clear_cache(run, run + 8);
    if (((unsigned (*)(void))run)() != version) return 1;
  }
  return 0;
}

static int changed_code(void) { return run_shared_code(2); }

static int unchanged_code(void) { return run_shared_code(1); }

static int memory_limit(void) {
  setrlimit(RLIMIT_AS, &(struct rlimit){100 << 20, 100 << 20});
  return mmap(NULL, 200 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static int last_signal(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  raise(SIGRTMAX);
  return sigtimedwait(&all, NULL, &(struct timespec){0}) != SIGRTMAX;
}

static int spawn(const char* path) {
  pid_t child = 0;
  const int error = posix_spawn(&child, path, NULL, NULL, (char*[]){"true", NULL}, environ);
  wait(NULL);
  return error;
}

static int failed_spawn(void) { return spawn("/no/such/program") != ENOENT; }

static int good_spawn(void) { return spawn("/bin/true"); }

static void* locks(void* mutex) {
  pthread_mutex_lock(mutex);
  return NULL;
}

static int robust_mutex(void) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t mutex;
  pthread_mutex_init(&mutex, &kind);
  pthread_t thread;
  pthread_create(&thread, NULL, locks, &mutex);
  pthread_join(thread, NULL);
  if (pthread_mutex_trylock(&mutex) != EOWNERDEAD) return 1;
  return pthread_mutex_consistent(&mutex) != 0 || pthread_mutex_unlock(&mutex) != 0;
}

static int traces(void) {
  return ptrace(PTRACE_PEEKDATA, getpid(), NULL, NULL) != -1 || errno != ESRCH;
}

static int wiped_on_fork(void) {
  char* const page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = 1;
  madvise(page, 4096, MADV_WIPEONFORK);
  if (fork() == 0) _exit(*page);
  int status = 0;
  wait(&status);
  return status != 0;
}

#ifdef __aarch64__
static _Alignas(64) char megabyte[1 << 20];

__attribute__((noipa)) static int clears_by_library(void) {
  memset(megabyte, 0, sizeof megabyte);
  return *(volatile char*)megabyte;
}

__attribute__((noipa)) static int clears_by_hand(void) {
  __asm__ volatile("dc zva, %0" : : "r"(megabyte) : "memory");
  return 0;
}

/* setp, setm and sete [x0]!, x1!, x2 */
__attribute__((noipa)) static int clears_by_cpu(void) {
  __asm__ volatile("mov x0, %0; mov x1, #4096; mov x2, #0; .inst 0x19c20420, 0x19c24420, 0x19c28420"
                   :
                   : "r"(megabyte)
                   : "x0", "x1", "x2", "cc", "memory");
  return 0;
}
#endif

#define CASE(name) \
  if (count > 1 && strcmp(words[1], #name) == 0) return name()

int main(int count, char** words) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  CASE(undefined);
  CASE(null_pointer);
  CASE(beyond_file);
  CASE(by_zero);
  CASE(raised);
  CASE(aborts);
  CASE(changed_code);
  CASE(unchanged_code);
  CASE(memory_limit);
  CASE(last_signal);
  CASE(failed_spawn);
  CASE(good_spawn);
  CASE(robust_mutex);
  CASE(traces);
  CASE(wiped_on_fork);
#ifdef __aarch64__
  CASE(clears_by_library);
  CASE(clears_by_hand);
  CASE(clears_by_cpu);
#endif
  return 2;
}
