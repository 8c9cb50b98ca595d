/* Calls whose numbers follow from the source. */
#include <setjmp.h>
#include <stdlib.h>

#ifdef __clang__
#define KEPT __attribute__((noinline, used))
#else
#define KEPT __attribute__((noipa))
#endif
#if defined(__arm__) && __ARM_ARCH_PROFILE != 'M'
#define IN_ARM __attribute__((target("arm")))
#define IN_THUMB __attribute__((target("thumb")))
#else
#define IN_ARM
#define IN_THUMB
#endif

static volatile int sink;
static jmp_buf way_out;

KEPT void leaf(void) { ++sink; }

KEPT void thrice(void) {
  for (int turn = 0; turn < 3; ++turn) leaf();
  ++sink;
}

KEPT void recurse(int depth) {
  if (depth > 1) recurse(depth - 1);
  ++sink;
}

KEPT void pong(int left);
KEPT void ping(int left) {
  if (left > 0) pong(left - 1);
  ++sink;
}
KEPT void pong(int left) {
  if (left > 0) ping(left - 1);
  ++sink;
}

/* These are jumps, if they are optimised. */
KEPT int is_odd(int number);
KEPT int is_even(int number) { return number == 0 ? 1 : is_odd(number - 1); }
KEPT int is_odd(int number) { return number == 0 ? 0 : is_even(number - 1); }
KEPT void last_step(void) { sink += 2; }
KEPT void passes_on(void) { last_step(); }

KEPT IN_ARM void arm_leaf(void) { sink += 3; }
KEPT IN_THUMB void thumb_passes_on(void) { arm_leaf(); }
KEPT IN_ARM void arm_calls(void) {
  thumb_passes_on();
  ++sink;
}

KEPT void pointed_at(void) { sink += 4; }
static void (*volatile pointer)(void) = pointed_at;

KEPT void case_taken(void) { sink += 5; }
KEPT void chooses(int which) {
  switch (which) {
    case 0:
      sink += 10;
      break;
    case 1:
      sink *= 11;
      break;
    case 2:
      sink ^= 12;
      break;
    case 3:
      case_taken();
      sink |= 1;
      break;
    case 4:
      sink -= 14;
      break;
    case 5:
      sink &= 15;
      break;
    default:
      break;
  }
}

KEPT void jumps_out(void) { longjmp(way_out, 1); }
KEPT void is_left(void) {
  jumps_out();
  ++sink;
}
KEPT void afterwards(void) { sink += 6; }
KEPT void catches(void) {
  if (setjmp(way_out) == 0) is_left();
  afterwards();
  ++sink;
}

KEPT int order(const void* one, const void* other) { return *(const int*)one - *(const int*)other; }
KEPT void sorts(void) {
  int pair[2] = {2, 1};
  qsort(pair, 2, sizeof pair[0], order);
  sink += pair[0];
}

KEPT void never_called(void) { sink += 7; }

int main(void) {
  for (int turn = 0; turn < 10; ++turn) thrice();
  recurse(50);
  ping(20);
  sink += is_even(100);
  for (int turn = 0; turn < 4; ++turn) passes_on();
  for (int turn = 0; turn < 5; ++turn) arm_calls();
  for (int turn = 0; turn < 6; ++turn) pointer();
  for (int turn = 0; turn < 12; ++turn) chooses(turn % 6);
  for (int turn = 0; turn < 7; ++turn) catches();
  sorts();
  if (pointer != pointed_at) never_called();
  return 0;
}
