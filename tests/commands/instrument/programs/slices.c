/* Functions that split the work as 1 : 2 : 3 : 4, in calls of a few microseconds at most. */
#define APART __attribute__((noinline))

#define SPIN(turns)                            \
  unsigned long state = 1;                     \
  for (int turn = 0; turn < (turns); ++turn) { \
    state *= state + 3;                        \
    __asm__ __volatile__("" : "+r"(state));    \
  }

static volatile int sink;

APART void tiny(void) { ++sink; }
APART void one(void){SPIN(1200)} APART void two(void){SPIN(2400)} APART void three(void){SPIN(3600)}

/* Its probes and those of its callees cost more than its own work. */
APART void four(void) {
  SPIN(4800)
  for (int turn = 0; turn < 40; ++turn) tiny();
  one();
  ++sink;
}

int main(void) {
  for (int turn = 0; turn < 100; ++turn) {
    two();
    three();
    four();
  }
  return 0;
}
