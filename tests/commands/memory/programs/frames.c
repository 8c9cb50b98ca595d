/* Usage: frames SCENARIO. Each scenario has frames of known size; the tests read the sizes here. */
#include <alloca.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline, used))
#define ESCAPE(pointer) __asm__ __volatile__("" : : "r"(pointer) : "memory")

static volatile size_t amount = 20000;
static jmp_buf way_back;

/* Nothing is ever written to these frames. */
KEPT void inner(void) {
  char space[12000];
  ESCAPE(space);
}

KEPT void outer(void) {
  char space[3000];
  ESCAPE(space);
  inner();
  ESCAPE(space);
}

KEPT void recurse(int depth) {
  char space[96];
  ESCAPE(space);
  if (depth > 1) recurse(depth - 1);
  ESCAPE(space);
}

KEPT void ping(int depth);
KEPT void pong(int depth) {
  char space[64];
  if (depth > 1) ping(depth - 1);
  ESCAPE(space);
}
KEPT void ping(int depth) {
  char space[64];
  if (depth > 1) pong(depth - 1);
  ESCAPE(space);
}

KEPT void grows_and_calls(void) {
  char* space = alloca(amount);
  ESCAPE(space);
  recurse(2);
  ESCAPE(space);
}

KEPT void grows_and_writes(void) {
  volatile char* space = alloca(amount);
  space[0] = 1;
}

KEPT void grows_unseen(void) {
  char* space = alloca(amount);
  ESCAPE(space);
}

KEPT void jumps(void) {
  char space[2000];
  ESCAPE(space);
  longjmp(way_back, 1);
}

int main(int count, char** words) {
  const char* scenario = count > 1 ? words[1] : "";
  if (strcmp(scenario, "nested") == 0) outer();
  if (strcmp(scenario, "recursive") == 0) recurse(300);
  if (strcmp(scenario, "mutual") == 0) ping(300);
  if (strcmp(scenario, "alloca") == 0) grows_and_calls();
  if (strcmp(scenario, "written") == 0) grows_and_writes();
  if (strcmp(scenario, "unseen") == 0) grows_unseen();
  if (strcmp(scenario, "endless") == 0) recurse(1 << 30);
  if (strcmp(scenario, "longjmp") == 0) {
    if (setjmp(way_back) == 0) jumps();
    outer();
  }
  ESCAPE(scenario);
  return 0;
}
