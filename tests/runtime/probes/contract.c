/* The regions that contract.cpp judges, under any probe. A unit of work is one instruction, or with
 * CONTRACT_PAGES one page fault. */
#include <harness/harness.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNITS 1000

#if defined(CONTRACT_PAGES)
static void touch_pages(size_t pages) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* const memory =
      mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) abort();
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (size_t index = 0; index < pages; ++index) ((volatile char*)memory)[index * page] = 1;
  munmap(memory, pages * page);
}
#define WORK(units) touch_pages(units)
#elif defined(__aarch64__)
#define WORK(units) \
  __asm__ __volatile__("mov x9, %0\n1: subs x9, x9, 1\nb.ne 1b" : : "i"((units) / 2) : "x9", "cc")
#else
#define WORK(units) \
  __asm__ __volatile__("mov %0, %%ecx\n1: dec %%ecx\njnz 1b" : : "i"((units) / 2) : "ecx", "cc")
#endif

#define AROUND(name, body) \
  HARNESS_BEGIN(name);     \
  body;                    \
  HARNESS_END(name)

static __attribute__((noinline)) void run_flat(void) {
  AROUND("empty", (void)0);
  AROUND("once", WORK(UNITS));
  AROUND("twice", WORK(2 * UNITS));
}

static __attribute__((noinline)) void run_nested(void) {
  AROUND("parent", AROUND("child", WORK(UNITS)));
  AROUND("grandparent", AROUND("middle", AROUND("grandchild", WORK(UNITS))));
  HARNESS_BEGIN("around-items");
  HARNESS_BEGIN_ITEMS("items", 7);
  WORK(UNITS);
  HARNESS_END("items");
  HARNESS_END("around-items");
  HARNESS_BEGIN("around-named");
  HARNESS_BEGIN_NAMED("named");
  WORK(UNITS);
  HARNESS_END_NAMED();
  WORK(UNITS);
  HARNESS_END("around-named");
}

static __attribute__((noinline)) void run_recursive(void) {
  AROUND("direct", AROUND("direct", WORK(UNITS)));
  AROUND("mutual", AROUND("between", AROUND("mutual", WORK(UNITS))));
}

int main(void) {
  WORK(2); /* its code is paged in outside any region */
  for (int call = 0; call < 5; ++call) {
    run_flat();
    run_nested();
    run_recursive();
  }
  return 0;
}
