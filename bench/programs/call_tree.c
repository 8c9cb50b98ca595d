// call_tree ROUNDS THREADS: calls small functions a known number of times. In each round, each
// thread calls `branch` once, `twig` twice and `leaf` four times. Threads share no data.

#include <inttypes.h>
#include <pthread.h>

#include "bench/programs/bench.h"

#define MAX_THREADS 16

typedef struct {
  pthread_t thread;
  long rounds;
  uint64_t checksum;
} Worker;

__attribute__((noinline)) uint64_t leaf(uint64_t value) {
  return (value ^ value >> 29) * 0x9e3779b97f4a7c15U;
}

// The additions keep the outer calls from becoming jumps.
__attribute__((noinline)) uint64_t twig(uint64_t value) { return leaf(leaf(value)) + 1; }

__attribute__((noinline)) uint64_t branch(uint64_t value) { return twig(twig(value)) + 1; }

static void* grow(void* argument) {
  Worker* worker = argument;
  uint64_t checksum = 1;
  for (long round = 0; round < worker->rounds; ++round) checksum = branch(checksum);
  worker->checksum = checksum;
  return NULL;
}

int main(int argc, char** argv) {
  static Worker workers[MAX_THREADS];
  const long rounds = positive_argument(argc, argv, 1);
  const long threads = positive_argument(argc, argv, 2);
  if (threads > MAX_THREADS) {
    fprintf(stderr, "call_tree: at most %d threads\n", MAX_THREADS);
    return 2;
  }
  for (long i = 0; i < threads; ++i) workers[i].rounds = rounds;
  for (long i = 1; i < threads; ++i) {
    if (pthread_create(&workers[i].thread, NULL, grow, &workers[i]) != 0) {
      fputs("call_tree: cannot start a thread\n", stderr);
      return 1;
    }
  }
  grow(&workers[0]);
  for (long i = 1; i < threads; ++i) pthread_join(workers[i].thread, NULL);
  for (long i = 0; i < threads; ++i) printf("%016" PRIx64 "\n", workers[i].checksum);
  return 0;
}
