/* Two functions that take a quarter and three quarters of the time, in each of two threads. */
#include <pthread.h>
#include <stdlib.h>

#define SPIN(turns)                             \
  unsigned long state = 1;                      \
  for (long turn = 0; turn < (turns); ++turn) { \
    state *= state + 3;                         \
    __asm__ __volatile__("" : "+r"(state));     \
  }

__attribute__((noinline)) void quarter(void) { SPIN(1000000) }
__attribute__((noinline)) void rest(void) { SPIN(3000000) }

__attribute__((noinline)) void touch_pages(void) {
  volatile char* const pages = malloc(2000L * 4096);
  for (long page = 0; page < 2000; ++page) pages[page * 4096] = 1;
  free((void*)pages);
}

static void* work(void* unused) {
  for (int turn = 0; turn < 60; ++turn) {
    quarter();
    rest();
  }
  return unused;
}

int main(void) {
  pthread_t other;
  touch_pages();
  pthread_create(&other, NULL, work, NULL);
  work(NULL);
  return pthread_join(other, NULL);
}
