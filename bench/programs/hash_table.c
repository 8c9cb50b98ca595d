// hash_table OPERATIONS [THREADS]: counts random keys in an open-addressing table. Each thread does
// all the operations on a table of its own: threads share their code and none of their data.

#include <inttypes.h>
#include <pthread.h>

#include "bench/programs/bench.h"

#define SLOT_BITS 14
#define SLOTS (1U << SLOT_BITS)
#define KEYS (SLOTS / 2)
#define MAX_THREADS 16

typedef struct {
  uint32_t key;  ///< 0 in an empty slot
  uint32_t count;
} Slot;

typedef struct {
  pthread_t thread;
  long operations;
  uint64_t checksum;
  Slot slots[SLOTS];
} Worker;

static Worker workers[MAX_THREADS];

static Slot* find(Slot* slots, uint32_t key) {
  uint32_t index = (key * key * 0x9e3779b1U) >> (32 - SLOT_BITS);
  while (slots[index].key != 0 && slots[index].key != key) index = (index + 1) % SLOTS;
  return &slots[index];
}

static void* count_keys(void* argument) {
  Worker* worker = argument;
  uint64_t state = 1;
  uint64_t checksum = 0;
  for (long i = 0; i < worker->operations; ++i) {
    const uint32_t key = 1 + (uint32_t)(next_random(&state) % KEYS);
    Slot* slot = find(worker->slots, key);
    slot->key = key;
    checksum = checksum * 31 + ++slot->count;
  }
  worker->checksum = checksum;
  return NULL;
}

int main(int argc, char** argv) {
  const long operations = positive_argument(argc, argv, 1);
  const long threads = argc > 2 ? positive_argument(argc, argv, 2) : 1;
  if (threads > MAX_THREADS) {
    fprintf(stderr, "hash_table: at most %d threads\n", MAX_THREADS);
    return 2;
  }
  for (long i = 0; i < threads; ++i) workers[i].operations = operations;
  for (long i = 1; i < threads; ++i) {
    if (pthread_create(&workers[i].thread, NULL, count_keys, &workers[i]) != 0) {
      fputs("hash_table: cannot start a thread\n", stderr);
      return 1;
    }
  }
  count_keys(&workers[0]);
  for (long i = 1; i < threads; ++i) pthread_join(workers[i].thread, NULL);
  for (long i = 0; i < threads; ++i) printf("%016" PRIx64 "\n", workers[i].checksum);
  return 0;
}
