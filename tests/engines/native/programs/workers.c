/* Prints the sum of i*i for i below argv[1], from a thread, with a clock and a signal. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile long total;
static volatile sig_atomic_t was_signalled;

static void note_signal(int number) { was_signalled = number == SIGUSR1; }

static void* add_squares(void* text) {
  const long count = atol(text);
  for (long i = 0; i < count; ++i) total += i * i;
  return NULL;
}

int main(int count, char** words) {
  pthread_t worker;
  struct timespec now = {0, 0};
  pthread_create(&worker, NULL, add_squares, words[count - 1]);
  pthread_join(worker, NULL);
  signal(SIGUSR1, note_signal);
  raise(SIGUSR1);
  clock_gettime(CLOCK_REALTIME, &now);
  printf("%ld %s\n", total, was_signalled && now.tv_sec > 0 ? "true" : "false");
  return 0;
}
