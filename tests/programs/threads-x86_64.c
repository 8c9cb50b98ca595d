/* Four threads retire 2 * 200,000,000 instructions each: 1.6e9 plus start-up. */
#include <pthread.h>

static void* spin(void* unused) {
  unsigned long left = 200000000;
  __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
  return unused;
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, spin, 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
}
