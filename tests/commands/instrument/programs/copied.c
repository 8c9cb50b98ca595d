/* Runs copies of its own functions, each made in another way. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noipa))
#define STENCIL(factor)                        \
  {                                            \
    int sum = 0;                               \
    for (int turn = 0; turn < count; ++turn) { \
      sum += turn * (factor);                  \
      __asm__ __volatile__("" : "+r"(sum));    \
    }                                          \
    return sum;                                \
  }
/* A Thumb function's address has the lowest bit set. */
#if defined(__thumb__)
enum { Mode = 1 };
#else
enum { Mode = 0 };
#endif
#define BYTES_OF(function) ((const char*)((uintptr_t)(function) & ~(uintptr_t)Mode))

typedef int Stencil(int);
static char* page;

/* clang-format off */
APART __attribute__((section("stencils"))) int in_section(int count) STENCIL(1)
APART int by_memcpy(int count) STENCIL(2)
APART int by_helper(int count) STENCIL(3)
APART int by_loop(int count) STENCIL(4)
APART int only_called(int count) STENCIL(6)
APART __attribute__((section(".text.blob"))) int after_label(int count) STENCIL(5)

extern char first_stencil[] __asm__("__start_stencils");
/* clang-format on */
extern char stencils_end[] __asm__("__stop_stencils");
extern char blob[];
__asm__(".pushsection .text.blob,\"ax\"\n.balign 16\n.globl blob\nblob:\n.popsection");
static const char* volatile blob_start = blob;
static volatile size_t size = 96;

APART int call(Stencil* function) { return function(5); }

APART void install(const char* bytes) { memcpy(page, bytes, size); }

APART void run_copy(void) {
  __builtin___clear_cache(page, page + 4096);
  printf("%d ", call((Stencil*)((uintptr_t)page | Mode)));
}

int main(void) {
  page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, first_stencil, (size_t)(stencils_end - first_stencil));
  run_copy();
  memcpy(page, BYTES_OF(by_memcpy), size);
  run_copy();
  install(BYTES_OF(by_helper));
  run_copy();
  for (size_t index = 0; index < size; ++index) page[index] = BYTES_OF(by_loop)[index];
  run_copy();
  install(BYTES_OF(blob_start));
  run_copy();
  printf("%d\n", call(only_called));
  return 0;
}
