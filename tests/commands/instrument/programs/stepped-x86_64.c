/* Does by single steps what a CPU with CET does: each return must match a call, and each indirect
 * branch into this program must land on ENDBR64. It prints how often either failed. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define APART __attribute__((noipa))

extern unsigned char image_start[] __asm__("__executable_start");
static const unsigned char* previous;
static greg_t shadow[256];
static int depth, calls, bad_returns, bad_targets;

static void on_step(int number, siginfo_t* information, void* context) {
  const greg_t* const registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  const unsigned char* const here = (const unsigned char*)registers[REG_RIP];
  const unsigned char* code = previous;
  previous = here;
  if (code == NULL || number != information->si_signo) return;
  int is_tracked = 1;
  for (; *code == 0x3e || *code == 0xf2 || (*code & 0xf0) == 0x40; ++code)
    is_tracked &= *code != 0x3e;
  const int extension = code[0] == 0xff ? code[1] >> 3 & 7 : 0;
  if (code[0] == 0xe8 || extension == 2) {
    shadow[depth++] = *(const greg_t*)registers[REG_RSP];
    ++calls;
  }
  if (code[0] == 0xc3) bad_returns += depth == 0 || shadow[--depth] != registers[REG_RIP];
  if ((extension == 2 || extension == 4) && is_tracked && (size_t)(here - image_start) < 1 << 24)
    bad_targets += memcmp(here, "\xf3\x0f\x1e\xfa", 4) != 0;
}

static volatile int sink;

APART void leaf(void) { ++sink; }
APART int order(const void* one, const void* other) {
  return *(const int*)one - *(const int*)other;
}

APART void works(void (*function)(void)) {
  int numbers[] = {2, 1};
  for (int turn = 0; turn < 3; ++turn) {
    if (sink % 2 != 0) leaf();
    function();
  }
  qsort(numbers, 2, sizeof *numbers, order);
  sink += numbers[0];
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 0x100);
  __asm__ __volatile__("nop"); /* the first step ends after it */
  works(leaf);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~0x100ULL);
  printf("%d %d %d\n", calls > 8, bad_returns, bad_targets);
  return 0;
}
