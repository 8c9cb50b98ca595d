/* many_threads N: N threads, all alive at once. Each takes a block of the heap, and runs one loop
   of TURNS turns in a region. For x86-64. */
#include <harness/harness.h>
#include <pthread.h>
#include <stdlib.h>

#ifndef TURNS
#define TURNS 1000000
#endif

enum { BlockSize = 10000, StackSize = 256 * 1024 };

#define TEXT(number) #number
#define TEXT_OF(macro) TEXT(macro)

/* 1 + 2 * TURNS + 3 + 1 instructions, and a frame of 65,536 bytes. */
void spin(void);
__asm__(
    ".pushsection .text\n.globl spin\n.type spin,@function\n"
    "spin: mov $" TEXT_OF(TURNS) ",%ecx\n"
    "1: dec %ecx\njnz 1b\n"
    "sub $65536,%rsp\nmov %rcx,(%rsp)\nadd $65536,%rsp\nret\n"
    ".size spin,.-spin\n.popsection");

static pthread_barrier_t all_alive;

static void* work(void* unused) {
  void* block = malloc(BlockSize);
  HARNESS_KEEP(block);
  HARNESS_BEGIN("work");
  spin();
  HARNESS_END("work");
  pthread_barrier_wait(&all_alive);
  free(block);
  return unused;
}

int main(int argc, char** argv) {
  static pthread_t threads[4096];
  const unsigned long count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
  if (count == 0 || count > sizeof threads / sizeof *threads) return 2;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, StackSize);
  pthread_barrier_init(&all_alive, NULL, (unsigned)count);
  for (unsigned index = 0; index < count; ++index) {
    if (pthread_create(&threads[index], &attributes, work, NULL) != 0) return 1;
  }
  for (unsigned index = 0; index < count; ++index) pthread_join(threads[index], NULL);
  return 0;
}
