#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) static void library_helper(void) { sink += getppid(); }

void library_entry(void) {
  for (int turn = 0; turn < 5; ++turn) library_helper();
}
