/* Three coroutines, on stacks below, among and above the frames that switch to them. */
#include <stdlib.h>
#include <ucontext.h>

#define APART __attribute__((noipa))

enum { StackSize = 65536, Turns = 10 };
static ucontext_t outer, contexts[3];
static volatile int sink;

APART void in_first(void) { ++sink; }
APART void in_second(void) { ++sink; }
APART void in_third(void) { ++sink; }
APART void in_resume(void) { ++sink; }

/* With optimisation, this is a jump. */
APART void yields(ucontext_t* from, ucontext_t* to) { swapcontext(from, to); }

APART void waits(void) {
  swapcontext(&contexts[0], &outer);
  ++sink;
}

APART void first(void) {
  for (;;) {
    in_first();
    waits();
  }
}

APART void second(void) {
  for (;;) {
    in_second();
    yields(&contexts[1], &contexts[2]);
  }
}

APART void third(void) {
  for (int turn = 1;; ++turn) {
    in_third();
    if (turn == Turns) return;
    yields(&contexts[2], &outer);
  }
}

APART void resumes(int index) {
  swapcontext(&outer, &contexts[index]);
  in_resume();
  ++sink;
}

int main(void) {
  static char low[StackSize];
  char high[StackSize];
  char* const stacks[] = {high, low, malloc(StackSize)};
  void (*const bodies[])(void) = {first, second, third};
  for (int index = 0; index < 3; ++index) {
    getcontext(&contexts[index]);
    contexts[index].uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = StackSize};
    contexts[index].uc_link = &outer;
    makecontext(&contexts[index], bodies[index], 0);
  }
  for (int turn = 0; turn < 2 * Turns; ++turn) resumes(turn % 2);
  return 0;
}
