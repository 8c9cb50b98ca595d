// allocations THREADS COUNT: the threads allocate and free COUNT small blocks in all.
#include <pthread.h>

#include "bench.h"

enum { Live = 1024, MaxThreads = 64 };

static long turns;

static void* churn(void* total) {
  void* blocks[Live] = {0};
  uint64_t state = 1;
  uint64_t bytes = 0;
  for (long turn = 0; turn < turns; ++turn) {
    const uint64_t random = next_random(&state);
    const size_t size = 16 + (random >> 32) % 200;
    free(blocks[random % Live]);
    blocks[random % Live] = malloc(size);
    bytes += size;
  }
  for (int index = 0; index < Live; ++index) free(blocks[index]);
  *(uint64_t*)total = bytes;
  return NULL;
}

int main(int argc, char** argv) {
  const long count = positive_argument(argc, argv, 1);
  if (count > MaxThreads) return 2;
  turns = positive_argument(argc, argv, 2) / count;
  pthread_t threads[MaxThreads];
  uint64_t totals[MaxThreads];
  for (long index = 0; index < count; ++index) {
    if (pthread_create(&threads[index], NULL, churn, &totals[index]) != 0) return 1;
  }
  for (long index = 0; index < count; ++index) {
    pthread_join(threads[index], NULL);
    printf("%llu\n", (unsigned long long)totals[index]);
  }
  return 0;
}
