// A program whose cost follows from its arguments: workload SHAPE WORK AMOUNT [GO DONE]
//
// WORK is done once by each worker:
//   loop     AMOUNT turns of two instructions
//   pages    one page fault on each of AMOUNT fresh pages
//   naps     AMOUNT sleeps of a millisecond
// SHAPE says who works:
//   alone    the main thread
//   family   four workers: the main thread, a thread, a child, and a grandchild after an exec
//   waiting  four workers, once the pipe GO has been opened for writing: the main thread and a
//            thread that are both there before, a new thread and a child. It opens the pipe DONE
//            when it is ready, and again when it has finished.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char** arguments;
static pthread_barrier_t start;

static void loop(unsigned long turns) {
#if defined(__x86_64__)
  __asm__ volatile("1: sub $1, %0\njnz 1b" : "+r"(turns) : : "cc");
#elif defined(__riscv)
  __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(turns));
#else
  __asm__ volatile("1: subs %0, %0, #1\nbne 1b" : "+r"(turns) : : "cc");
#endif
}

static void touch(size_t pages) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* memory =
      mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) exit(EXIT_FAILURE);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (size_t index = 0; index < pages; ++index) ((volatile char*)memory)[index * page] = 1;
  munmap(memory, pages * page);
}

static void* work(void* barrier) {
  if (barrier != NULL) pthread_barrier_wait(barrier);
  const unsigned long amount = strtoul(arguments[3], NULL, 10);
  if (strcmp(arguments[2], "loop") == 0) {
    loop(amount);
  } else if (strcmp(arguments[2], "pages") == 0) {
    touch(amount);
  } else {
    for (unsigned long nap = 0; nap < amount; ++nap) usleep(1000);
  }
  return NULL;
}

static pthread_t start_thread(pthread_barrier_t* barrier) {
  pthread_t thread = 0;
  if (pthread_create(&thread, NULL, work, barrier) != 0) exit(EXIT_FAILURE);
  return thread;
}

static void work_in_child(int with_grandchild) {
  if (fork() == 0) {
    if (with_grandchild && fork() == 0) {
      execl("/proc/self/exe", arguments[0], "alone", arguments[2], arguments[3], (char*)NULL);
      _exit(EXIT_FAILURE);
    }
    work(NULL);
    wait(NULL);
    _exit(EXIT_SUCCESS);
  }
  wait(NULL);
}

static void meet(const char* pipe, int mode) { close(open(pipe, mode)); }

int main(int count, char** values) {
  if (count < 4) return EXIT_FAILURE;
  arguments = values;
  const int waiting = count == 6 && strcmp(values[1], "waiting") == 0;
  if (waiting) {
    pthread_barrier_init(&start, NULL, 2);
    const pthread_t early = start_thread(&start);
    meet(values[5], O_WRONLY);
    meet(values[4], O_RDONLY);
    pthread_barrier_wait(&start);
    pthread_join(early, NULL);
  }
  if (strcmp(values[1], "alone") != 0) {
    pthread_join(start_thread(NULL), NULL);
    work_in_child(!waiting);
  }
  work(NULL);
  if (waiting) meet(values[5], O_WRONLY);
  return EXIT_SUCCESS;
}
